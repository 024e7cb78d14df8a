package literal

import (
	"slices"

	"github.com/assay/assay/internal/core/text"
)

// A Locator says which of some distinct, non-empty values stands where in a text.
type Locator struct {
	values    []string
	automaton *automaton
}

// fewValues are sooner ruled out by a search for each than by the automaton.
const fewValues = 16

// NewLocator prepares values for searching many texts.
func NewLocator(values []string) Locator { return Locator{values, build(values, keepsAll)} }

// Offer calls take with the index of each value that ends at each offset of s, the longest
// first. It goes on to the next offset once take returns true.
func (l Locator) Offer(s string, take func(value int, at text.Range) bool) {
	occurs := func(value string) bool { return Index(s, value) >= 0 }
	if len(l.values) <= fewValues && !slices.ContainsFunc(l.values, occurs) {
		return
	}
	a := l.automaton
	var state uint32
	for i := range len(s) {
		state = a.step(state, s[i])
		if state < slow {
			continue
		}
		for n := a.nodes[state-slow].output; n != none; n = a.nodes[a.nodes[n].fail].output {
			at := text.Range{Start: i + 1 - int(a.nodes[n].depth), End: i + 1}
			if take(int(a.nodes[n].value), at) {
				break
			}
		}
	}
}
