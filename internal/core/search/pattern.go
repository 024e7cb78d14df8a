package search

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

// A Pattern is one to look for. It is safe for concurrent use once it has been set up.
type Pattern struct {
	Compiled *pattern.Pattern
	// Form is a second spelling of the text to search, unless it is reading.Written.
	Form reading.Form
	// Accept, if set, picks what counts of a match in s, or rejects it. It may not
	// look past the match, which a stream has not seen.
	Accept func(s string, m pattern.Match) (text.Range, bool)
	// Sketch, if set, rules out texts for a pattern that requires no rare literal.
	Sketch *Sketch

	// required holds keys of which every match has one. It is empty where none are known.
	required keyRun
	// asciiFutures is [reading.Futures] for ASCII, less what the pattern cannot tell apart.
	asciiFutures func() [][]rune
}

// A Sketch is a looser pattern, which the key of any text matches if that text has a match that counts.
type Sketch struct {
	holds func(key string) bool
	// looser, if set, is tried first.
	looser *Sketch
}

// NewSketch takes a regular pattern that is a constant of the program.
func NewSketch(source string) *Sketch { return &Sketch{holds: pattern.Fixed(source)} }

// And returns a sketch that needs a second pattern too.
func (s *Sketch) And(source string) *Sketch { return &Sketch{holds: pattern.Fixed(source), looser: s} }

// Index adds to a suite's keys, so that most texts need no search for the pattern. Streams need it too.
func (p *Pattern) Index(keys *Keys) {
	p.prepareFutures()
	var required []string
	for _, literal := range p.Compiled.Required() {
		required = append(required, reading.Key(literal))
	}
	if !slices.Contains(required, "") {
		p.required = keys.add(required)
	}
}

func (p *Pattern) prepareFutures() {
	p.asciiFutures = sync.OnceValue(func() [][]rune {
		var futures [][]rune
		for r := range rune(utf8.RuneSelf) {
			futures = append(futures, reading.Futures(r))
		}
		return p.Compiled.Distinct(futures)
	})
}

// MayMatch reports false where a text lacks all that a match would need.
func (p *Pattern) MayMatch(t *Text, index *Index) bool {
	run := p.required
	if run.first < run.end && t.keysIn(index).Next(run.first, run.end) == run.end {
		return false
	}
	return p.Sketch == nil || t.fits(p.Sketch)
}

// Matches is what a search found.
type Matches struct {
	Found bool
	// Ranges are in order, and apart.
	Ranges []text.Range
	// Err is set where the search could not finish. If Found is too, it cost only ranges.
	Err error
}

// Find searches a text, for up to a limit of ranges.
func (p *Pattern) Find(t *Text, index *Index, limit int) Matches {
	if !p.MayMatch(t, index) {
		return Matches{}
	}
	written := p.findIn(t.written, limit)
	if p.Form == reading.Written || written.Found && limit == 0 {
		return written
	}
	other, differs := t.in(p.Form)
	if !differs {
		return written
	}
	respelt := p.findIn(other, limit)
	for _, r := range respelt.Ranges {
		written.Ranges = append(written.Ranges, t.mapOf(p.Form).Written(r))
	}
	return Matches{written.Found || respelt.Found, firstRanges(written.Ranges, limit), cmp.Or(written.Err, respelt.Err)}
}

func (p *Pattern) findIn(s string, limit int) (m Matches) {
	if p.Accept == nil {
		// The verdict takes less than finding where the matches lie.
		m.Found, m.Err = p.Compiled.Match(s)
		if !m.Found || limit == 0 {
			return m
		}
	}
	m.Err = p.Compiled.Each(s, func(match pattern.Match) bool {
		counted, ok := p.counted(s, match)
		if !ok {
			return true
		}
		m.Found = true
		if len(m.Ranges) < limit {
			m.Ranges = append(m.Ranges, counted)
		}
		return len(m.Ranges) < limit
	})
	return m
}

func (p *Pattern) counted(s string, m pattern.Match) (text.Range, bool) {
	if p.Accept == nil {
		return m.Whole, true
	}
	return p.Accept(s, m)
}
