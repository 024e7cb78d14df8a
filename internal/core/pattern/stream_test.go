package pattern

import (
	"math"
	"testing"

	"github.com/assay/assay/internal/testing/pieces"
)

// Remembered moves are made for any character of a class, so they are held against moves worked out for each character.
func FuzzARememberedMoveIsTheOneWorkedOut(f *testing.F) {
	var patterns []*Pattern
	for _, source := range []string{
		`[\w.]+@\w+\.[a-z]{2,}`, `(?i)\b(sorry|as an ai)\b`, `^ab|b$`, `(?m)^"?a.*1$`, `\d(?:[ -]?\d){3,6}\B`, `(?a)é?\ba(?!b1)`, `(a|b)\1(?<=b)`, `a*`, `a[ab ]{12}1`,
	} {
		p, err := Compile(source)
		if err != nil {
			f.Fatal(err)
		}
		patterns = append(patterns, p)
	}
	union := Union(patterns)
	pieces.Fuzz(f, []string{"a", "b", " ", "1", "-", "@", ".", "\"", "\n", "é", "ſ", "語", "\xff", "Sorry", "as an ai"}, 30, func(t *testing.T, s string) {
		for _, inJSON := range []bool{false, true} {
			var plain, quick []*Stream
			for _, p := range patterns {
				plain, quick = append(plain, p.Stream(inJSON)), append(quick, p.Stream(inJSON))
			}
			all := union.Stream(inJSON)
			for at, r := range s {
				if r == '@' && len(s)%16 == 0 {
					all.machine.forget()
				}
				earliestMatch, earliestUndecided := math.MaxInt, math.MaxInt
				for i, slow := range plain {
					want := slow.take(slow.machine.workOut(slow.state, r), at)
					if got := quick[i].Step(r, at); got != want || quick[i].Undecided() != slow.Undecided() {
						t.Fatalf("pattern %d at %d of %q: matched from %d, not %d; undecided from %d, not %d", i, at, s, got, want, quick[i].Undecided(), slow.Undecided())
					}
					earliestMatch, earliestUndecided = min(earliestMatch, want), min(earliestUndecided, slow.Undecided())
				}
				// In JSON an anchor holds before a quote, and there another pattern's first byte can start a thread of this one.
				if got := all.Step(r, at); got > earliestMatch || all.Undecided() > earliestUndecided || !inJSON && (got != earliestMatch || all.Undecided() != earliestUndecided) {
					t.Fatalf("the union at %d of %q: matched from %d, not %d; undecided from %d, not %d", at, s, got, earliestMatch, all.Undecided(), earliestUndecided)
				}
			}
		}
	})
}
