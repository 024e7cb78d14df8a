// Package pattern matches regular expressions with Python's meaning, in bounded work.
//
// A lazy DFA decides whether a regular pattern matches, in linear time. For any
// other pattern it runs a regular superset, and a backtracker with a step budget
// confirms. The backtracker also finds where matches lie; it remembers where it
// has failed, so for a regular pattern that is linear too.
package pattern

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

// The budget of a pattern that is not regular.
const (
	baseSteps    = 5_000_000
	stepsPerByte = 32
)

// Limits on a pattern itself.
const (
	maxNesting      = 200
	maxInstructions = 250_000
)

// Errors that mean a search could not decide.
var (
	ErrSteps  = errors.New("the pattern ran out of steps on this text; simplify its look-around, back-references or nested repeats")
	ErrMemory = errors.New("the pattern ran out of memory on this text; simplify its repeats")
)

// A SyntaxError says what is wrong with a pattern without quoting it, since a
// pattern can be a secret.
type SyntaxError struct {
	Position int // in characters from 1; 0 for the whole pattern
	Problem  string
	Hint     string
}

func (e *SyntaxError) Error() string {
	if e.Position == 0 {
		return e.Problem
	}
	return fmt.Sprintf("%s at character %d", e.Problem, e.Position)
}

// warmBytes is how much text a pattern reads before its DFA is worth building.
// A case's own pattern often reads less, and building would be most of its cost.
const warmBytes = 4 << 10

// A Pattern is safe for concurrent use.
type Pattern struct {
	root    *node
	exact   *program
	regular bool
	groups  int

	// relaxed accepts all that exact does, and no more if the pattern is regular.
	relaxed  func() (*program, *alphabet)
	machines machines
	skipper  func() *skipper
	dfas     sync.Pool
	read     atomic.Int64 // counts up to warmBytes
}

var backtrackers = sync.Pool{New: func() any { return new(backtracker) }}

// Compile reads a pattern of Python's re module. Its error is a *SyntaxError.
func Compile(source string) (*Pattern, error) {
	root, groups, err := parsePython(source)
	if err != nil {
		return nil, err
	}
	return newPattern(root, groups)
}

func newPattern(root *node, groups int) (*Pattern, error) {
	if root.size() > maxInstructions {
		return nil, &SyntaxError{Problem: "the pattern is too large", Hint: "lower its {n,m} counts, or split it"}
	}
	p := &Pattern{
		root:    root,
		exact:   compile(root, forBacktracker),
		regular: !root.has(opLook, opAtomic, opBackref, opCondition),
		groups:  groups,
		relaxed: sync.OnceValues(func() (*program, *alphabet) {
			relaxed := compile(root, forDFA)
			return relaxed, newAlphabet(relaxed)
		}),
		machines: newMachines(root),
	}
	if vector.Enabled() && !p.exact.anchored {
		p.skipper = sync.OnceValue(func() *skipper { return newSkipper(root) })
	}
	return p, nil
}

// Required works out strings of which the case-folded text of any match holds at
// least one. It returns nil if there are none worth searching for.
func (p *Pattern) Required() []string { return requiredLiterals(p.root) }

// HasGroup reports whether the pattern has a group 1.
func (p *Pattern) HasGroup() bool { return p.groups > 0 }

// Match reports whether re.search would find the pattern in s.
func (p *Pattern) Match(s string) (bool, error) {
	found := false
	first := func(Match) bool {
		found = true
		return false
	}
	// Until the DFA is worth building the backtracker goes first. If it reaches a limit,
	// the search is made again the usual way, so the answer never depends on which ran.
	isCold := p.read.Load() < warmBytes && p.read.Add(int64(len(s))+1) < warmBytes
	if isCold && p.locate(s, first) == nil {
		return found, nil
	}
	if possible := p.possible(s); !possible || p.regular {
		return possible, nil
	}
	err := p.locate(s, first)
	return found, err
}

// A Match is where a pattern and its group 1 matched. Group.Start is -1 if the
// group took no part.
type Match struct{ Whole, Group text.Range }

// Each calls yield with what re.finditer would find, until yield returns false.
func (p *Pattern) Each(s string, yield func(Match) bool) error {
	if !p.regular {
		if !p.possible(s) {
			return nil
		}
		return p.locate(s, yield)
	}
	d := p.dfa()
	defer p.dfas.Put(d)
	window, found := d.seek(s, d.earliestStart(s))
	if !found {
		return nil
	}
	b := backtrackers.Get().(*backtracker)
	defer backtrackers.Put(b)
	b.guide = guide{dfa: d, until: window.End, starts: b.guide.starts}
	return b.each(p, s, text.Range{Start: window.Start, End: len(s) + 1}, math.MaxInt64, yield)
}

func (p *Pattern) dfa() *dfa {
	if d, ok := p.dfas.Get().(*dfa); ok {
		return d
	}
	d := newDFA(p.relaxed())
	d.planSkipper, d.machine = p.skipper, p.machines.inText
	if !p.regular || p.exact.anchored {
		return d
	}
	starts := &p.exact.canStart
	if !slices.Contains(starts['a':'z'+1], true) && !starts[' '] {
		d.canStart = starts
	}
	if backward := backwardProgram(p.root); backward != nil {
		d.backward = newDFA(backward, newAlphabet(backward))
	}
	return d
}

func (p *Pattern) possible(s string) bool {
	d := p.dfa()
	defer p.dfas.Put(d)
	_, found := d.seek(s, d.earliestStart(s))
	return found
}

func (p *Pattern) locate(s string, yield func(Match) bool) error {
	return p.search(s, 0, len(s)+1, yield)
}

// search finds the matches that begin in a range of offsets.
func (p *Pattern) search(s string, from, until int, yield func(Match) bool) error {
	steps := int64(math.MaxInt64)
	if !p.regular {
		steps = baseSteps + stepsPerByte*int64(len(s)-from)
	}
	b := backtrackers.Get().(*backtracker)
	defer backtrackers.Put(b)
	return b.each(p, s, text.Range{Start: from, End: until}, steps, yield)
}
