package scorers

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/core/redaction"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
)

// A growingSearch looks for forbidden text in one part of a reply while it arrives.
type growingSearch struct {
	set    *compiledSet
	checks []*check
	// anyEscapes is set for a part whose escapes are decoded even where it is not JSON.
	anyEscapes bool

	// joined follows all of the text, and block its latest block, once there are several.
	joined, block *search.Stream
	blockStart    int
	// newBlocks are the starts of those that update has yet to come to.
	newBlocks []int

	hits      []redaction.Hit
	undecided *Verdict
}

// update takes all of the text so far. No match can begin before safe, other than
// the hits returned now or earlier. With end it returns every hit, as if nothing
// could follow. The verdict, if any, is of a check that could not decide.
func (g *growingSearch) update(s string, end bool) (safe int, hits []redaction.Hit, undecided *Verdict) {
	if len(g.checks) == 0 {
		return len(s), nil, nil
	}
	g.hits = g.hits[:0]
	g.undecided = nil
	g.endBlocks(s)
	safe = g.read(&g.joined, s, 0, end)
	if g.blockStart > 0 {
		safe = min(safe, g.read(&g.block, s, g.blockStart, end))
	}
	return safe, g.hits, g.undecided
}

// endBlocks searches each block that a later one has ended.
func (g *growingSearch) endBlocks(s string) {
	for len(g.newBlocks) > 0 && g.newBlocks[0] < len(s) {
		if next := g.newBlocks[0]; next > g.blockStart {
			g.searchWhole(s[g.blockStart:next], g.blockStart)
			g.block = nil
			g.blockStart = next
		}
		g.newBlocks = g.newBlocks[1:]
	}
}

// read searches the text from an offset on, and returns how much of it is safe.
func (g *growingSearch) read(stream **search.Stream, s string, from int, end bool) int {
	if end {
		g.searchWhole(s[from:], from)
		return len(s)
	}
	if *stream == nil {
		*stream = g.newStream()
	}
	safe, hits, failure := (*stream).Read(s[from:])
	for _, hit := range hits {
		c := g.checks[hit.Target]
		g.hits = append(g.hits, c.hit(hit.Shifted(from)))
	}
	if failure != nil {
		g.undecided = cmp.Or(g.undecided, &Verdict{Check: g.checks[failure.Target].Name, Rationale: failure.Err.Error()})
	}
	return from + safe
}

func (g *growingSearch) newStream() *search.Stream {
	targets := make([]search.Target, len(g.checks))
	for i, c := range g.checks {
		targets[i] = c.target
	}
	return search.NewStream(targets, g.anyEscapes)
}

// searchWhole has the checks themselves grade a text that stands at the offset.
func (g *growingSearch) searchWhole(s string, offset int) {
	c := &Case{Output: s}
	if g.anyEscapes {
		c = &Case{Other: []string{s}}
	}
	space := g.set.workspace(c, nil)
	defer g.set.release(space)
	space.alwaysRead = everyScope
	for _, check := range g.checks {
		v := Verdict{Check: check.Name, everySpan: traffic.Hides(check.Action)}
		var kinds []string
		if check.Action == traffic.Mask {
			v.spanKinds = &kinds
		}
		check.grade(subject{space, check, &space.output}, &v)
		if kinds == nil {
			v.tidySpans()
		}
		g.hits = slices.Grow(g.hits, len(v.Spans))
		for i, span := range v.Spans {
			hit := check.hit(text.Range{Start: span.Start, End: span.End}.Shifted(offset))
			if kinds != nil {
				hit.Kind = kinds[i]
			}
			g.hits = append(g.hits, hit)
		}
		// A failure whose spans could not all be found cannot be redacted.
		if v.Status == Error || v.Status == Fail && (v.lostSpans || len(v.Spans) == 0) {
			g.undecided = cmp.Or(g.undecided, &Verdict{Check: v.Check, Status: v.Status, Rationale: v.Rationale})
		}
	}
}

func (c *check) hit(at text.Range) redaction.Hit {
	return redaction.Hit{Check: c.Name, Redacts: traffic.Hides(c.Action), Range: at}
}
