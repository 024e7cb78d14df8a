package search

import (
	"slices"

	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

const (
	// passageBytes is about how finely a text is cut.
	passageBytes = 128
	// maxPlaces is the most occurrences of keys that are worth picking out.
	maxPlaces = 1000
)

// passages returns the parts of a text, in order and apart, outside which no spelling of any of the keys
// lies. Each begins and ends with a letter or an end of the text, so it reads alone as it does in place.
func (t *Text) passages(keys []string) []text.Range {
	whole := []text.Range{{End: len(t.written)}}
	if len(t.written) < 2*passageBytes || slices.Contains(keys, "") {
		return whole
	}
	places := literal.Ranges(keys, t.ownKey(), maxPlaces)
	if len(places) == maxPlaces {
		return whole
	}
	var passages []text.Range
	var piece, inKey text.Range
	var pieceKey []byte
	for len(places) > 0 && piece.End < len(t.written) {
		piece = text.Range{Start: piece.End, End: reading.NextLetter(t.written, piece.End+passageBytes)}
		pieceKey = reading.AppendKey(pieceKey[:0], t.written[piece.Start:piece.End])
		inKey = text.Range{Start: inKey.End, End: inKey.End + len(pieceKey)}
		// A value can begin with marks, which have no key, and which lie in the piece before its first letter.
		if places[0].Start <= inKey.End {
			withNextLetter := text.Range{Start: piece.Start, End: text.RuneEnd(t.written, piece.End)}
			passages = text.AppendRange(passages, withNextLetter)
		}
		for len(places) > 0 && places[0].End <= inKey.End {
			places = places[1:]
		}
	}
	return passages
}
