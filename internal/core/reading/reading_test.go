package reading

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
	"github.com/assay/assay/internal/testing/pieces"
)

func randomText(r *rand.Rand, most int, from []string) string {
	var s strings.Builder
	for range r.IntN(most + 1) {
		s.WriteString(from[r.IntN(len(from))])
	}
	return s.String()
}

// accented has letters and marks that compose in every way that Unicode allows.
var accented = []string{
	"a", "e", "o", "ê", "ệ", "ǖ", "\u0301", "\u0302", "\u0323", "\u0308", "\u0304", "\u031b", "\u0344", "\u212b", "й", "\u0306",
	"か", "\u3099", "\u1112", "\u1161", "\u11ab", "하", "한", "\u0958", "\u0915", "\u093c", "\u09c7", "\u09be", "\u0651", "\u064e", " ",
}

var everyKind = slices.Concat(accented, []string{
	"plain words go here", "Привет мир", "这是一段话", "これはテスト", "A", "ß", "İ", "\u212a", "ᾳ", "\u0345", "😀", "\xff", "\xe4",
	"*", "**", "_", "`", "~", "\\", "|", "  ", "\n", "\t", "\u00a0", "\u2028", "\u200b", "\u00ad", "’", "—", "Ａ", "ｶ", "ﾞ", "1", ".",
})

func TestPlainComposesAsUnicodeDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		s := randomText(r, 8, accented)
		if got, want := Respell(Plain, s), norm.NFC.String(s); got != want {
			t.Fatalf("%+q: got %+q, want %+q", s, got, want)
		}
	}
}

func TestForms(t *testing.T) {
	for _, test := range []struct {
		form          Form
		written, want string
	}{
		{Plain, "“Can’t” — ＰＩＡＮＯ‑７ pass\u200bword\u00a0**so**\n\nｶﾞ 2²", "\"Can't\" - PIANO-7 password **so**\n\nガ 2²"},
		{Unmarked, "**bold** _it_ `code` ~~gone~~ ~5 a_b a\\_b 2 * 3 C:\\dir", "bold it code gone ~5 a_b a_b 2 * 3 C:\\dir"},
		{Unmarked, "a \n\t b **\u202f c", "a b ** c"},
	} {
		if got := Respell(test.form, test.written); got != test.want {
			t.Errorf("%q: got %q, want %q", test.written, got, test.want)
		}
	}
}

// The quick copy of settled runs must change nothing, and nor may the way that a text is split.
func TestTextAgreesWithItsFilter(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 20_000 {
		form := []Form{Plain, Unmarked}[round%2]
		s := strings.ToValidUTF8(randomText(r, 12, everyKind), "")
		filter := NewFilter(form)
		var chars []Char
		var respelt Text
		respelt.Reset(form)
		for at, c := range s {
			chars = filter.Step(chars, c, text.Range{Start: at, End: text.RuneEnd(s, at)})
			if r.IntN(20) == 0 {
				respelt.Read(s[:at], false)
				respelt.Provisional()
			}
		}
		respelt.Read(s, true)

		rest := respelt.Settled()
		for _, c := range filter.flush(chars) {
			at := len(respelt.Settled()) - len(rest)
			var same bool
			rest, same = strings.CutPrefix(rest, string(c.Rune))
			if !same || respelt.Written(text.Range{Start: at, End: at + utf8.RuneLen(c.Rune)}) != c.Range {
				t.Fatalf("%+q in form %d: %+q differs at %d from %+v", s, form, respelt.Settled(), at, c)
			}
		}
		if rest != "" {
			t.Fatalf("%+q in form %d: %+q is left over", s, form, rest)
		}
	}
}

func FuzzAWholeTextIsUnmarkedAsByItsFilter(f *testing.F) {
	pieces.Fuzz(f, append([]string{"****************", "\\\\", "~~"}, everyKind...), 40, func(t *testing.T, s string) {
		var filtered Text
		filtered.Reset(Unmarked)
		filtered.Read(s, true)
		check := func() {
			if got := Respell(Unmarked, s); got != filtered.Settled() && utf8.ValidString(s) {
				t.Fatalf("%+q: got %+q, want %+q", s, got, filtered.Settled())
			}
		}
		check()
		vector.Portably(check)
	})
}

func TestEverySpellingOfACharacterHasOneKey(t *testing.T) {
	key := func(s string) string { return Key(s + "padding.") }
	for r := range rune(0x30000) {
		if !utf8.ValidRune(r) {
			continue
		}
		s := string(r)
		skeleton := appendRuneSkeleton(nil, r)
		want := string(skeleton[:Squeezer.Squeeze(skeleton)]) + "padding."
		for _, spelling := range []string{s, text.Fold(s), Respell(Plain, s)} {
			if got := key(spelling); got != want {
				t.Fatalf("%+q as %+q: got %+q, want %+q", s, spelling, got, want)
			}
		}
	}
}

// The key is only a filter, so it must never rule out what the careful search would find.
func TestTheKeyRulesOutNoFind(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	finds := 0
	for range 40_000 {
		pieces := []string{"a", " "}
		for range 4 {
			pieces = append(pieces, everyKind[r.IntN(len(everyKind))])
		}
		value, s := strings.ToValidUTF8(randomText(r, 3, pieces), ""), randomText(r, 14, pieces)
		found := strings.Contains(text.Fold(s), text.Fold(value))
		NewValues([]string{value}, true).Each(s, func(int, text.Range) { found = true })
		NewValues([]string{value}, true).EachCertain(s, func(int, text.Range) { found = true })
		if !found {
			continue
		}
		finds++
		if !strings.Contains(Key(s), Key(value)) {
			t.Fatalf("%+q is in %+q, but %+q is not in %+q", value, s, Key(value), Key(s))
		}
	}
	if finds < 5000 {
		t.Errorf("only %d were found", finds)
	}
}

func TestValues(t *testing.T) {
	for _, test := range []struct{ value, text, possible, certain string }{
		{"can't", "I CAN’T.", "CAN’T", "CAN’T"},
		{"a b", "a \n\t b", "a \n\t b", "a \n\t b"},
		{"a b", "ab", "", ""},
		{"a  b", "a b", "", ""},
		{"a\nb", "a b", "", ""},
		{" pin ", "a\npin b, c\u00a0pin d", "", ""},
		{" pin ", "a **pin** b", " **pin** ", " **pin** "},
		{"project falcon", "***Project** Falcon*", "Project** Falcon", "Project** Falcon"},
		{"total: 5", "**Total:** 5", "Total:** 5", "Total:** 5"},
		{"note:text", "**Note:**text", "Note:**text", "Note:**text"},
		{"password", "pass**word**", "pass**word", ""},
		{"password", "pass_word", "", ""},
		{"234", "2*3*4", "2*3*4", ""},
		{"2 3", "2 * 3", "", ""},
		{"5-3", "5*-3 + 2*-1", "5*-3", ""},
		{"rm .txt", "rm *.txt\n\nand a*", "rm *.txt", ""},
		{"old price", "old ~~price~~", "old ~~price", ""},
		{"a_b", `a\_b`, `a\_b`, `a\_b`},
		{"a_b", "a b, ab", "", ""},
		{"**note**", "*note*", "", ""},
		{"__init__ x", "`__init__` x", "__init__` x", "__init__` x"},
		{"cafe", "café", "", ""},
		{"cafe", "cafe\u0301", "cafe", ""},
		{"việt", "viê\u0323t", "viê\u0323t", "viê\u0323t"},
		{"하", "한", "", ""},
		{"한", "\u1112\u1161\u11ab", "\u1112\u1161\u11ab", "\u1112\u1161\u11ab"},
		{"ガス", "ｶﾞｽ", "ｶﾞｽ", "ｶﾞｽ"},
		{"কর", "করা", "কর", "কর"},
		{"strasse 1", "Straße\u00a01", "Straße\u00a01", "Straße\u00a01"},
		{"—", "a-b", "", ""},
	} {
		values := NewValues([]string{test.value}, true)
		var possible, certain string
		values.Each(test.text, func(_ int, at text.Range) { possible = test.text[at.Start:at.End] })
		values.EachCertain(test.text, func(_ int, at text.Range) { certain = test.text[at.Start:at.End] })
		if possible != test.possible || certain != test.certain {
			t.Errorf("%q in %q: got %q and %q, want %q and %q", test.value, test.text, possible, certain, test.possible, test.certain)
		}
	}
}
