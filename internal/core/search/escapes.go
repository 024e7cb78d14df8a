package search

import (
	"math"
	"slices"

	"github.com/assay/assay/internal/core/jsonscan"
)

// MaxEncodings is how deep JSON may be held in the strings of other JSON.
const MaxEncodings = 16

// A jsonWatch suspects matches in what a stream's JSON would decode to.
type jsonWatch struct {
	targets  []Target
	anywhere bool // the whole text may have escapes

	begun      bool
	inBracket  bool // the last character but white space opens an object or a list
	fenceMarks int  // backticks or tildes in a row; it stays at 3
	top        *decoding
	heldAt     int
}

func (w *jsonWatch) step(r rune, at int) {
	if w.top == nil && w.mayBegin(r) {
		w.top = &decoding{scanner: newScanner(w.targets)}
	}
	if w.top == nil || w.heldAt != math.MaxInt {
		return
	}
	if suspected := w.top.step(r, at, 0); suspected != math.MaxInt {
		w.heldAt = min(suspected, w.top.undecided())
	}
}

// mayBegin must be true no later than wherever a check would start to decode: first in the text,
// after a code fence, or at a string that opens an object or a list.
func (w *jsonWatch) mayBegin(r rune) bool {
	first := !w.begun
	w.begun = w.begun || r > ' '
	switch {
	case w.fenceMarks == 3:
	case r == '`' || r == '~':
		w.fenceMarks++
	default:
		w.fenceMarks = 0
	}
	opens := r == '{' || r == '[' || r == '"'
	opensContent := w.inBracket && r == '"'
	w.inBracket = r == '{' || r == '[' || w.inBracket && r <= ' '
	return w.anywhere || opensContent || opens && (first || w.fenceMarks == 3)
}

func (w *jsonWatch) undecided() int { return min(w.heldAt, w.top.undecided()) }

// A decoding scans a text with its escapes decoded some number of times. Offsets
// are always those of the text as it stands.
type decoding struct {
	*scanner
	// deeper has them decoded once more. It exists only while it could differ from this one.
	deeper   *decoding
	diverged bool
	// pending is an escape that is not complete yet, and offsets where each of its characters is.
	pending []rune
	offsets []int
}

// step returns the start of a match that it has just seen at any depth, or math.MaxInt.
func (d *decoding) step(r rune, at, depth int) int {
	if d.deeper == nil && r == '\\' {
		if depth > MaxEncodings {
			return at
		}
		d.deeper = &decoding{scanner: d.clone()}
	}
	matched := d.scan(r, at)
	if d.deeper == nil {
		return matched
	}
	d.pending, d.offsets = append(d.pending, r), append(d.offsets, at)
	for len(d.pending) > 0 {
		next, size := d.pending[0], 1
		if next == '\\' {
			decoded, length, incomplete := jsonscan.NextEscape(string(d.pending))
			if incomplete {
				return matched
			}
			if length > 0 {
				next, size, d.diverged = decoded, length, true
			}
		}
		if d.diverged {
			matched = min(matched, d.deeper.step(next, d.offsets[0], depth+1))
		} else {
			d.deeper.scan(next, d.offsets[0])
		}
		d.pending, d.offsets = slices.Delete(d.pending, 0, size), slices.Delete(d.offsets, 0, size)
	}
	if !d.diverged {
		d.deeper = nil
	}
	return matched
}

func (d *decoding) undecided() int {
	earliest := math.MaxInt
	for ; d != nil; d = d.deeper {
		earliest = min(earliest, d.scanner.undecided())
		if len(d.offsets) > 0 {
			earliest = min(earliest, d.offsets[0])
		}
	}
	return earliest
}
