package search

import (
	"slices"
	"sync"

	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

// A Sight is how freely a value may be spelt.
type Sight uint8

// The sights.
const (
	// AsWritten finds only the value's own characters.
	AsWritten Sight = iota
	// Certain finds it wherever a reader surely sees it. It is for where a find is a pass.
	Certain
	// Possible finds it as written, and wherever a reader could see it. It is for where a find is a failure.
	Possible
)

// A Manner is how values are compared.
type Manner struct {
	Sight         Sight
	CaseSensitive bool
}

// Values are fixed strings to look for.
type Values struct {
	manner Manner
	list   []string
	// keys[i] is the key of list[keyed[i]]. The unkeyed have none, and could be in any text.
	keys           []string
	keyed, unkeyed []int

	// indexed is set for a suite's values, whose keys are in its index.
	indexed bool
	run     keyRun
	streams func() valueStreams

	keyBytes []byte
}

// NewValues prepares a suite's values, and adds to its keys. They are safe for concurrent use.
func NewValues(list []string, manner Manner, keys *Keys) *Values {
	v := &Values{}
	v.Reset(list, manner)
	v.indexed, v.run = true, keys.add(v.keys)
	v.streams = sync.OnceValue(v.newStreams)
	return v
}

// Reset takes one case's values, in the memory of the last.
func (v *Values) Reset(list []string, manner Manner) {
	*v = Values{manner: manner, list: list, keys: v.keys[:0], keyed: v.keyed[:0], unkeyed: v.unkeyed[:0], keyBytes: v.keyBytes[:0]}
	for i, value := range list {
		start := len(v.keyBytes)
		v.keyBytes = reading.AppendKey(v.keyBytes, value)
		if len(v.keyBytes) == start {
			v.unkeyed = append(v.unkeyed, i)
			continue
		}
		v.keys = append(v.keys, text.View(v.keyBytes[start:]))
		v.keyed = append(v.keyed, i)
	}
}

// List returns the values as they were given.
func (v *Values) List() []string { return v.list }

// A Finder looks for values in one text after another. It is not safe for concurrent use.
type Finder struct {
	// Seen holds the index of each value that has been found since Begin.
	Seen literal.Found

	values *Values
	index  *Index
	// candidates are the values that the text may hold, and sought each of them in the check's letter case.
	candidates []int
	sought     []string
	buffer     []byte
	found      literal.Found
}

// Begin starts a search for some values.
func (f *Finder) Begin(values *Values, index *Index) {
	f.values, f.index = values, index
	f.Seen.Reset(len(values.list))
}

// Read notes which values a text holds. It returns where, up to a limit of ranges.
func (f *Finder) Read(t *Text, limit int) []text.Range {
	f.pickCandidates(t)
	if limit == 0 {
		f.settleVerbatim(t)
	}
	if len(f.candidates) == 0 {
		return nil
	}
	ranges := f.readWritten(t, limit)
	if f.values.manner.Sight == AsWritten {
		return ranges
	}
	if len(ranges) == limit {
		// There is no room for more places, so only the values that are still missing matter.
		f.candidates = slices.DeleteFunc(f.candidates, f.Seen.Has)
	}
	if len(f.candidates) == 0 {
		return ranges
	}
	return firstRanges(append(ranges, f.readRespelt(t, limit)...), limit)
}

func (f *Finder) pickCandidates(t *Text) {
	v := f.values
	var found literal.Found
	run := v.run
	if v.indexed {
		found = t.keysIn(f.index)
	} else {
		keys := literal.For(v.keys, len(t.written))
		keys.Find(t.ownKey(), &f.found)
		found, run = f.found, keyRun{0, len(v.keys)}
	}
	f.candidates = append(f.candidates[:0], v.unkeyed...)
	for i := found.Next(run.first, run.end); i < run.end; i = found.Next(i+1, run.end) {
		f.candidates = append(f.candidates, v.keyed[i-run.first])
	}
}

// settleVerbatim is for where places are not wanted. Most finds are in the value's own letter case, and need no folding.
func (f *Finder) settleVerbatim(t *Text) {
	const fewCandidates = 8
	if len(f.candidates) > fewCandidates {
		return
	}
	f.candidates = slices.DeleteFunc(f.candidates, func(i int) bool {
		if holdsUnaccented(t.written, f.values.list[i]) {
			f.Seen.Add(i)
		}
		return f.Seen.Has(i)
	})
}

func (f *Finder) readWritten(t *Text, limit int) []text.Range {
	searched := t.written
	if !f.values.manner.CaseSensitive {
		searched = t.Folded()
	}
	f.prepareSought()
	sought := literal.For(f.sought, len(searched))
	sought.Find(searched, &f.found)

	var hits []string
	for i, value := range f.sought {
		if !f.found.Has(i) || f.needsReading(value, searched) {
			continue
		}
		f.Seen.Add(f.candidates[i])
		if limit > 0 {
			hits = append(hits, value)
		}
	}
	if hits == nil {
		return nil
	}
	ranges := literal.Ranges(hits, searched, limit)
	if !f.values.manner.CaseSensitive {
		text.Unfold(t.written, ranges)
	}
	// Two finds in the folded text can lie in one character, as in ß.
	return text.Union(ranges)
}

// needsReading reports whether a find as written may be a false pass, as cafe is in a decomposed café.
func (f *Finder) needsReading(value, searched string) bool {
	return f.values.manner.Sight == Certain && reading.Respells(value) && !holdsUnaccented(searched, value)
}

// holdsUnaccented reports whether s holds a value, with no accent after its first occurrence.
func holdsUnaccented(s, value string) bool {
	at := literal.Index(s, value)
	return at >= 0 && !reading.OpensWithAccent(s[at+len(value):])
}

func (f *Finder) prepareSought() {
	f.sought, f.buffer = f.sought[:0], f.buffer[:0]
	for _, i := range f.candidates {
		value := f.values.list[i]
		if !f.values.manner.CaseSensitive {
			start := len(f.buffer)
			f.buffer = text.AppendFold(f.buffer, value)
			value = text.View(f.buffer[start:])
		}
		f.sought = append(f.sought, value)
	}
}

func (f *Finder) readRespelt(t *Text, limit int) []text.Range {
	f.sought = f.sought[:0]
	for _, i := range f.candidates {
		f.sought = append(f.sought, f.values.list[i])
	}
	var ranges []text.Range
	var passage text.Range
	found := func(value int, at text.Range) {
		f.Seen.Add(f.candidates[value])
		if len(ranges) <= limit {
			ranges = text.AppendRange(ranges, at.Shifted(passage.Start))
		}
	}
	values := reading.NewValues(f.sought, !f.values.manner.CaseSensitive)
	if f.values.manner.Sight == Certain {
		// Whether a mark surely hides depends on the whole text.
		values.EachCertain(t.written, found)
		return ranges
	}
	for _, passage = range t.passages(f.respeltKeys()) {
		values.Each(t.written[passage.Start:passage.End], found)
	}
	return ranges
}

// respeltKeys returns the keys of the sought values that have other spellings.
func (f *Finder) respeltKeys() []string {
	var keys []string
	for _, value := range f.sought {
		if reading.Respells(value) {
			keys = append(keys, reading.Key(value))
		}
	}
	return keys
}
