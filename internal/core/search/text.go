// Package search finds a suite's values and patterns, in whole texts and in streams.
//
// Each search is made on the text as written and, unless a check asks otherwise, as a
// reader sees it. One pass over a text tells every check whether it need look at all.
package search

import (
	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

// Keys gathers the keys of the fixed strings that a suite's checks look for.
type Keys []string

// A keyRun is one check's share of the keys.
type keyRun struct{ first, end int }

func (k *Keys) add(keys []string) keyRun {
	first := len(*k)
	*k = append(*k, keys...)
	return keyRun{first, len(*k)}
}

// An Index finds all the keys in one pass. It is safe for concurrent use.
type Index struct{ keys *literal.Keys }

// Index prepares the keys that have been gathered.
func (k Keys) Index() *Index { return &Index{reading.Squeezer.Compile(k)} }

// A Text keeps the forms that checks have asked for, so that none is made twice. What
// its methods return points into its buffers, and is valid until the next Reset.
type Text struct {
	written string

	folded []byte
	// skeleton becomes the key, in place.
	skeleton  []byte
	sketches  []sketched
	keysFound literal.Found
	respelt   [reading.Forms]respelt

	has made
}

type respelt struct {
	whole   string
	differs bool
	// These are made on demand, since a transcript can have a great many texts.
	buffer, mapped *reading.Text
}

// made says which of a text's forms are up to date.
type made struct {
	folded, skeleton, key, keysFound bool
	respelt, mapped                  [reading.Forms]bool
}

// Reset takes another text, and keeps the buffers.
func (t *Text) Reset(written string) {
	t.written = written
	t.has = made{}
	t.sketches = t.sketches[:0]
}

// Folded returns the text with its letter case folded.
func (t *Text) Folded() string {
	if !t.has.folded {
		t.folded = text.AppendFold(t.folded[:0], t.written)
		t.has.folded = true
	}
	return text.View(t.folded)
}

func (t *Text) makeSkeleton() {
	if !t.has.skeleton {
		t.skeleton = reading.AppendSkeleton(t.skeleton[:0], t.written)
		t.has.skeleton = true
	}
}

func (t *Text) ownKey() string {
	if !t.has.key {
		t.makeSkeleton()
		t.skeleton = t.skeleton[:reading.Squeezer.Squeeze(t.skeleton)]
		t.has.key = true
	}
	return text.View(t.skeleton)
}

// keysIn returns which keys the text holds. A text meets only one index.
func (t *Text) keysIn(index *Index) literal.Found {
	if !t.has.keysFound {
		t.makeSkeleton()
		if index.keys.Sifts(len(t.written)) {
			t.ownKey()
		}
		index.keys.Find(text.View(t.skeleton), t.has.key, &t.keysFound)
		t.has.keysFound = true
	}
	return t.keysFound
}

type sketched struct {
	sketch *Sketch
	fits   bool
}

// fits tries each sketch once, however many patterns share it.
func (t *Text) fits(sketch *Sketch) bool {
	for _, known := range t.sketches {
		if known.sketch == sketch {
			return known.fits
		}
	}
	fits := (sketch.looser == nil || t.fits(sketch.looser)) && sketch.holds(t.ownKey())
	t.sketches = append(t.sketches, sketched{sketch, fits})
	return fits
}

// in returns the text in another form, or false if that is the same.
func (t *Text) in(form reading.Form) (string, bool) {
	r := &t.respelt[form]
	if !t.has.respelt[form] {
		if r.buffer == nil {
			r.buffer = &reading.Text{}
		}
		r.whole = r.buffer.Respell(form, t.written)
		r.differs = r.whole != t.written
		t.has.respelt[form] = true
	}
	return r.whole, r.differs
}

// mapOf returns what knows where the bytes of a form were written. Few texts need one, and it can be large.
func (t *Text) mapOf(form reading.Form) *reading.Text {
	r := &t.respelt[form]
	if r.mapped == nil {
		r.mapped = &reading.Text{}
	}
	mapped := r.mapped
	if !t.has.mapped[form] {
		mapped.Reset(form)
		mapped.Read(t.written, true)
		t.has.mapped[form] = true
	}
	return mapped
}

// firstRanges puts ranges in order, joins those that overlap, and keeps no more than a limit.
func firstRanges(ranges []text.Range, limit int) []text.Range {
	ranges = text.Union(ranges)
	return ranges[:min(len(ranges), limit)]
}
