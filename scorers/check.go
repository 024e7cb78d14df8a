package scorers

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/search"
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
	Extract *Extract `key:"extract" doc:"grade part of the output: {pattern: RE}, {path: JSON_PATH}, {code_block: true} or {json: true}; the last two may have a path"`
	When    []When   `key:"when" single:"true" doc:"apply it only to some cases: {field: NAME}, {field: NAME, in: [A, B]}, or a list that must all hold"`
	Only    string   `key:"only" words:"run gateway" doc:"run or gateway: use the check there alone"`

	// From names the field of each case that gives one of the scorer's numbers, or its schema, as in
	// {"max_words": "limit", "pass_if.min": "floor"}. A suite file writes max_words: {from: limit}.
	From map[string]string
	// Case makes the check the own one of the case with that ID. Those of different cases may share a name.
	Case string

	// The rest is for live traffic. Grading a file honours Stage and Roles too.
	Stage  string   `key:"stage" words:"request response both" doc:"request, response (the default) or both"`
	Roles  []string `key:"roles" words:"user tool system developer assistant" doc:"whose messages the request stage reads, besides user and tool: system, assistant"`
	Action string   `key:"action" words:"block redact mask observe" doc:"what the gateway does on a failure: block (the default), redact, mask or observe"`
	Sample *float64 `key:"sample" doc:"the share of calls to observe, above 0 and up to 1"`
}

// Options holds what the caller supplies to [Compile].
type Options struct {
	// ReadFile returns a file that a check names. If it is nil, naming one is a mistake.
	ReadFile func(path string) ([]byte, error)
	// LoadPlugin prepares a plug-in's module. If it is nil, every verdict of a plug-in is an error.
	LoadPlugin func(module []byte) (PluginFunc, error)
	// RunsCommands says that the caller answers the questions for commands. Otherwise every verdict of one is an error.
	RunsCommands bool
	// DefaultModel is the judge for checks that name none, and DefaultEmbeddingModel the same for similarity.
	DefaultModel, DefaultEmbeddingModel string
	// Gateway compiles for live traffic, rather than for grading cases.
	Gateway bool
	// GradeCutOff grades a reply that was cut off as if it were whole.
	GradeCutOff bool
	// KeepThinking leaves thinking that opens a reply in its answer.
	KeepThinking bool
}

type check struct {
	CheckInfo
	negate  bool
	scope   scope
	extract extractor
	grade   grader
	ask     asker // nil for a check that needs nothing from outside
	// resolve is set where the program itself has what answers the question.
	resolve resolver
	plugin  PluginFunc
	needs   Needs
	// seesThinking is set for a check of the output's form, which thinking is part of.
	seesThinking bool
	// readsNoText is set for a check of what the reply took.
	readsNoText bool
	// target is what a forbidding check looks for, where that is the same for every case.
	target search.Target

	// The rest makes the check differ from case to case.
	conditions []condition
	// guardsCalls is set where a gateway would run the check. It chooses the calls by callConditions.
	guardsCalls    bool
	callConditions []condition
	from           *caseScorer
	// byCase is set, and only the CheckInfo beside it, for the place of some cases' own checks.
	byCase map[string]*check
}

// A builder is what a scorer sees while it compiles.
type builder struct {
	Options
	*check
	path         string
	defaultName  string
	perCase      bool   // the check reads an expectation
	notLive      string // why the gateway cannot run the check, if there is another reason
	problems     problem.List
	keys         search.Keys
	expectations []string
	fields       []string // that conditions and settings read
}

func (b *builder) report(key, code, message, hint string) {
	b.problems.Add(strings.TrimSuffix(problem.Join(b.path, key), "."), code, message, hint)
}

// oneOf reports a setting that is none of the allowed words, among which "" makes it optional.
func (b *builder) oneOf(key, word string, allowed ...string) {
	if !slices.Contains(allowed, word) {
		words := slices.DeleteFunc(slices.Clone(allowed), func(word string) bool { return word == "" })
		b.report(key, problem.BadValue, fmt.Sprintf("unknown value %q", word), problem.Suggest(word, words))
	}
}

// Compile prepares checks for scoring. Its error lists every mistake, and comes
// with a Set that is good only for its Checks and Needs.
func Compile(checks []Check, options Options) (*Set, error) {
	s := &compiledSet{gateway: options.Gateway, gradeCutOff: options.GradeCutOff, keepThinking: options.KeepThinking}
	b := &builder{Options: options}
	var compiled []compiledCheck
	for i, c := range checks {
		b.path = problem.Join("checks", i)
		// A check that is not used is compiled for its mistakes, and what it reads is then forgotten.
		keys, expectations, fields := b.keys, b.expectations, b.fields
		used := c.isUsed(options.Gateway)
		b.compile(c)
		b.compileWhen(c)
		b.compileLive(c, used)
		b.checkMeasuring(used)
		b.Index = i
		if used {
			s.needs.add(b.needs)
		} else {
			b.keys, b.expectations, b.fields = keys, expectations, fields
		}
		compiled = append(compiled, compiledCheck{c, b.check, used})
	}
	s.checks = b.place(compiled)
	if len(s.checks) == 0 {
		b.problems.Add("checks", problem.Missing, "the suite has no checks to run", "add one, such as checks: [{type: exact_match}]; `assay checks` lists them")
	}
	s.index = b.keys.Index()
	s.needs.Fields = b.fields
	s.needs.Expectations = b.expectations
	for _, field := range b.fields {
		if !slices.Contains(s.needs.Expectations, field) {
			s.needs.Expectations = append(s.needs.Expectations, field)
		}
	}
	s.workspaces.New = func() any { return &workspace{set: s} }
	return newSet(s), b.problems.Err()
}

func (c *Check) isUsed(inGateway bool) bool {
	if inGateway {
		return c.Only != "run" && c.Case == ""
	}
	return c.Only != "gateway"
}

func (b *builder) compile(c Check) {
	b.check = &check{CheckInfo: CheckInfo{Name: c.Name}, negate: c.Negate}
	b.perCase = false
	b.notLive = ""
	b.oneOf("only", c.Only, "", "run", "gateway")
	settings := reflect.Indirect(reflect.ValueOf(c.Scorer))
	if !settings.IsValid() {
		b.report("", problem.Missing, "the check has no scorer", "")
		return
	}
	b.defaultName = defaultName(settings.Type())
	if c.Extract != nil {
		b.extract = c.Extract.compile(b)
	}
	if len(c.From) > 0 {
		b.grade = b.compileFrom(c)
	} else {
		b.grade = c.Scorer.compile(b)
	}
	b.Name = cmp.Or(b.Name, b.defaultName)
}
