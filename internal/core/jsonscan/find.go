package jsonscan

import (
	"iter"
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

var openingBrackets = vector.NewASCIISet("{[")

// Find yields each outermost object and array in a text, in one pass. It also yields what
// starts as JSON and is broken or cut off, whole, so that no value inside that is mistaken for the answer.
func Find(s string) iter.Seq[text.Range] {
	return func(yield func(text.Range) bool) {
		for at := 0; ; {
			start := at + openingBrackets.Index(s[at:])
			if start == len(s) {
				return
			}
			end, fault := Value(s, start)
			if fault != "" && !looksLikeJSON(s, start) {
				at = start + 1
				continue
			}
			if fault != "" {
				end = brokenEnd(s, start)
			}
			if !yield(text.Range{Start: start, End: end}) {
				return
			}
			at = end
		}
	}
}

// looksLikeJSON tells the bracket at s[start] from one in prose, as in {name}, [0, 1) or a Markdown link.
// A bracket for which it is false has no other directly inside it, which keeps Find linear.
func looksLikeJSON(s string, start int) bool {
	rest := s[SkipSpace(s, start+1):]
	if rest == "" || strings.IndexByte(`"'{[`, rest[0]) >= 0 {
		return true
	}
	if strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "“") || strings.HasPrefix(rest, `\"`) {
		return true
	}
	if s[start] == '{' {
		afterKey := strings.TrimLeftFunc(rest, isKeyCharacter)
		return strings.HasPrefix(strings.TrimLeft(afterKey, " "), ":")
	}
	// A list that starts with numbers or words may still go on to hold more.
	next := strings.IndexAny(rest, `"{[])`)
	return next > 0 && strings.IndexByte(`"{[`, rest[next]) >= 0 && strings.HasSuffix(strings.TrimSpace(rest[:next]), ",")
}

func isKeyCharacter(r rune) bool { return r > ' ' && !strings.ContainsRune(`{}[]:,"`, r) }

// brokenEnd returns where the brackets that open at s[start] balance, or else where their code block or the text ends.
func brokenEnd(s string, start int) int {
	depth := 0
	inString := false
	for i := start; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n' && strings.HasPrefix(s[i+1:], "```"):
			return i
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}
