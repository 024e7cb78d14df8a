package search

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

// A Target is what one check looks for in every text.
type Target struct {
	Values   *Values
	Patterns []*Pattern
	// Union, if set, lets a stream follow all of the patterns at the cost of one.
	Union *Pattern
}

// MayBeEmpty reports whether a match can have no text.
func (t Target) MayBeEmpty() bool {
	return slices.ContainsFunc(t.Patterns, func(p *Pattern) bool { return p.Compiled.MatchesNothing() })
}

// A Hit is where a target, given by its index, was found.
type Hit struct {
	Target int
	text.Range
}

// A Failure is a search for a target that could not finish.
type Failure struct {
	Target int
	Err    error
}

// A Stream looks for targets in a text while it arrives. It is not safe for concurrent use.
//
// The text as it stands is searched exactly. What its escapes might decode to is
// only suspected: a suspicion holds the rest until the end, when the whole text is
// searched. So the rules for reading JSON are written once.
type Stream struct {
	values []valueSeeker
	forms  [reading.Forms]formSeekers
	json   jsonWatch

	read int // how much of the text has been stepped over
	hits []Hit
}

type valueSeeker struct {
	valueStream
	found reading.Found
}

// formSeekers follow the patterns that search one form of the text. Their offsets are that form's.
type formSeekers struct {
	respelt *reading.Text // nil for the text as written
	groups  []seekerGroup
	read    int
}

// NewStream begins a text. With anyEscapes, escapes are decoded even where it is not JSON.
func NewStream(targets []Target, anyEscapes bool) *Stream {
	s := &Stream{json: jsonWatch{targets: targets, anywhere: anyEscapes, heldAt: math.MaxInt}}
	for i, target := range targets {
		if target.Values != nil {
			found := func(_ int, at text.Range) { s.hits = append(s.hits, Hit{i, at}) }
			s.values = append(s.values, valueSeeker{target.Values.stream(), found})
		}
		for _, group := range target.groups(i) {
			for _, form := range group.union.forms() {
				s.forms[form].add(form, group)
			}
		}
	}
	return s
}

func (p *Pattern) forms() []reading.Form {
	return slices.Compact([]reading.Form{reading.Written, p.Form})
}

func (f *formSeekers) add(form reading.Form, group seekerGroup) {
	if form != reading.Written && f.respelt == nil {
		f.respelt = &reading.Text{}
		f.respelt.Reset(form)
	}
	group.stream = group.union.Compiled.Stream(false)
	f.groups = append(f.groups, group)
}

// Read takes all of the text so far. No match can begin before safe, other than the
// hits returned now or earlier. The hits are valid until the next call.
func (s *Stream) Read(whole string) (safe int, hits []Hit, failure *Failure) {
	s.hits = s.hits[:0]
	for s.read < len(whole) {
		r, size := utf8.DecodeRuneInString(whole[s.read:])
		at := text.Range{Start: s.read, End: s.read + size}
		for i := range s.values {
			s.values[i].step(r, at, s.values[i].found)
		}
		s.json.step(r, at.Start)
		s.read = at.End
	}
	safe = min(len(whole), s.json.undecided())
	for i := range s.values {
		safe = min(safe, s.values[i].undecided())
	}
	for i := range s.forms {
		if s.forms[i].groups == nil {
			continue
		}
		formSafe, formFailure := s.readForm(&s.forms[i], whole)
		safe, failure = min(safe, formSafe), cmp.Or(failure, formFailure)
	}
	return safe, s.hits, failure
}

func (s *Stream) readForm(f *formSeekers, whole string) (safe int, failure *Failure) {
	settled, searched := whole, whole
	waiting := reading.Waiting{Start: math.MaxInt}
	if f.respelt != nil {
		f.respelt.Read(whole, false)
		settled, searched, waiting = f.respelt.Settled(), f.respelt.Provisional(), f.respelt.Waiting()
	}
	// Here what is waiting comes next, wherever it was written.
	next := waiting
	if next.Start != math.MaxInt {
		next.Start = len(settled)
	}
	earliest := math.MaxInt
	for i := range f.groups {
		g := &f.groups[i]
		mayHaveEnded := g.stream.Read(settled, f.read) >= 0
		earliest = min(earliest, g.union.undecided(g.stream, next))
		if !mayHaveEnded && !g.unconfirmed {
			continue
		}
		found := func(at text.Range) { s.hits = append(s.hits, Hit{g.target, f.written(at)}) }
		if err := g.confirm(&stretch{settled, searched, f.read, next}, found); err != nil {
			failure = cmp.Or(failure, &Failure{g.target, err})
		}
	}
	f.read = len(settled)
	switch {
	case earliest == math.MaxInt:
		return len(whole), failure
	case earliest == len(settled):
		return waiting.Start, failure
	}
	return f.written(text.Range{Start: earliest, End: earliest}).Start, failure
}

// undecided returns from where a match could still form, given what a filter has yet to pass on.
func (p *Pattern) undecided(stream *pattern.Stream, waiting reading.Waiting) int {
	switch {
	case waiting.Start == math.MaxInt:
		return stream.Undecided()
	case waiting.Letter != 0:
		if futures := p.futures(waiting.Letter); futures != nil {
			return stream.UndecidedBefore(futures, waiting.Start)
		}
	case waiting.Mark != 0 && !stream.CanStart(waiting.Mark):
		return stream.Undecided()
	}
	return min(stream.Undecided(), waiting.Start)
}

func (p *Pattern) futures(letter rune) []rune {
	if letter < utf8.RuneSelf {
		return p.asciiFutures()[letter]
	}
	return reading.Futures(letter)
}

func (f *formSeekers) written(r text.Range) text.Range {
	if f.respelt == nil {
		return r
	}
	return f.respelt.Written(r)
}
