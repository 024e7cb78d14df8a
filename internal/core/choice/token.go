package choice

import (
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// A token is a word, a line break, a LaTeX command, an answer tag or one other character.
// Spaces and the marks of Markdown and LaTeX lie between tokens.
type token struct {
	term
	text.Range
	spaced bool // a space comes before it
	marked bool // a mark such as * or $ comes before it
}

const (
	lineBreak = "\n"
	box       = `\boxed`
	openTag   = "<answer>"
	closeTag  = "</answer>"
)

var (
	layoutCommands = setOf(`\text \textbf \textit \textrm \mathrm \mathbf \mathit \mathsf \bf \rm \left \right \quad \displaystyle`)
	layoutTags     = []string{"<b>", "</b>", "<strong>", "</strong>", "<em>", "</em>"}
	plainForms     = map[rune]string{
		'：': ":", '（': "(", '）': ")", '【': "[", '】': "]", '，': ",", '、': ",", '。': ".", '．': ".",
		'？': "?", '！': "!", '；': ";", '—': "-", '–': "-",
	}
)

// A reader splits a text into tokens.
type reader struct {
	written string
	lower   string // the same, with ASCII in lower case
}

func newReader(written string) reader {
	lower := []byte(written)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + ('a' - 'A')
		}
	}
	return reader{written, text.View(lower)}
}

func (r reader) first() token { return r.after(token{}) }

// after returns the token that follows another.
func (r reader) after(previous token) token {
	var t token
	for at := previous.End; at < len(r.lower); {
		rest := r.lower[at:]
		char, size := utf8.DecodeRuneInString(rest)
		if char != '\n' && text.IsSpace(char) {
			t.spaced = true
			at += size
			continue
		}
		if length := markLength(rest, char); length > 0 {
			t.marked = true
			at += length
			continue
		}
		length := tokenLength(rest, char)
		t.Range = text.Range{Start: at, End: at + length}
		t.term = termOf(plainForm(rest[:length], char))
		return t
	}
	t.Range = text.Range{Start: len(r.lower), End: len(r.lower)}
	return t
}

// skip returns the first token, from t on, that is not one of the words. It passes only a few.
func (r reader) skip(t token, words set) token {
	for range maxSkipped {
		if !t.is(words) {
			break
		}
		t = r.after(t)
	}
	return t
}

// maxSkipped bounds each look ahead, so that the work on a reply grows as its length does.
const maxSkipped = 12

func plainForm(word string, first rune) string {
	if first < utf8.RuneSelf {
		return word
	}
	if plain, ok := plainForms[first]; ok {
		return plain
	}
	if len(word) == utf8.RuneLen(first) && text.FoldOf(first) == "" {
		return word
	}
	return text.Fold(word)
}

// markLength returns the length of the markup or quotation mark that s begins with, or 0.
func markLength(s string, first rune) int {
	switch first {
	case '*', '_', '`', '$', '{', '}', '"', '\'', '#', '~', '“', '”', '‘', '’', '«', '»', '「', '」':
		return utf8.RuneLen(first)
	case '\\':
		if len(s) > 1 && strings.IndexByte(`()[],;! `, s[1]) >= 0 {
			return 2
		}
		if length := commandLength(s); layoutCommands.has(s[:length]) {
			return length
		}
	case '<':
		return prefixLength(s, layoutTags...)
	}
	return 0
}

func tokenLength(s string, first rune) int {
	switch {
	case first == '\\':
		return commandLength(s)
	case first == '<':
		return max(prefixLength(s, openTag, closeTag), 1)
	case joinsLetters(first):
		return wordLength(s)
	}
	return text.RuneEnd(s, 0)
}

func prefixLength(s string, prefixes ...string) int {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return len(prefix)
		}
	}
	return 0
}

func commandLength(s string) int {
	end := 1
	for end < len(s) && 'a' <= s[end] && s[end] <= 'z' {
		end++
	}
	return end
}

// wordLength keeps "isn't" and "C_1" whole.
func wordLength(s string) int {
	end := 0
	for at, char := range s {
		switch {
		case joinsLetters(char):
			end = at + utf8.RuneLen(char)
		case at == end && (char == '\'' || char == '’' || char == '_'):
		default:
			return end
		}
	}
	return end
}

// joinsLetters reports whether a character is one of several in a word. Korean joins its
// particles to the word before, so its syllables stand alone, as Chinese characters do.
func joinsLetters(char rune) bool {
	isHangul := char >= '가' && char <= '힣'
	return text.IsWord(char) && char != '_' && !isHangul && !text.IsWordByItself(char)
}

func (t token) endsLine() bool { return t.word == "" || t.word == lineBreak || t.word == closeTag }

// isWord reports whether the token is a word or a number, in a script that has spaces.
func (t token) isWord() bool {
	first, _ := utf8.DecodeRuneInString(t.word)
	return t.word != "" && joinsLetters(first)
}

// endsSentence reports whether the token is the last of a sentence, given the next.
func (t token) endsSentence(next token) bool {
	return t.endsLine() || t.is(fullStops) && (next.spaced || !next.isWord())
}
