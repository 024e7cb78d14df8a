package texttree

import (
	"strings"

	"github.com/assay/assay/internal/core/fence"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

func opensJSON(s string) bool {
	first := jsonscan.First(s)
	return first == '{' || first == '[' || first == '"'
}

// embeddedJSON returns where prose holds JSON with an escape: as a code block, or anywhere else.
func (n *Node) embeddedJSON() []text.Range {
	if n.known.embedded {
		return n.embedded
	}
	n.known.embedded, n.embedded = true, n.embedded[:0]
	// Most backslashes in prose are LaTeX's, and come after no quote.
	quote := strings.IndexByte(n.Text, '"')
	if quote < 0 || !strings.Contains(n.Text[quote:], `\`) {
		return nil
	}
	from := 0
	for block := range fence.Blocks(n.Text) {
		if content := n.Text[block.Start:block.End]; opensJSON(content) && strings.Contains(content, `\`) {
			n.embedded = append(appendUnfenced(n.embedded, n.Text[:block.Start], from), block)
			from = block.End
		}
	}
	n.embedded = appendUnfenced(n.embedded, n.Text, from)
	return n.embedded
}

// appendUnfenced adds each object or list, from an offset on, that opens with a string and has an escape.
// A stream suspects escapes from that string's quote on, so nothing before it may be decoded.
func appendUnfenced(ranges []text.Range, s string, from int) []text.Range {
	for {
		start, quote := nextOpening(s, from)
		if start < 0 {
			return ranges
		}
		from = quote + 1
		for found := range jsonscan.Find(s[start:]) {
			found = found.Shifted(start)
			from = max(from, found.End)
			if value := s[found.Start:found.End]; strings.Contains(value, `\`) {
				if !jsonscan.Valid(value) {
					found.Start = quote
				}
				ranges = append(ranges, found)
			}
			break
		}
	}
}

// nextOpening finds the next brackets that a string follows, and that string's quote. It returns -1 for none.
func nextOpening(s string, from int) (start, quote int) {
	for {
		skipped := strings.IndexByte(s[from:], '"')
		if skipped < 0 {
			return -1, -1
		}
		quote = from + skipped
		start = -1
		for at := quote - 1; at >= from && strings.IndexByte("{[ \t\r\n", s[at]) >= 0; at-- {
			if s[at] == '{' || s[at] == '[' {
				start = at
			}
		}
		if start >= 0 {
			return start, quote
		}
		from = quote + 1
	}
}
