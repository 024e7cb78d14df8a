package scorers

import (
	"slices"

	"github.com/assay/assay/internal/literal"
)

// A workspace is the memory that scoring one case needs, kept for the next case.
type workspace struct {
	set      *Set
	expected map[string]any
	output   part
	others   []otherPart
	size     int // of all the parts

	piece  part // what extract found
	pieces []piece
	nested [maxEncodings]part

	values       []string
	foldedValues []string
	buffer       []byte
	found, seen  literal.Found
	patterns     map[string]compiledPattern
}

type otherPart struct {
	part
	scope scope
}

// A subject is what one check grades.
type subject struct {
	*workspace
	check *check
	// part is the output, or what was extracted from it.
	part *part
}

func (w *workspace) begin(c *Case) {
	w.expected, w.size = c.Expectations, len(c.Output)
	w.output.setRoot("", c.Output)
	c.otherParts(w.addPart)
}

func (w *workspace) addPart(within scope, name, s string) {
	if s == "" {
		return
	}
	w.others, w.size = slices.Grow(w.others, 1)[:len(w.others)+1], w.size+len(s)
	other := &w.others[len(w.others)-1]
	other.setRoot(name, s)
	other.scope = within
}

// end lets go of buffers that only a rare, huge reply needs.
func (w *workspace) end() {
	if w.size > 1<<20 {
		*w = workspace{set: w.set, patterns: w.patterns}
	}
	w.expected, w.others = nil, w.others[:0]
}
