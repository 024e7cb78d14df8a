package search

import (
	"math"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
	fuzzing "github.com/assay/assay/internal/testing/pieces"
)

func FuzzAGroupScansAsItsPatternsDoAlone(f *testing.F) {
	var patterns []*Pattern
	for i, source := range []string{`[a-z]+@[a-z]+\.[a-z]{2}`, `\b\d{3}\b`, `^key$`, `\Bé+x`, `\d+-\d+`, `<[^>]*>`} {
		compiled, err := pattern.Compile(source)
		if err != nil {
			f.Fatal(err)
		}
		p := &Pattern{Compiled: compiled}
		if i%2 == 0 {
			p.Accept = func(_ string, m pattern.Match) (text.Range, bool) { return m.Whole, m.Whole.Size()%2 == 1 }
		}
		patterns = append(patterns, p)
	}
	union := Union(patterns, reading.Written)
	texts := []string{"key", `"`, " ", "a", "@", "b.co", "123", "4", "-", "é", "x", "<", ">", "\n", "some plain words ", strings.Repeat("z", maxBehind)}
	fuzzing.Fuzz(f, texts, 40, func(t *testing.T, s string) {
		group := newScannerGroup(union, patterns)
		var alone []patternScanner
		for _, p := range patterns {
			alone = append(alone, patternScanner{Pattern: p, stream: p.Compiled.Stream(true)})
		}
		var seen recent
		for at, r := range s {
			c := reading.Char{Rune: r, Range: text.Range{Start: at, End: at + 1}}
			seen.add(r)
			suspected, undecided := math.MaxInt, math.MaxInt
			for i := range alone {
				k := &alone[i]
				suspected = min(suspected, k.step(c, &seen))
				undecided = min(undecided, k.stream.Undecided())
				if k.doubting {
					undecided = min(undecided, k.doubt.Start)
				}
			}
			if r == 'a' {
				group = group.clone()
			}
			got := [2]int{group.step(c, &seen), group.undecided(reading.Waiting{Start: math.MaxInt})}
			if want := [2]int{suspected, undecided}; got != want {
				t.Fatalf("at %d of %q: got %v, want %v", at, s, got, want)
			}
		}
	})
}
