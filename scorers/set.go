package scorers

import (
	"slices"
	"sync"

	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/traffic"
)

// A Set is a compiled list of checks that share their passes over each reply. It
// is immutable and safe for concurrent use. Most programs use it through package engine.
type Set struct {
	compiled *compiledSet
	// request and response are the places of the set's checks at each stage.
	request, response []int
}

// A compiledSet is what a [Set] shares with those that are selected from it.
type compiledSet struct {
	checks []*check
	needs  Needs
	// index holds the key of every fixed string that any check looks for.
	index      *search.Index
	workspaces sync.Pool

	gateway, gradeCutOff, keepThinking bool
}

// A CheckInfo is what a gate, a runner or the gateway needs to know about a compiled check.
type CheckInfo struct {
	Name string
	// Forbidding is set for a check that looks for what must not be said.
	Forbidding bool
	// Judge is set for a check that asks a model, which Model names. With Embeds, it asks for embeddings.
	Judge  bool
	Embeds bool
	Model  string
	// Command is the program that the check asks. It must not be changed.
	Command []string
	// Custom is set for a user's own scorer, which may read any part of a case.
	Custom bool
	// Tools is set for a check of the tool calls alone.
	Tools bool
	// Literal is set for a check whose only pass over the text is the one that all such checks share.
	Literal bool
	// Streams is set for a check that can decide on each piece of a reply as it arrives.
	Streams bool
	// Measures is set for a check that gives a score and decides nothing.
	Measures bool
	// Metrics names the figures that a summary has for a check that gives a score.
	Metrics []string
	// Classifies is set where it also has figures for each label. Labels lists them, if the suite does.
	Classifies bool
	Labels     []string
	Stage      string
	Action     string
	Sample     float64
	// Roles are those whose messages the check reads at the request stage. It must not be changed.
	Roles []string
	// CallFields are the fields of a live call that its conditions read. It must not be changed.
	CallFields []string
	// Searches counts the patterns and lists of values that a [Guard] follows for the check.
	Searches int
	// Place is the index of the check's verdict.
	Place int
	// Index is the position of the check in the list that was compiled.
	Index int
	// Cases is set for cases' own checks that share a name, of which Index is the first. It has
	// the position of each, by its case's ID, and must not be changed.
	Cases map[string]int
}

// Needs lists the parts of a case that are read only where some check uses them.
type Needs struct {
	// Expectations are keys of [Case.Expectations].
	Expectations []string
	// Fields are those of them that a [When] or a [Check.From] names, which a row may also have in its metadata, or at a path.
	Fields []string

	Input, Contexts, Usage, LatencyMS, Cost bool
}

func (n *Needs) add(more Needs) {
	n.Input = n.Input || more.Input
	n.Contexts = n.Contexts || more.Contexts
	n.Usage = n.Usage || more.Usage
	n.LatencyMS = n.LatencyMS || more.LatencyMS
	n.Cost = n.Cost || more.Cost
}

func newSet(compiled *compiledSet) *Set {
	s := &Set{compiled: compiled}
	for i, c := range compiled.checks {
		c.Place = i
		if c.Stage != traffic.Response {
			s.request = append(s.request, i)
		}
		if c.Stage != traffic.Request {
			s.response = append(s.response, i)
		}
	}
	return s
}

// Checks describes the set's checks, in the order of their verdicts.
func (s *Set) Checks() []CheckInfo {
	places := slices.Concat(s.request, s.response)
	slices.Sort(places)
	places = slices.Compact(places)
	checks := make([]CheckInfo, len(places))
	for i, place := range places {
		checks[i] = s.compiled.checks[place].CheckInfo
	}
	return checks
}

// Needs returns what any of the compiled checks needs of a case.
func (s *Set) Needs() Needs {
	needs := s.compiled.needs
	needs.Expectations = slices.Clone(needs.Expectations)
	needs.Fields = slices.Clone(needs.Fields)
	return needs
}

// Select returns the checks of a stage, "request", "response" or "both", that pick accepts; with nil, all of them.
// It is for a caller that applies checks at different moments, as the gateway does. Their verdicts keep their places.
func (s *Set) Select(stage string, pick func(CheckInfo) bool) *Set {
	isLeftOut := func(place int) bool { return pick != nil && !pick(s.compiled.checks[place].CheckInfo) }
	selected := &Set{compiled: s.compiled}
	if stage == traffic.Request || stage == traffic.Both {
		selected.request = slices.DeleteFunc(slices.Clone(s.request), isLeftOut)
	}
	if stage == traffic.Response || stage == traffic.Both {
		selected.response = slices.DeleteFunc(slices.Clone(s.response), isLeftOut)
	}
	return selected
}
