// Package pieces makes texts for tests that compare quick code with plain code.
package pieces

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Text joins up to most pieces. It favours a few of them, so that some texts are long runs of one kind.
func Text(r *rand.Rand, pieces []string, most int) string {
	favourites := []string{pieces[0], pieces[r.IntN(len(pieces))], pieces[r.IntN(len(pieces))]}
	rarity := 1 << r.IntN(6)
	var s strings.Builder
	for range r.IntN(most + 1) {
		from := favourites
		if r.IntN(rarity) == 0 {
			from = pieces
		}
		s.WriteString(from[r.IntN(len(from))])
	}
	return s.String()
}

// Fuzz checks some thousands of seeded texts, and under go test -fuzz, whatever the fuzzer makes of a few.
func Fuzz(f *testing.F, pieces []string, most int, check func(t *testing.T, s string)) {
	f.Helper()
	const seeds, textsPerSeed = 8, 500
	var first [seeds]string
	for seed := range uint64(seeds) {
		first[seed] = Text(rand.New(rand.NewPCG(seed, 0)), pieces, most)
		f.Add(seed, first[seed])
	}
	f.Fuzz(func(t *testing.T, seed uint64, s string) {
		check(t, s)
		texts := 1
		// The fuzzer mostly changes s alone, and must not check the same texts again each time.
		if seed < seeds && s == first[seed] {
			texts = textsPerSeed
		}
		r := rand.New(rand.NewPCG(seed, 1))
		for range texts {
			check(t, Text(r, pieces, most))
		}
	})
}
