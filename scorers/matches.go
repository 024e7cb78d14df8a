package scorers

import (
	"strings"

	"github.com/assay/assay/internal/core/reading"
)

// Matches passes when Python's re.search would find the pattern in the output.
// Where a case lists several, it must find each.
type Matches struct {
	Pattern     string `key:"pattern" doc:"a regular expression, in Python's dialect"`
	Expectation string `key:"expectation" doc:"the field of each case that holds the pattern, or a list that must all match"`
}

func (s Matches) compile(b *builder) grader {
	b.seesThinking = true
	patterns := b.patterns(s.Pattern, s.Expectation, reading.Written)
	negate := b.negate
	return func(in subject, v *Verdict) {
		compiled, err := patterns.of(in.workspace)
		found := true
		missing := ""
		spans := 0
		if negate {
			spans = v.room()
		}
		for i := 0; found && err == nil && i < len(compiled); i++ {
			missing = "pattern not found"
			matches := compiled[i].Find(&in.node.Forms, in.set.index, spans)
			v.blame(in.node, matches.Ranges...)
			// A model names many answers as it thinks, so a match there alone earns no pass.
			if matches.Found && !negate && in.opensWithThinking() && !s.namesThinking(patterns, in, i) {
				matches = compiled[i].Find(&in.afterThinking.Forms, in.set.index, 0)
				missing = "pattern found only in the thinking"
			}
			found = matches.Found
			if !found {
				err = matches.Err
			}
		}
		switch {
		case err != nil:
			v.undecided(err.Error())
		case found:
			v.pass("pattern found")
		default:
			v.fail(missing)
		}
	}
}

// opensWithThinking reports whether the text being graded opens with thinking.
func (in subject) opensWithThinking() bool { return in.answer.Start > 0 && in.node == &in.output }

// namesThinking reports whether one of the patterns has the thinking's tag, and so is about the output's form.
func (s Matches) namesThinking(ps *patterns, in subject, i int) bool {
	source := s.Pattern
	if source == "" {
		sources, _ := ps.source.of(in.workspace) // they have been read once, to be compiled
		source = sources[i]
	}
	return strings.Contains(source, "<think") || strings.Contains(source, "think>")
}
