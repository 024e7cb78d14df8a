package text

import (
	"testing"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/vector"
	"github.com/assay/assay/internal/testing/pieces"
)

var awkwardCharacters = []string{
	"plain text ", "A", "Z", "@", "[", "`", "{", "é", "É", "ß", "İ", "Д", "д", "ẞ", "K", "ﬃ", "が", "漢", "Ａ", "𐐀", "😀", "\x00", "\x7f",
	"\x80", "\xc0\x80", "\xc3", "\xe0\x83\x89", "\xe3\x81", "\xe4", "\xed\xa0\x80", "\xf0\x90\x90", "\xf4\x90\x80\x80", "\xff", "\ufffd",
}

func FuzzFoldingEqualsFoldingEachCharacter(f *testing.F) {
	pieces.Fuzz(f, awkwardCharacters, 400, func(t *testing.T, s string) {
		want := []byte("kept")
		for rest := s; rest != ""; {
			r, size := utf8.DecodeRuneInString(rest)
			if size == 1 {
				want = append(want, Lower(rest[0]))
			} else {
				want = appendRuneFold(want, r)
			}
			rest = rest[size:]
		}
		check := func() {
			if got := AppendFold([]byte("kept"), s); string(got) != string(want) {
				t.Fatalf("%+q: got %+q, want %+q", s, got, want)
			}
		}
		check()
		vector.Portably(check)
	})
}

func FuzzValidUTF8EqualsTheLibrarys(f *testing.F) {
	pieces.Fuzz(f, awkwardCharacters, 40, func(t *testing.T, s string) {
		check := func() {
			if got := ValidUTF8(s); got != utf8.ValidString(s) {
				t.Fatalf("%+q: got %v", s, got)
			}
		}
		check()
		vector.Portably(check)
	})
}
