package shown

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/scorers"
)

// A place says where some of the text that a span names is shown.
type place struct {
	span string
	// from is where the shown text begins, in the span's bytes. It is below 0 if it begins before the span's text does.
	from   int
	part   string
	inName bool
	text   string
}

// marks cuts each span to the parts that show it. Spans that were read from a file may be anything.
func (l *layout) marks(spans []scorers.Span) (marks []Mark) {
	var counted unitCounter
	for _, span := range spans {
		for i := range l.places {
			p := &l.places[i]
			start, end := span.Start-p.from, span.End-p.from
			if p.span != span.Part || !overlaps(start, end, len(p.text)) {
				continue
			}
			mark := Mark{Part: p.part, InName: p.inName}
			mark.Start = counted.unitsBefore(p, start)
			mark.End = counted.unitsBefore(p, end)
			// Words are found twice: in the whole message, and in their own string.
			if !slices.Contains(marks, mark) {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

// overlaps reports whether a range has any of a text of the given size, or is an empty one within it.
func overlaps(start, end, size int) bool {
	if start == end {
		return 0 <= start && start <= size
	}
	return start < end && start < size && end > 0
}

// A unitCounter turns offsets in bytes into offsets in UTF-16 units. It goes on from the last, as spans come in order.
type unitCounter struct {
	place        *place
	bytes, units int
}

func (c *unitCounter) unitsBefore(p *place, offset int) int {
	offset = min(max(offset, 0), len(p.text))
	for offset > 0 && offset < len(p.text) && !utf8.RuneStart(p.text[offset]) {
		offset--
	}
	if c.place != p || offset < c.bytes {
		*c = unitCounter{place: p}
	}
	c.units += unitsIn(p.text[c.bytes:offset])
	c.bytes = offset
	return c.units
}

// unitsIn counts eight bytes at a time, since a mark may be all of a long reply. Each byte is one
// unit, but for those that continue a character, which are none, and those that begin one of four bytes, which are two.
func unitsIn(s string) int {
	if !text.ValidUTF8(s) {
		// The text reaches the page mended in the same way.
		s = strings.ToValidUTF8(s, "\ufffd")
	}
	units := len(s)
	for ; len(s) >= 8; s = s[8:] {
		units += unitsOverBytes(text.Word(s, 0))
	}
	for i := range len(s) {
		units += unitsOverBytes(uint64(s[i]))
	}
	return units
}

func unitsOverBytes(word uint64) int {
	continuing := word &^ (word << 1) & text.Highs
	beginningFour := word & (word << 1) & (word << 2) & (word << 3) & text.Highs
	return bits.OnesCount64(beginningFour) - bits.OnesCount64(continuing)
}
