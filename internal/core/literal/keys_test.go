package literal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/vector"
	"github.com/assay/assay/internal/testing/pieces"
)

var (
	keySqueezer = NewSqueezer("*_", " \n\x1c")
	keyPieces   = []string{"some text", "q", "zx", "jk", "@", "\x00", "пар", "密", "*", "_", " ", "\n", "\x1c", "\xaa", "\xa0", "********"}
)

func squeezed(s string) string {
	bytes := []byte(s)
	return string(bytes[:keySqueezer.Squeeze(bytes)])
}

func FuzzSqueezingIsAlikeWithAndWithoutKernels(f *testing.F) {
	pieces.Fuzz(f, keyPieces, 150, func(t *testing.T, s string) {
		var want string
		vector.Portably(func() { want = squeezed(s) })
		if got := squeezed(s); got != want {
			t.Fatalf("%+q: got %+q, want %+q", s, got, want)
		}
	})
}

func FuzzKeysAreFoundAsByTheLibrary(f *testing.F) {
	r := rand.New(rand.NewPCG(4, 4))
	var lists [][]string
	var compiled []*Keys
	for _, size := range []int{1, 3, 10, 30, 70} {
		var values []string
		for len(values) < size {
			if value := squeezed(pieces.Text(r, keyPieces[1:], 4)); value != "" {
				values = append(values, value)
			}
		}
		keys := keySqueezer.Compile(values)
		if vector.Enabled() && keys.sifter() == nil {
			f.Fatalf("%+q would not try the sifter", values)
		}
		lists, compiled = append(lists, values), append(compiled, keys)
	}
	pieces.Fuzz(f, keyPieces, 150, func(t *testing.T, s string) {
		want := squeezed(s)
		for list, values := range lists {
			var found Found
			compiled[list].Find(want, true, &found)
			for i, value := range values {
				if found.Has(i) != strings.Contains(want, value) || Index(want, value) != strings.Index(want, value) {
					t.Fatalf("%+q in %+q: found %v, at %d", value, s, found.Has(i), Index(want, value))
				}
			}
		}
	})
}

func TestATextOfNearMissesIsLeftToTheAutomaton(t *testing.T) {
	values := []string{"zqzqzq!", "zqzqzq?", "q!"}
	s := "q! " + strings.Repeat("zq", 5000) + "?"
	keys := keySqueezer.Compile(values)
	if vector.Enabled() && keys.sifter().find(s, make(Found, 1)) {
		t.Error("the sifter went on to the end")
	}
	var found Found
	keys.Find(s, true, &found)
	if found.Has(0) || !found.Has(1) || !found.Has(2) {
		t.Errorf("found %b", found)
	}
	if got, want := Index(s, values[1]), len(s)-len(values[1]); got != want {
		t.Errorf("found at %d, want %d", got, want)
	}
}
