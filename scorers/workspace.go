package scorers

import (
	"slices"

	"github.com/assay/assay/internal/core/overlap"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/texttree"
	"github.com/assay/assay/internal/core/toolcall"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/core/transcript"
)

// A workspace is the memory that scoring one case needs, kept for the next case.
type workspace struct {
	set        *compiledSet
	current    *Case
	stage      string
	answers    Answers
	output     texttree.Node
	others     []otherPart
	alwaysRead scope // added to each check's scope, for a text that is not a reply
	size       int   // bytes in all the parts

	request requestSpace

	answer        transcript.Answer
	afterThinking texttree.Node // set where the answer does not start the output

	extracted texttree.Node // what extract found
	pieces    []texttree.Piece
	block     texttree.Node
	levels    texttree.Levels

	values      []string
	calls       []toolcall.Call
	foldedValue []byte
	caseValues  search.Values
	finder      search.Finder
	meter       *overlap.Meter
	patterns    map[string]compiledPattern
	caseChecks  map[caseCheckKey]caseCheck
}

type otherPart struct {
	texttree.Node
	scope scope
}

// A subject is what one check grades.
type subject struct {
	*workspace
	check *check
	// node is the output, or what was extracted from it.
	node *texttree.Node
}

// isMissing reports whether there is nothing to grade: extract found nothing, or the answer was cut off.
func (in subject) isMissing() bool {
	return in.check.extract.find != nil && len(in.pieces) == 0 || in.isCutOff()
}

func (s *compiledSet) workspace(c *Case, answers Answers) *workspace {
	w := s.workspaces.Get().(*workspace)
	w.current = c
	w.answers = answers
	w.size = len(c.Output)
	w.alwaysRead = 0
	w.stage = traffic.Response
	w.answer = transcript.Answer{}
	w.output.SetRoot("", c.Output)
	c.otherParts(w.addPart)
	return w
}

func (w *workspace) addPart(within scope, name, s string) {
	if s == "" {
		return
	}
	w.others = slices.Grow(w.others, 1)[:len(w.others)+1]
	w.size += len(s)
	other := &w.others[len(w.others)-1]
	other.SetRoot(name, s)
	other.scope = within
}

// release also lets go of buffers that only a rare, huge reply needs.
func (s *compiledSet) release(w *workspace) {
	w.releaseMessage()
	w.request.messages = nil
	if w.size > 1<<20 {
		*w = workspace{set: s, patterns: w.patterns}
	}
	w.current = nil
	w.answers = nil
	w.others = w.others[:0]
	s.workspaces.Put(w)
}
