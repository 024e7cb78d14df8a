package reading

import (
	"strings"

	"github.com/assay/assay/internal/core/text"
)

const marks = "*_`~\\"

// maxRun is how many equal marks wait for what follows them.
const maxRun = 16

func isMark(r rune) bool { return r == '*' || r == '_' || r == '`' || r == '~' || r == '\\' }

func isEscapable(r rune) bool {
	return strings.ContainsRune("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\r\n", r)
}

// A marker flags every mark that Markdown could hide, as the text arrives. It
// cannot wait to see whether emphasis is closed, so it errs towards hiding.
type marker struct {
	before rune
	run    []Char // equal marks, whose meaning depends on what follows
}

// textEdge stands for the ends of a text, which count as punctuation, as the quotes around a JSON string do.
const textEdge rune = 0

func (m *marker) step(out []Char, c Char) []Char {
	escaped := len(m.run) > 0 && m.run[0].Rune == '\\'
	if len(m.run) > 0 && (escaped || c.Rune != m.run[0].Rune || len(m.run) == maxRun) {
		out = m.release(out, c.Rune)
	}
	if isMark(c.Rune) && !escaped {
		m.run = append(m.run, c)
		return out
	}
	m.before = c.Rune
	return append(out, c)
}

// release emits the run, now that the character after it is known.
func (m *marker) release(out []Char, after rune) []Char {
	if len(m.run) == 0 {
		return out
	}
	hidden := hides(m.run[0].Rune, len(m.run), m.before, after)
	for _, c := range m.run {
		c.mark = hidden
		out = append(out, c)
	}
	m.before = m.run[0].Rune
	m.run = m.run[:0]
	return out
}

// hides reports whether Markdown could hide a run of one mark, between two characters.
func hides(mark rune, count int, before, after rune) bool {
	switch mark {
	case '*':
		return !text.IsSpace(before) || !text.IsSpace(after)
	case '_':
		return !isLetterOrDigit(before) || !isLetterOrDigit(after)
	case '~':
		return count > 1
	case '\\':
		return isEscapable(after)
	}
	return true
}
