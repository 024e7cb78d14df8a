package shown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/provider/wire"
)

// addReply adds what the conversation does not show already, and returns the id of the answer.
func (l *layout) addReply(c *engine.Case) (answer string) {
	var earlier []Part
	if l.repeatsTurns {
		earlier = l.earlierParts()
	}
	l.open(wire.RoleAssistant)
	l.addJoined(transcript.ReasoningPart, ReasoningPart, c.Reasoning, earlier)
	for i, other := range c.Other {
		span := transcript.OtherPart(i)
		if at := slices.IndexFunc(earlier, func(p Part) bool { return p.Text == other }); at >= 0 {
			l.places = append(l.places, place{span: span, part: earlier[at].ID, text: other})
			// A later turn may say the same.
			earlier = slices.Delete(earlier, at, at+1)
		} else {
			l.addWhole(span, OtherPart, "", other)
		}
	}
	answer = l.addWhole("", TextPart, "", c.Output)
	l.addJoined(transcript.RefusalPart, RefusalPart, c.Refusal, earlier)
	for i, call := range c.ToolCalls {
		at := slices.IndexFunc(earlier, func(p Part) bool { return p.Kind == CallPart && p.Name == call.Name && p.Text == call.Arguments })
		var id string
		if at >= 0 {
			id = earlier[at].ID
			earlier = earlier[at+1:]
		} else {
			id = l.add(CallPart, call.Name, call.Arguments)
		}
		span := "tool_calls." + strconv.Itoa(i)
		l.places = append(l.places,
			place{span: span + ".name", part: id, inName: true, text: call.Name},
			place{span: span + ".arguments", part: id, text: call.Arguments})
	}
	return answer
}

func (l *layout) earlierParts() (parts []Part) {
	for _, m := range l.messages {
		if m.Role == wire.RoleAssistant || m.Role == wire.RoleTool {
			parts = append(parts, m.Parts...)
		}
	}
	return parts
}

// addJoined is for a text that was joined from those of every turn, with or without empty lines between.
func (l *layout) addJoined(span string, kind Kind, whole string, earlier []Part) {
	rest := whole
	for _, part := range earlier {
		if part.Kind == kind && strings.HasPrefix(rest, part.Text) {
			l.places = append(l.places, place{span: span, from: len(whole) - len(rest), part: part.ID, text: part.Text})
			rest = strings.TrimPrefix(rest[len(part.Text):], "\n\n")
		}
	}
	if rest != "" {
		l.places = append(l.places, place{span: span, from: len(whole) - len(rest), part: l.add(kind, "", rest), text: rest})
	}
}
