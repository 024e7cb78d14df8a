package shown

import (
	"slices"
	"strings"
	"unicode/utf8"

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
	// The text reaches the page mended in the same way.
	for _, r := range strings.ToValidUTF8(p.text[c.bytes:offset], "\ufffd") {
		c.units++
		if r > 0xffff {
			c.units++
		}
	}
	c.bytes = offset
	return c.units
}
