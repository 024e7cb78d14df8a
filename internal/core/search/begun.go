package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// Most texts end in something that a match could begin with: a letter of a value, a word that
// could go on as an address, or a short number. These are the least that is more than chance.
const (
	tellingCharacters = 4
	tellingDigits     = 7
)

// HasBegunMatch reports whether the text, as it was last read, ends in a real part of something forbidden.
func (s *Stream) HasBegunMatch(whole string) bool {
	for i := range s.values {
		tail := whole[min(s.values[i].undecided(), len(whole)):]
		if isLongEnough(tail) {
			return true
		}
	}
	for i := range s.forms {
		if s.forms[i].hasBegunMatch(whole) {
			return true
		}
	}
	return false
}

func (f *formSeekers) hasBegunMatch(whole string) bool {
	settled, searched := whole[:min(f.read, len(whole))], whole
	if f.respelt != nil {
		settled, searched = f.respelt.Settled(), f.respelt.Provisional()
	}
	for i := range f.groups {
		g := &f.groups[i]
		g.catchUp(settled)
		g.read = len(settled)
		for _, k := range g.seekers {
			if k.isTelling(searched[min(k.next, len(searched)):]) {
				return true
			}
		}
	}
	return false
}

func isLongEnough(tail string) bool {
	return utf8.RuneCountInString(text.Strip(tail)) >= tellingCharacters
}

// isTelling reports whether the start of a possible match has many digits, or spells something that the pattern requires.
func (p *Pattern) isTelling(tail string) bool {
	if !isLongEnough(tail) {
		return false
	}
	digits := 0
	for _, r := range tail {
		if '0' <= r && r <= '9' {
			digits++
		}
	}
	if digits >= tellingDigits {
		return true
	}
	folded := text.Fold(tail)
	return slices.ContainsFunc(p.Compiled.Required(), func(required string) bool {
		return strings.Contains(folded, required) || strings.HasPrefix(required, folded)
	})
}
