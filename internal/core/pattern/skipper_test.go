package pattern

import (
	"math"
	"slices"
	"testing"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/testing/pieces"
)

// The backtracker alone, tried from every offset, says what the DFA's short cuts must not change.
func FuzzSkippingAndReadingBackwardChangeNoMatch(f *testing.F) {
	sources := []string{
		`[a-z.]+@[a-z]+\.\w{2,}`, `[\wÀ-ӿ]+(?:@|%40)\w`, `(?i)\b(sorry|as an ai)\b`, `(?a)(?:%20)?(\d{3}[ -]\d\d)\b`, `\d\d`, `@`, `@?`, `é|密\n`,
		`(\w)\1@`, `(?<=a)@(?!b)`, `(?m)^12$`, `[^a]@`, "\ufffd@", `.\b@.?`, `(?s)a.*@12`,
		`\d{3}\b`, `\d{2,4}-|\d-\d+@`, `\w{3}$`, `\B\d\d `, `(?m)\w\w\n^`, `[\d@]+?%4|3.?%`,
		`(\d+)\D*$`, `(\d+)\s*\Z`, `\b\w+\.$`, `\n$`, `$`, `a*\Z`, `(?:12|é)+?\n?$`,
	}
	var patterns []*Pattern
	for _, source := range sources {
		p, err := Compile(source)
		if err != nil {
			f.Fatal(err)
		}
		patterns = append(patterns, p)
	}
	texts := []string{"some plain words ", "a", "b.", "@", "%40", "%20", "12", "3", "1234567890123456789", "٣", " ", "-", "\n", "é", "密", "ſorry", "SORRY", "as an aı", "\xe5\xaf", "\x80"}
	pieces.Fuzz(f, texts, 30, func(t *testing.T, s string) {
		for i, p := range patterns {
			var got, want []Match
			keep := func(matches *[]Match) func(Match) bool {
				return func(m Match) bool {
					*matches = append(*matches, m)
					return true
				}
			}
			d := p.dfa()
			if d.planSkipper != nil {
				d.countWalked(planAfterBytes)
			}
			d.misses = narrowAfterMisses
			p.dfas.Put(d)
			matched, matchErr := p.Match(s)
			eachErr := p.Each(s, keep(&got))
			wantErr := new(backtracker).each(p, s, text.Range{End: len(s) + 1}, math.MaxInt64, keep(&want))
			if matchErr != nil || eachErr != nil || wantErr != nil || !slices.Equal(got, want) || matched != (want != nil) {
				t.Fatalf("%s in %+q: got %v and %v, want %v", sources[i], s, matched, got, want)
			}
		}
	})
}

func TestAnAddressIsSoughtByItsAtSign(t *testing.T) {
	skipper := newSkipper(mustCompile(t, `[a-z.]+@[a-z]+`).root)
	if !skipper.inHead['a'] || skipper.inHead['@'] || skipper.sieve.Buckets("@abc") == 0 || skipper.sieve.Buckets("ab@c") != 0 {
		t.Errorf("got the sieve %v", skipper.sieve)
	}
}
