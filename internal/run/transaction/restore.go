package transaction

import (
	"cmp"
	"strings"

	"github.com/assay/assay/internal/core/masking"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// isRestored leaves out reasoning, whose signature may come after it or in another member, and would no longer hold.
func (r *reply) isRestored(f *wire.Field) bool {
	switch f.Kind {
	case wire.ToolArguments:
		return true
	case wire.Output, wire.Refusal:
		return !f.Fixed
	case wire.Other:
		// Some vendors repeat the answer in a member of their own, such as output_text.
		return f.Mode == wire.Alone && !f.Fixed && r.answer != nil && f.Text == r.answer.String()
	}
	return false
}

// followPlaceholders reads a field that has joined a text. It returns nil if nothing is put back in it.
func (r *reply) followPlaceholders(t *wire.Text, f *wire.Field) *masking.Restorer {
	if r.masks == nil || !r.isRestored(f) {
		return nil
	}
	if t.Kind == wire.Output {
		r.answer = t
	}
	g := r.guard(t)
	// A text that stands alone can be a copy of an answer and of a tool's arguments too.
	if g.restorer == nil || t.Whole {
		g.restorer = r.masks.Restorer(f.Kind == wire.ToolArguments, f.Raw)
	} else {
		r.guardBytes -= g.restorer.Bytes
	}
	g.restorer.Read(t.String())
	r.guardBytes += g.restorer.Bytes
	return g.restorer
}

// mayEndInPlaceholder reports whether later text could make the piece's end part of one.
func (p piece) mayEndInPlaceholder() bool {
	return p.restorer != nil && !p.text.Whole && p.End > p.restorer.Safe()
}

// show returns a safe piece as the client is to get it. It names a check that redacted some of it,
// if one did. A value goes in the piece where its placeholder begins, and is not itself redacted.
func (r *reply) show(p piece) (shown, redactedBy string, restored bool) {
	g, s := r.guard(p.text), p.text.String()
	var places []masking.Place
	if p.restorer != nil {
		places = p.restorer.Within(p.Range)
	}
	if len(places) == 0 {
		shown, redactedBy = g.Redact(s, p.Start, p.End)
		return shown, redactedBy, false
	}
	var out strings.Builder
	at := p.Start
	writeUpTo := func(end int) {
		if at < end {
			between, check := g.Redact(s, at, end)
			out.WriteString(between)
			redactedBy = cmp.Or(redactedBy, check)
		}
	}
	for _, place := range places {
		writeUpTo(place.Start)
		if place.Start >= p.Start {
			out.WriteString(place.Value())
		}
		at = place.End
	}
	writeUpTo(p.End)
	return out.String(), redactedBy, true
}

// withRestored returns the call with a choice as the client gets it, for the checks that read that.
func (r *reply) withRestored(call *scorers.Call, choice *scorers.Reply) *scorers.Call {
	if r.masks == nil {
		return call
	}
	restored := &scorers.Restored{Output: r.masks.Restore(choice.Output, false)}
	differs := restored.Output != choice.Output
	for _, toolCall := range choice.ToolCalls {
		arguments := r.masks.Restore(toolCall.Arguments, true)
		restored.Arguments = append(restored.Arguments, arguments)
		differs = differs || arguments != toolCall.Arguments
	}
	if !differs {
		return call
	}
	own := *call
	own.Restored = restored
	return &own
}
