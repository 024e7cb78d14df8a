package overlap

import (
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// A Tokeniser is one of sacreBLEU's ways to split a text for BLEU.
type Tokeniser string

// The tokenisers, by sacreBLEU's names.
const (
	Mteval13a Tokeniser = "13a"
	Chinese   Tokeniser = "zh"
)

// mtevalReplacements apply in turn, so that "&amp;lt;" becomes "<".
var mtevalReplacements = [][2]string{
	{"<skipped>", ""}, {"-\n", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"},
}

func (m *Meter) add13aTokens(s string) {
	s = strings.TrimRightFunc(s, text.IsSpace)
	for _, replacement := range mtevalReplacements {
		s = strings.ReplaceAll(s, replacement[0], replacement[1])
	}
	line := m.buffers[0][:0]
	line = append(line, ' ')
	line = append(line, s...)
	m.addMtevalTokens(append(line, ' '))
}

// chineseRanges holds the first and last rune of each run that sacreBLEU sets apart. The first
// is an accident of its source, which meant the planes of rare Han; published scores depend on it.
var chineseRanges = []rune{
	0x2001, 0x2a6d, 0x2e80, 0x2fdf, 0x2ff0, 0x303f, 0x3100, 0x312f, 0x31a0, 0x31ef, 0x3200, 0x4db5,
	0x4e00, 0x9fbb, 0xf900, 0xfa2d, 0xfa30, 0xfa6a, 0xfa70, 0xfad9, 0xfe10, 0xfe1f, 0xfe30, 0xfe4f, 0xff00, 0xffef,
}

func (m *Meter) addChineseTokens(s string) {
	line := m.buffers[0][:0]
	for _, char := range text.Strip(s) {
		if char >= chineseRanges[0] && text.InRanges(chineseRanges, char) {
			line = append(utf8.AppendRune(append(line, ' '), char), ' ')
		} else {
			line = utf8.AppendRune(line, char)
		}
	}
	m.addMtevalTokens(line)
}

// addMtevalTokens follows the four substitutions of mteval-v13a. Each takes up both characters
// that it matches, which decides how "1...2" splits, so they cannot be one rule.
func (m *Meter) addMtevalTokens(line []byte) {
	spare := spaceSymbolsAndMarksAfterText(m.buffers[1][:0], line)
	line = spaceMarksBeforeText(line[:0], spare)
	m.buffers[0], m.buffers[1] = line, spare

	start := 0
	for at := 0; at < len(line); {
		char, size := rune(line[at]), 1
		if char >= utf8.RuneSelf {
			char, size = utf8.DecodeRune(line[at:])
		}
		switch {
		case text.IsSpace(char):
			m.add(line[start:at])
			start = at + size
		case char == '-' && at > 0 && text.IsASCIIDigit(line[at-1]):
			m.add(line[start:at])
			m.add(line[at : at+1])
			start = at + 1
		}
		at += size
	}
	m.add(line[start:])
}

var isSymbol = func() (symbols [256]bool) {
	for _, c := range []byte("!\"#$%&()*+/:;<=>?@[\\]^_`{|}~") {
		symbols[c] = true
	}
	return symbols
}()

// spaceSymbolsAndMarksAfterText sets apart each symbol, and each point or comma that follows no digit.
func spaceSymbolsAndMarksAfterText(dst, line []byte) []byte {
	afterText := false
	for _, c := range line {
		switch {
		case isSymbol[c]:
			dst = append(dst, ' ', c, ' ')
			afterText = true
		case isMark(c) && afterText:
			dst = append(dst, ' ', c, ' ')
			afterText = false
		default:
			dst = append(dst, c)
			afterText = !text.IsASCIIDigit(c)
		}
	}
	return dst
}

// spaceMarksBeforeText sets apart each point or comma that no digit follows.
func spaceMarksBeforeText(dst, line []byte) []byte {
	for i := 0; i < len(line); i++ {
		if isMark(line[i]) && i+1 < len(line) && !text.IsASCIIDigit(line[i+1]) {
			dst = append(dst, ' ', line[i], ' ')
			i++
		}
		dst = append(dst, line[i])
	}
	return dst
}

func isMark(c byte) bool { return c == '.' || c == ',' }
