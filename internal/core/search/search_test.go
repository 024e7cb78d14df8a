package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
)

var pieces = []string{"a", "a", "b", "b", "A", "á", "\u0301", "ａ", "-", "‑", " ", "\n", "\u00a0", "\u200b", "*", "**", "_", "ß", "s", "."}

func some(r *rand.Rand, most int) string {
	var s strings.Builder
	for range 1 + r.IntN(most) {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

// streamed returns what a stream finds. It fails the test if it called any of that safe first.
func streamed(t *testing.T, target Target, s string) []text.Range {
	t.Helper()
	stream := NewStream([]Target{target}, false)
	var ranges []text.Range
	wasSafe := 0
	for end := range s + "." {
		safe, hits, failure := stream.Read(s[:end])
		for _, hit := range hits {
			if hit.Start < wasSafe || failure != nil {
				t.Fatalf("%+q: found %v after %d bytes were safe, with %v", s, hit, wasSafe, failure)
			}
			ranges = append(ranges, hit.Range)
		}
		wasSafe = max(wasSafe, safe)
	}
	return text.Union(ranges)
}

// closing is text that no target has, after which a stream has decided everything.
const closing = "##"

func TestValuesAreFoundAlikeInAStreamAndWithOrWithoutAnIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	finds := 0
	for range 5000 {
		list := []string{some(r, 3), some(r, 4)}
		manner := Manner{Sight: []Sight{AsWritten, Possible}[r.IntN(2)], CaseSensitive: r.IntN(2) == 0}
		var keys Keys
		var own Values
		indexed := NewValues(list, manner, &keys)
		own.Reset(list, manner)
		s := some(r, 20) + closing

		want := streamed(t, Target{Values: indexed}, s)
		finds += len(want)
		for _, values := range []*Values{indexed, &own} {
			var whole Text
			var finder Finder
			whole.Reset(s)
			finder.Begin(values, keys.Index())
			if got := finder.Read(&whole, math.MaxInt); !slices.Equal(got, want) || (finder.Seen.Count() > 0) != (len(want) > 0) {
				t.Fatalf("%+q in %+q, %+v: got %v, and a stream %v", list, s, manner, got, want)
			}
		}
	}
	if finds < 2000 {
		t.Errorf("only %d were found", finds)
	}
}

func TestPatternsAreFoundAlikeInAStream(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, source := range []string{"á", "a-b", "a b", `\bab\b`, `(?a)\Bb`, "a_?b+", "(?i)ássb", "a(?!b)", `(?<=\.)[^#]`, "ab|abba"} {
		for _, form := range []reading.Form{reading.Plain, reading.Unmarked} {
			compiled, err := pattern.Compile(source)
			if err != nil {
				t.Fatal(err)
			}
			var keys Keys
			p := &Pattern{Compiled: compiled, Form: form}
			p.Index(&keys)
			index := keys.Index()
			for range 1000 {
				s := some(r, 20) + closing
				var whole Text
				whole.Reset(s)
				got, want := p.Find(&whole, index, math.MaxInt), streamed(t, Target{Patterns: []*Pattern{p}}, s)
				if !slices.Equal(got.Ranges, want) || got.Found != (len(want) > 0) {
					t.Fatalf("%s in %+q, form %d: got %+v, and a stream %v", source, s, form, got, want)
				}
			}
		}
	}
}

func TestPassagesHoldEveryFind(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	narrowed := 0
	for range 3000 {
		list := []string{some(r, 2) + "q" + some(r, 2), "q" + some(r, 3)}
		var s string
		for range 12 {
			s += strings.Repeat([]string{"x", "字 ", "\u200b"}[r.IntN(3)], r.IntN(passageBytes)) + some(r, 4)
			if r.IntN(4) == 0 {
				s += list[r.IntN(2)]
			}
		}
		values := reading.NewValues(list, true)
		var got, want []text.Range
		values.Each(s, func(_ int, at text.Range) { want = append(want, at) })
		var whole Text
		whole.Reset(s)
		read := 0
		for _, passage := range whole.passages([]string{reading.Key(list[0]), reading.Key(list[1])}) {
			values.Each(s[passage.Start:passage.End], func(_ int, at text.Range) { got = append(got, at.Shifted(passage.Start)) })
			read += passage.Size()
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+q in %+q: got %v, want %v", list, s, got, want)
		}
		if want != nil && read < len(s)/2 {
			narrowed++
		}
	}
	if narrowed < 500 {
		t.Errorf("only %d texts were narrowed", narrowed)
	}
}
