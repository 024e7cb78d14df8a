package scorers

import "github.com/assay/assay/internal/core/redaction"

// A Guard screens one text as it grows. However the text is split, it comes to
// the same verdict and the same redactions, and never calls safe any byte of what
// must be blocked. It is not safe for concurrent use.
type Guard struct {
	// Safe is how many bytes of the text are decided, whatever follows. [Guard.Update] sets it.
	Safe int
	// Hits is how many forbidden places the latest [Guard.Update] found.
	Hits int

	search     growingSearch
	redactions redaction.List
}

// Guard begins a text, with those of the set's checks that can decide as it arrives. The part is the
// name that a check's scope has for the text, or "" for a text that every scope reads. A set that
// has checks of the response guards with those alone. Checks of the request read every part.
func (s *Set) Guard(part string) *Guard {
	within := everyScope
	if part != "" {
		within = scopeNamed(part)
	}
	g := &Guard{search: growingSearch{set: s.compiled, anyEscapes: within&scopesWithEscapes != 0}}
	places := s.response
	if len(places) == 0 {
		places = s.request
		within = everyScope
	}
	for _, place := range places {
		if c := s.compiled.checks[place]; c.Streams && c.scope&within != 0 {
			g.search.checks = append(g.search.checks, c)
		}
	}
	return g
}

// BeginBlock says that a new block of the text begins at the offset, and so is
// searched alone as well as joined. Call it before the Update that brings the block's first byte.
func (g *Guard) BeginBlock(offset int) { g.search.newBlocks = append(g.search.newBlocks, offset) }

// Update takes all of the text so far. With end, it decides as if nothing could
// follow. It returns the verdict, a failure or an error, of a check that stops the text.
func (g *Guard) Update(s string, end bool) *Verdict {
	safe, hits, undecided := g.search.update(s, end)
	g.Hits = len(hits)
	for _, hit := range hits {
		// Part of a hit can have been shown if the text went on after an Update that ended it.
		if !hit.Redacts || g.redactions.Shows(hit.Range, g.Safe) {
			return &Verdict{Check: hit.Check, Status: Fail}
		}
	}
	g.redactions.Add(hits)
	if undecided == nil {
		g.Safe = max(g.Safe, safe)
	}
	return undecided
}

// HasBegunMatch takes the text of the latest [Guard.Update]. It reports whether what is not yet
// safe is a real part of something forbidden, and not only a letter or a word that might begin it.
func (g *Guard) HasBegunMatch(s string) bool {
	joined, block := g.search.joined, g.search.block
	return joined != nil && joined.HasBegunMatch(s) || block != nil && block.HasBegunMatch(s[g.search.blockStart:])
}

// Redact returns s[start:end], which must be safe, as it may be shown. If that
// differs, it also names a check that changed it.
func (g *Guard) Redact(s string, start, end int) (shown, check string) {
	return g.redactions.Apply(s, start, end)
}
