package search

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

// Union returns a [Target]'s Union for patterns of one form.
func Union(patterns []*Pattern, form reading.Form) *Pattern {
	var compiled []*pattern.Pattern
	for _, p := range patterns {
		compiled = append(compiled, p.Compiled)
	}
	union := &Pattern{Compiled: pattern.Union(compiled), Form: form}
	union.prepareFutures()
	return union
}

// A seekerGroup follows some patterns as one. Each is followed by itself only around a place where a match may have ended.
type seekerGroup struct {
	target   int
	union    *Pattern
	stream   *pattern.Stream
	patterns []*Pattern
	// seekers are nil until they are first needed. They have read up to an offset.
	seekers []patternSeeker
	read    int
	// unconfirmed is set while some seeker has a possible match that later text could still change.
	unconfirmed bool
}

type patternSeeker struct {
	*Pattern
	stream *pattern.Stream
	// Matches are confirmed from next on, once one may have ended there or later.
	next, lastEnd int
}

// groups returns the target's patterns, not yet on any text.
func (t Target) groups(index int) (groups []seekerGroup) {
	if t.Union != nil {
		return []seekerGroup{{target: index, union: t.Union, patterns: t.Patterns}}
	}
	for i, p := range t.Patterns {
		groups = append(groups, seekerGroup{target: index, union: p, patterns: t.Patterns[i : i+1]})
	}
	return groups
}

// A stretch is one form of a text, as far as it has come.
type stretch struct {
	// settled is new from an offset on. Searched is that with what may yet change, and next is what is waiting after it.
	settled, searched string
	from              int
	next              reading.Waiting
}

// catchUp takes the seekers over text in which the union has shown that no match ends.
func (g *seekerGroup) catchUp(passed string) {
	if g.seekers == nil {
		for _, p := range g.patterns {
			g.seekers = append(g.seekers, patternSeeker{Pattern: p, stream: p.Compiled.Stream(false), lastEnd: -1})
		}
	}
	if g.read == len(passed) {
		return
	}
	for i := range g.seekers {
		k := &g.seekers[i]
		k.stream.Read(passed, g.read)
		k.next = max(k.next, min(k.stream.Undecided(), len(passed)))
	}
}

// confirm reports the matches that later text cannot affect.
func (g *seekerGroup) confirm(s *stretch, found func(text.Range)) (err error) {
	g.catchUp(s.settled[:s.from])
	for i := range g.seekers {
		k := &g.seekers[i]
		k.lastEnd = max(k.lastEnd, k.stream.Read(s.settled, s.from))
		until := min(k.undecided(k.stream, s.next), len(s.settled))
		err = cmp.Or(err, k.confirm(s.searched, until, found))
	}
	g.read = len(s.settled)
	g.unconfirmed = slices.ContainsFunc(g.seekers, func(k patternSeeker) bool { return k.lastEnd >= k.next })
	return err
}

// confirm runs the exact matcher over the starts before an offset.
func (k *patternSeeker) confirm(searched string, until int, found func(text.Range)) (err error) {
	if k.lastEnd < k.next || until <= k.next {
		k.next = max(k.next, until)
		return nil
	}
	k.next, err = k.Compiled.EachSettled(searched, k.next, until, func(m pattern.Match) bool {
		if counted, ok := k.counted(searched, m); ok {
			found(counted)
		}
		return true
	})
	return err
}
