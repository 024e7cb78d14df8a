package masking

import (
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

// maxDepth is how deep JSON may lie in the strings of other JSON. Any deeper is taken for plain text.
const maxDepth = 6

// A replacer returns a string with whatever changes it needs. Its hits are in order, and apart.
type replacer func(s string, hits []Hit) string

// rewrite has replace change a text, or where that is JSON, each of its values with its
// escapes undone. So a value is known by what it says, and JSON stays JSON.
func rewrite(s string, hits []Hit, depth int, replace replacer) string {
	first := jsonscan.First(s)
	if depth == maxDepth || first != '{' && first != '[' || !jsonscan.Valid(s) {
		return replace(s, hits)
	}
	if !liesWithinValues(s, hits) {
		return replace(s, hits)
	}
	var out strings.Builder
	at := 0
	for token := range jsonscan.Tokens(s) {
		inside, isValue := insideOf(s, token)
		if !isValue {
			continue
		}
		var own []Hit
		own, hits = cutWithin(hits, inside)
		written := s[inside.Start:inside.End]
		decoded := jsonscan.Unescape(written)
		changed := rewrite(decoded, asDecoded(own, s, inside), depth+1, replace)
		if changed != decoded {
			// A number becomes a string.
			out.WriteString(s[at:token.Start])
			out.Write(jsonscan.AppendString(nil, changed))
			at = token.End
		}
	}
	if at == 0 {
		return s
	}
	return out.String() + s[at:]
}

// insideOf leaves out a string's quotes. It reports false for a bracket.
func insideOf(s string, token text.Range) (inside text.Range, isValue bool) {
	switch s[token.Start] {
	case '{', '}', '[', ']':
		return text.Range{}, false
	case '"':
		return text.Range{Start: token.Start + 1, End: token.End - 1}, true
	}
	return token, true
}

// cutWithin splits off the first hits, as far as they lie in a range.
func cutWithin(hits []Hit, r text.Range) (within, rest []Hit) {
	n := 0
	for n < len(hits) && r.Start <= hits[n].Start && hits[n].End <= r.End {
		n++
	}
	return hits[:n], hits[n:]
}

func liesWithinValues(json string, hits []Hit) bool {
	for token := range jsonscan.Tokens(json) {
		if len(hits) == 0 {
			break
		}
		if inside, isValue := insideOf(json, token); isValue {
			_, hits = cutWithin(hits, inside)
		}
	}
	return len(hits) == 0
}

// asDecoded returns where hits in a stretch of s lie once that stretch has its escapes undone.
// One that begins or ends inside an escape is moved to that escape's end.
func asDecoded(hits []Hit, s string, stretch text.Range) (moved []Hit) {
	at, decoded := stretch.Start, 0
	reach := func(offset int) int {
		for at < offset {
			written, size := 1, 1
			if s[at] == '\\' {
				_, written, _ = jsonscan.NextEscape(s[at:stretch.End])
				written = max(written, 1)
				size = len(jsonscan.Unescape(s[at : at+written]))
			}
			at, decoded = at+written, decoded+size
		}
		return decoded
	}
	for _, hit := range hits {
		hit.Start = reach(hit.Start)
		hit.End = reach(hit.End)
		if hit.Start < hit.End {
			moved = append(moved, hit)
		}
	}
	return moved
}
