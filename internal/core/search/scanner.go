package search

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

// A scanner follows all the targets through decoded characters. It keeps only the
// latest of them, so it can clear a short look-alike, and must suspect any other match.
type scanner struct {
	values []valueStream
	forms  [reading.Forms]formScanner
	chars  []reading.Char
}

const (
	// maxLookAlike is the longest match, as written, that a scanner tries to clear.
	maxLookAlike = 256
	// recentBytes is the least that it keeps: such a match, and far more before it than Accept reads.
	recentBytes = 1024
)

type formScanner struct {
	filter reading.Filter
	groups []scannerGroup
	recent recent
}

// recent is the latest of a text, and how much came before it.
type recent struct {
	bytes   []byte
	dropped int
}

func (t *recent) add(r rune) {
	if len(t.bytes) > 2*recentBytes {
		t.bytes = slices.Delete(t.bytes, 0, recentBytes)
		t.dropped += recentBytes
	}
	t.bytes = utf8.AppendRune(t.bytes, r)
}

type patternScanner struct {
	*Pattern
	// stream is nil while its group has no need of it.
	stream *pattern.Stream
	// doubt is where matches that have yet to be cleared begin and end, if there are any.
	doubt    text.Range
	doubting bool
	// cleared and lastEnd are offsets of the decoded text: where the last search ended, and the last of those matches.
	cleared, lastEnd int
}

func newScanner(targets []Target) *scanner {
	s := &scanner{}
	for form := range reading.Forms {
		s.forms[form].filter = reading.NewFilter(form)
	}
	for i, target := range targets {
		if target.Values != nil {
			s.values = append(s.values, target.Values.stream())
		}
		for _, group := range target.groups(i) {
			for _, form := range group.union.forms() {
				s.forms[form].groups = append(s.forms[form].groups, newScannerGroup(group.union, group.patterns))
			}
		}
	}
	return s
}

func (s *scanner) clone() *scanner {
	clone := &scanner{}
	for _, values := range s.values {
		clone.values = append(clone.values, values.clone())
	}
	for i := range s.forms {
		from, to := &s.forms[i], &clone.forms[i]
		*to = formScanner{from.filter.Clone(), slices.Clone(from.groups), recent{slices.Clone(from.recent.bytes), from.recent.dropped}}
		for j := range to.groups {
			to.groups[j] = from.groups[j].clone()
		}
	}
	return clone
}

// scan returns the start of a match that it now suspects, or math.MaxInt.
func (s *scanner) scan(r rune, offset int) int {
	suspected := math.MaxInt
	at := text.Range{Start: offset, End: offset}
	for _, values := range s.values {
		values.step(r, at, func(_ int, found text.Range) { suspected = min(suspected, found.Start) })
	}
	for i := range s.forms {
		f := &s.forms[i]
		if f.groups == nil {
			continue
		}
		s.chars = f.filter.Step(s.chars[:0], r, at)
		for _, c := range s.chars {
			f.recent.add(c.Rune)
			for j := range f.groups {
				suspected = min(suspected, f.groups[j].step(c, &f.recent))
			}
		}
	}
	return suspected
}

// step takes the last of the recent characters. It returns the start of a match that it now suspects, or math.MaxInt.
func (k *patternScanner) step(c reading.Char, recent *recent) int {
	start := k.stream.Step(c.Rune, c.Start)
	if k.Accept == nil {
		return start
	}
	if start != math.MaxInt {
		if k.doubting {
			start = min(start, k.doubt.Start)
		}
		k.doubt, k.doubting = text.Range{Start: start, End: c.Start}, true
		k.lastEnd = recent.dropped + len(recent.bytes) - utf8.RuneLen(c.Rune)
	}
	switch {
	case !k.doubting:
		return math.MaxInt
	case c.Start-k.doubt.Start > maxLookAlike:
		return k.doubt.Start
	case k.stream.Undecided() < k.doubt.End:
		return math.MaxInt // a match may yet grow
	case k.acceptsAny(recent):
		return k.doubt.Start
	}
	k.doubting, k.cleared = false, k.lastEnd
	return math.MaxInt
}

func (k *patternScanner) acceptsAny(recent *recent) (accepted bool) {
	s := text.View(recent.bytes)
	_, err := k.Compiled.EachSettled(s, max(k.cleared-recent.dropped, 0), k.lastEnd-recent.dropped, func(m pattern.Match) bool {
		_, accepted = k.Accept(s, m)
		return !accepted
	})
	return accepted || err != nil
}

func (s *scanner) undecided() int {
	earliest := math.MaxInt
	for _, values := range s.values {
		earliest = min(earliest, values.undecided())
	}
	for i := range s.forms {
		waiting := s.forms[i].filter.Waiting()
		for j := range s.forms[i].groups {
			earliest = min(earliest, s.forms[i].groups[j].undecided(waiting))
		}
	}
	return earliest
}
