package literal

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/text"
)

func randomText(r *rand.Rand, letters, size int) string {
	s := make([]byte, size)
	for i := range s {
		s[i] = byte(255 - r.IntN(letters))
	}
	return string(s)
}

func check(t *testing.T, values []string, s string) {
	t.Helper()
	var found Found
	Compile(values).Find(s, &found)
	covered := make([]bool, len(s))
	for i, value := range values {
		if found.Has(i) != strings.Contains(s, value) || (found.Next(i, i+1) == i) != found.Has(i) {
			t.Fatalf("%q in %q: got %v", value, s, found.Has(i))
		}
		for at := 0; found.Has(i) && at < len(s); at++ {
			for j := 0; j < len(value) && strings.HasPrefix(s[at:], value); j++ {
				covered[at+j] = true
			}
		}
	}
	got := make([]bool, len(s))
	for _, r := range Ranges(values, s, len(s)) {
		for i := r.Start; i < r.End; i++ {
			got[i] = true
		}
	}
	if !slices.Equal(got, covered) {
		t.Fatalf("%q in %q: wrong ranges", values, s)
	}
}

func TestAgreesWithSearchingForEachValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		letters := 2 + r.IntN(5)
		values := make([]string, 1+r.IntN(70))
		for i := range values {
			values[i] = randomText(r, letters, 1+r.IntN(8))
		}
		check(t, values, randomText(r, letters+1, r.IntN(200)))
	}
}

func TestMoreNodesThanTheTableHolds(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	source := randomText(r, 256, 3000)
	var values []string
	for range 1000 {
		at := r.IntN(len(source) - 30)
		values = append(values, source[at:at+10+r.IntN(20)]+randomText(r, 256, r.IntN(2)))
	}
	if a := build(values, keepsAll); len(a.nodes)*int(a.stride) <= len(a.table) {
		t.Fatal("every node has a row")
	}
	check(t, values, source)
}

func TestRangesStopAtTheLimit(t *testing.T) {
	got := Ranges([]string{"ab", "bc"}, "abc ab ab", 2)
	if want := []text.Range{{Start: 0, End: 3}, {Start: 4, End: 6}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSqueezingWhileSearchingEqualsSqueezingFirst(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	squeezer := NewSqueezer("*", " \n")
	some := func(most int) string {
		s := make([]byte, r.IntN(most))
		for i := range s {
			s[i] = "ab** \n"[r.IntN(6)]
		}
		return string(s)
	}
	squeeze := func(s string) string {
		bytes := []byte(s)
		return string(bytes[:squeezer.Squeeze(bytes)])
	}
	if got := squeeze("*a\n* *b**a "); got != "a ba " {
		t.Fatalf("got %q", got)
	}
	for range 5000 {
		values := []string{squeeze(some(12) + "a"), squeeze("b" + some(12)), squeeze(" " + some(6))}
		s := some(80)
		var found Found
		squeezer.Compile(values).Find(s, false, &found)
		for i, value := range values {
			if found.Has(i) != strings.Contains(squeeze(s), value) {
				t.Fatalf("%q in %q: got %v", value, s, found.Has(i))
			}
		}
	}
}
