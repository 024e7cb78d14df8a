package scorers

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/assay/assay/internal/literal"
	"github.com/assay/assay/internal/problem"
	"github.com/assay/assay/internal/text"
)

// A Scorer is a kind of test with its settings: one of this package's structs.
type Scorer interface {
	compile(b *builder) grader
}

// A grader sets a verdict's status and rationale, and adds its spans.
type grader func(in subject, v *Verdict)

// A Check is a scorer as a suite uses it.
type Check struct {
	Scorer  Scorer
	Name    string   `key:"name" doc:"what results call the check; default: its type"`
	Negate  bool     `key:"negate" doc:"swap pass and fail; an error stays an error"`
	Extract *Extract `key:"extract" doc:"grade part of the output: {pattern: RE}, {path: JSON_PATH} or {code_block: true}"`
	Only    string   `key:"only" doc:"run or gateway: use the check there alone"`
}

// Options holds what the caller supplies to [Compile].
type Options struct {
	// ReadFile returns a file that a check names. If it is nil, naming one is a mistake.
	ReadFile func(path string) ([]byte, error)
}

// A Set is a compiled list of checks that share their passes over each reply. It
// is immutable and safe for concurrent use. Most programs use it through package engine.
type Set struct {
	checks       []*check
	expectations []string
	// indexes hold every fixed string that any check looks for, by letterCase.
	indexes    [2]*literal.Set
	workspaces sync.Pool
}

type check struct {
	Outline
	negate  bool
	scope   scope
	extract extractor
	grade   grader
	judge   *judge
}

// An Outline is what a gate or a runner needs to know about a compiled check.
type Outline struct {
	Name string
	// Forbidding is set for a check that looks for what must not be said.
	Forbidding bool
	// Judge is set for a check that asks a judge, and Model if it names its own.
	Judge bool
	Model string
	// Custom is set for a user's own scorer, which may read any part of a case.
	Custom bool
	// Index is the check's place in the list that was compiled.
	Index int
}

// A builder is what a scorer sees while it compiles.
type builder struct {
	Options
	*check
	path         string
	defaultName  string
	problems     problem.List
	literals     [2][]string
	expectations []string
}

func (b *builder) report(key, code, message, hint string) {
	b.problems.Add(strings.TrimSuffix(problem.Join(b.path, key), "."), code, message, hint)
}

// Compile prepares checks for scoring. Its error lists every mistake, and comes
// with a Set that is good only for its Outline and Expectations.
func Compile(checks []Check, options Options) (*Set, error) {
	s, b := &Set{}, &builder{Options: options}
	var names []string
	for i, c := range checks {
		b.path = problem.Join("checks", i)
		literals, expectations := b.literals, b.expectations
		if b.compile(c); c.Only == "gateway" {
			b.literals, b.expectations = literals, expectations
		} else {
			b.Index, s.checks = i, append(s.checks, b.check)
		}
		names = append(names, b.Name)
	}
	b.checkNames(names)
	if len(s.checks) == 0 {
		b.problems.Add("checks", problem.Missing, "the suite has no checks to run", "add one, such as checks: [{type: exact_match}]; `assay checks` lists them")
	}
	for i, literals := range b.literals {
		s.indexes[i] = literal.Compile(literals)
	}
	s.expectations = b.expectations
	s.workspaces.New = func() any { return &workspace{set: s} }
	return s, b.problems.Err()
}

func (b *builder) compile(c Check) {
	b.check = &check{Outline: Outline{Name: c.Name}, negate: c.Negate}
	if places := []string{"run", "gateway"}; c.Only != "" && !slices.Contains(places, c.Only) {
		b.report("only", problem.BadValue, fmt.Sprintf("unknown place %q", c.Only), problem.Suggest(c.Only, places))
	}
	settings := reflect.Indirect(reflect.ValueOf(c.Scorer))
	if !settings.IsValid() {
		b.report("", problem.Missing, "the check has no scorer", "")
		return
	}
	b.defaultName = defaultName(settings.Type())
	if c.Extract != nil {
		b.extract = c.Extract.compile(b)
	}
	b.grade = c.Scorer.compile(b)
	b.Name = cmp.Or(b.Name, b.defaultName)
}

func (b *builder) checkNames(names []string) {
	taken := map[string]bool{}
	for i, name := range names {
		b.path = problem.Join("checks", i)
		switch {
		case name == "":
		case text.Strip(name) == "" || strings.ContainsFunc(name, unicode.IsControl):
			b.report("name", problem.BadName, "the name is blank or has a control character", "")
		case taken[name]:
			b.report("name", problem.BadName, fmt.Sprintf("two checks are named %q", name), "give each its own name")
		case slices.Contains(b.expectations, expectationKey(name)):
			b.report("name", problem.BadName, fmt.Sprintf("%q names both a check and an expectation that the suite reads", name),
				"rename the check, so that its verdict cannot be mistaken for the expectation")
		}
		taken[name] = true
	}
}

// Outline describes the checks, in the order of their verdicts.
func (s *Set) Outline() []Outline {
	outline := make([]Outline, len(s.checks))
	for i, c := range s.checks {
		outline[i] = c.Outline
	}
	return outline
}

// Expectations lists the keys of [Case.Expectations] that the checks read.
func (s *Set) Expectations() []string { return slices.Clone(s.expectations) }

// Score returns a verdict for each check, reusing the memory of the given ones.
// The answers are to the case's [Set.Questions]; a check without its answer is an error.
func (s *Set) Score(c *Case, answers Answers, reuse []Verdict) []Verdict {
	w := s.workspace(c, answers)
	defer s.release(w)
	verdicts := slices.Grow(reuse[:0], len(s.checks))[:len(s.checks)]
	for i, check := range s.checks {
		v := &verdicts[i]
		*v = Verdict{Check: check.Name, Spans: v.Spans[:0]}
		if check.score(w, v); v.Status != Fail {
			v.Spans = v.Spans[:0]
		} else if len(v.Spans) > 1 {
			v.tidySpans()
		}
	}
	return verdicts
}

func (c *check) subject(w *workspace) (subject, error) {
	if c.extract.find == nil {
		return subject{w, c, &w.output}, nil
	}
	return subject{w, c, &w.piece}, w.extract(c)
}

func (c *check) score(w *workspace, v *Verdict) {
	in, err := c.subject(w)
	if err != nil {
		v.undecided("extract: " + err.Error())
		return
	}
	// Grade even when there is nothing to grade: a missing expectation outranks a failure.
	switch c.grade(in, v); {
	case v.Status == Error:
	case in.isMissing():
		v.fail(c.extract.nothing)
		v.Spans = v.Spans[:0]
	case c.negate && v.Status == Pass:
		v.Status = Fail
	case c.negate:
		v.Status = Pass
	}
}
