// Package choice finds the one option that a reply to a multiple-choice question commits to.
//
// A reply commits by a statement, such as "The answer is (B)", or by being little more than
// the option. A letter that merely occurs is never taken for the answer.
package choice

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/core/text"
)

// Options are the names of a question's options, such as A to D. They are safe for concurrent use.
type Options struct {
	names       []string
	words       [][]string
	byFirstWord map[string][]int
}

// NewOptions prepares the names. Letter case and the brackets around a name do not count.
func NewOptions(names []string) (*Options, error) {
	o := &Options{names: slices.Clone(names), byFirstWord: map[string][]int{}}
	for i, name := range names {
		words := wordsOf(name)
		if len(words) == 0 {
			return nil, fmt.Errorf("%q has no letter or digit", name)
		}
		if other := o.index(words); other >= 0 {
			return nil, fmt.Errorf("%q and %q cannot be told apart", names[other], name)
		}
		o.words = append(o.words, words)
		o.byFirstWord[words[0]] = append(o.byFirstWord[words[0]], i)
	}
	return o, nil
}

func wordsOf(name string) []string {
	var words []string
	r := newReader(name)
	for t := r.first(); t.word != ""; t = r.after(t) {
		words = append(words, t.word)
	}
	for len(words) > 0 && surrounds.has(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && surrounds.has(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}

func (o *Options) index(words []string) int {
	return slices.IndexFunc(o.words, func(other []string) bool { return slices.Equal(other, words) })
}

// Named returns the option that a reference such as "b" or "(B)" names.
func (o *Options) Named(reference string) (name string, ok bool) {
	i := o.index(wordsOf(reference))
	if i < 0 {
		return "", false
	}
	return o.names[i], true
}

// An Answer is what a reply commits to.
type Answer struct {
	// Option is empty unless there is exactly one.
	Option  string
	Several bool
	// Range is where the reply says so. It is empty if the reply does not.
	Range text.Range
}

// Find reads a reply, in time that grows as its length does.
func (o *Options) Find(written string) Answer {
	r := &reply{reader: newReader(written), options: o}
	r.read()
	answer := Answer{Several: len(r.held.options) > 1, Range: r.held.Range}
	if len(r.held.options) == 1 {
		answer.Option = o.names[r.held.options[0]]
	}
	return answer
}

// A reply is read once, from its start to its end.
type reply struct {
	reader
	options *Options

	// held is the answer so far.
	held statement
	// disputed is set where held joins statements that disagree, rather than being one that hedges.
	disputed bool
	// revised is set once a word such as "wait" or "however" has followed held.
	revised bool
	// hasLabelledLine is set once a line has begun with an option, as those of a list do.
	hasLabelledLine bool
}

func (r *reply) read() {
	var before sentence
	t := r.skip(r.first(), lineOpeners)
	if s, ok := r.opening(t); ok {
		r.hold(s)
	}
	for t.word != "" {
		if s, ok := r.statementAt(t, &before); ok {
			r.hold(s)
			t, before = s.next, sentence{}
			continue
		}
		next := r.after(t)
		if s, ok := r.bareOptionAfter(t, next, &before); ok {
			r.hold(s)
		}
		if t.word == lineBreak && r.opensAnotherTurn(next) {
			return
		}
		r.revised = r.revised || t.is(revisers)
		before.add(t.term)
		if t.endsSentence(next) {
			before = sentence{}
		}
		t = next
	}
}

// hold weighs a statement against the answer so far.
func (r *reply) hold(s statement) {
	held := r.held
	settles := !r.disputed && len(held.options) > 1 && len(s.options) == 1 && slices.Contains(held.options, s.options[0])
	switch {
	case s.adds && len(held.options) == 0:
		return
	case s.adds:
		r.dispute(s)
	case slices.Equal(s.options, held.options):
		r.held.Range, r.held.weight = s.Range, max(s.weight, held.weight)
	case len(held.options) == 0 && (held.weight != tagged || s.weight != hinted),
		s.weight > held.weight,
		s.weight != hinted && (r.revised || settles):
		r.held, r.disputed = s, false
	case s.weight == hinted && held.weight != hinted && !r.revised:
		return
	default:
		r.dispute(s)
	}
	r.revised = false
}

func (r *reply) dispute(s statement) {
	if len(s.options) == 0 {
		r.held = s
		return
	}
	for _, option := range s.options {
		if !slices.Contains(r.held.options, option) {
			r.held.options = append(r.held.options, option)
			r.disputed = true
		}
	}
	r.held.Range = s.Range
}

// opensAnotherTurn reports whether a model that has answered runs on, from the line that
// begins at t, into a question or an answer of its own invention.
func (r *reply) opensAnotherTurn(t token) bool {
	if len(r.held.options) == 0 || r.held.weight == hinted || r.disputed {
		return false
	}
	second := r.after(t)
	switch {
	case t.word == "=" && second.word == "=":
		return true
	case second.word != ":":
		return false
	case t.is(askingTurns):
		return true
	}
	// "Answer: B" is a statement. Before a whole sentence, the word is a speaker's name.
	return t.is(answeringTurns) && !r.revised && r.after(second).word == "the"
}
