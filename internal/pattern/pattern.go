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
	"sync"

	"github.com/assay/assay/internal/text"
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

// A Pattern is safe for concurrent use.
type Pattern struct {
	exact    *program
	relaxed  *program // accepts all that exact does, and no more if regular is set
	alphabet *alphabet
	regular  bool
	groups   int
	required []string

	dfas, backtrackers sync.Pool
}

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
		exact:    compile(root, false),
		relaxed:  compile(root, true),
		regular:  !root.has(opLook, opAtomic, opBackref, opCondition),
		groups:   groups,
		required: requiredLiterals(root),
	}
	p.alphabet = newAlphabet(p.relaxed)
	p.dfas.New = func() any { return newDFA(p.relaxed, p.alphabet) }
	p.backtrackers.New = func() any { return &backtracker{program: p.exact, captures: make([]int32, 2*groups+4)} }
	return p, nil
}

// Required returns strings of which the case-folded text of any match holds at
// least one, or nil if there are none worth searching for.
func (p *Pattern) Required() []string { return p.required }

// HasGroup reports whether the pattern has a group 1.
func (p *Pattern) HasGroup() bool { return p.groups > 0 }

// Match reports whether re.search would find the pattern in s.
func (p *Pattern) Match(s string) (bool, error) {
	if possible := p.possible(s); !possible || p.regular {
		return possible, nil
	}
	found := false
	err := p.locate(s, func(Match) bool {
		found = true
		return false
	})
	return found, err
}

// A Match is where a pattern and its group 1 matched. Group.Start is -1 if the
// group took no part.
type Match struct{ Whole, Group text.Range }

// Each calls yield with what re.finditer would find, until yield returns false.
func (p *Pattern) Each(s string, yield func(Match) bool) error {
	if !p.possible(s) {
		return nil
	}
	return p.locate(s, yield)
}

func (p *Pattern) possible(s string) bool {
	d := p.dfas.Get().(*dfa)
	defer p.dfas.Put(d)
	return d.match(s)
}

func (p *Pattern) locate(s string, yield func(Match) bool) error {
	if len(s) >= math.MaxInt32 {
		return ErrMemory
	}
	steps := int64(math.MaxInt64)
	if !p.regular {
		steps = baseSteps + stepsPerByte*int64(len(s))
	}
	b := p.backtrackers.Get().(*backtracker)
	defer p.backtrackers.Put(b)
	return b.each(s, steps, yield)
}
