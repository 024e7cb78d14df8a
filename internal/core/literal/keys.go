package literal

import (
	"sync"

	"github.com/assay/assay/internal/core/vector"
)

// Keys are squeezed values, to look for in what texts are once squeezed. They are safe for concurrent use.
type Keys struct {
	// automaton takes the same time for any values and any text, and passes over what squeezing would drop.
	automaton *automaton
	// sifter is several times as fast on most. It is nil where the values do not suit it.
	sifter func() *sifter
}

// Compile prepares non-empty values that have been squeezed.
func (q *Squeezer) Compile(values []string) *Keys {
	keys := &Keys{automaton: build(values, q)}
	if vector.Enabled() {
		keys.sifter = sync.OnceValue(func() *sifter { return newSifter(values) })
	}
	return keys
}

// Sifts reports whether it pays to squeeze a text of some size before [Keys.Find].
func (k *Keys) Sifts(textBytes int) bool {
	return vector.Enabled() && textBytes >= 2*vector.Block && k.sifter() != nil
}

// Find sets found to the keys that s holds once it is squeezed.
func (k *Keys) Find(s string, isSqueezed bool, found *Found) {
	found.Reset(len(k.automaton.same))
	if isSqueezed && k.Sifts(len(s)) {
		if k.sifter().find(s, *found) {
			return
		}
		// The automaton takes a value that it has found to mean that it has found that value's suffixes.
		clear(*found)
	}
	k.automaton.find(s, *found)
}
