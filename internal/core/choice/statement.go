package choice

import (
	"strings"

	"github.com/assay/assay/internal/core/text"
)

// A statement is a place where a reply gives its answer: one option, several, or plainly none.
type statement struct {
	options []int
	text.Range
	// weight is how firmly it is put. Of two that disagree, a later and heavier one stands.
	weight int
	// adds is set for "C is also correct".
	adds bool
	next token // the first token after it
}

const (
	hinted    = 1 // the closest option is B; B is correct; if so, the answer is B
	stated    = 2 // the answer is B
	concluded = 3 // therefore the answer is B
	final     = 4 // final answer: B; \boxed{B}
	tagged    = 5 // <answer>B</answer>
)

// A sentence is what has been read of the current sentence.
type sentence struct {
	recent      [4]term // its last few words, the newest first
	conditional bool
	concluding  bool
	denying     bool
	retracting  bool
	// supposing is set from "suppose" or "let's say" until the "then" that draws its consequence.
	supposing bool
}

func (s *sentence) add(t term) {
	switch word := t.word; {
	case s.supposesWith(t):
		s.supposing, s.conditional = true, true
	case word == "then":
		s.supposing = false
	case t.is(concluders):
		*s = sentence{concluding: true}
	case t.is(conditions):
		s.conditional = true
	case t.is(retractions):
		s.retracting = true
	case t.is(denials):
		s.denying = true
	case word == "," || word == ";" || word == ":" || word == "but":
		s.recent = [4]term{}
	}
	copy(s.recent[1:], s.recent[:])
	s.recent[0] = t
}

// supposesWith tells "Assume that" from "I assume that", and "Let's say" from "I'd say".
func (s *sentence) supposesWith(t term) bool {
	if t.word == "say" {
		return s.recent[0].is(otherSayers)
	}
	return t.is(supposers) && !s.recent[0].is(ownGuesses)
}

// isPremise reports whether what comes next is only tried out, as in "If the answer is B".
// In "If we round, the answer is B" it is the consequence.
func (s *sentence) isPremise() bool { return s.supposing || s.justSaid(premiseOpeners) }

func (s *sentence) justSaid(words set) bool {
	var all set
	for i := range s.recent {
		all |= s.recent[i].sets
	}
	return all&words != 0
}

// weigh returns the weight of a plain statement in this sentence.
func (s *sentence) weigh(noun term) int {
	switch {
	case s.conditional || s.justSaid(nearest) || noun.is(plurals):
		return hinted
	case s.recent[0].word == "final" || s.recent[0].word == "终" || strings.HasPrefix(noun.word, "final"):
		return final
	case s.concluding:
		return concluded
	}
	return stated
}

// statementAt reads the statement that t is the key word of.
func (r *reply) statementAt(t token, before *sentence) (statement, bool) {
	switch word := t.word; {
	case word == openTag:
		return r.taggedAnswer(t), true
	case word == box:
		return r.optionsAt(r.skip(r.after(t), optionNames), final)
	case before.justSaid(denials), before.isPremise():
		return statement{}, false
	case t.is(answerNouns):
		return r.afterNoun(t, before.weigh(t.term))
	case t.is(optionNouns) && (before.justSaid(qualifiers) || before.justSaid(nearest)):
		if s, ok := r.afterNoun(t, before.weigh(t.term)); ok && len(s.options) > 0 {
			return s, true
		}
	case t.is(pickingVerbs), word == "with" && (before.recent[0].word == "go" || before.recent[0].word == "going"):
		return r.optionsAt(r.skip(r.after(t), fillers), before.weigh(t.term))
	case t.is(pointingVerbs):
		if name := r.skip(r.after(t), towards); name.is(optionNames) {
			return r.optionsAt(r.after(name), hinted)
		}
	case word == "be" && before.recent[0].word == "also":
		s, ok := r.optionsAt(r.skip(r.after(t), fillers), hinted)
		s.adds = true
		return s, ok
	}
	return r.approvedAt(t, before)
}

// optionsAt makes a statement of the options that begin at t.
func (r *reply) optionsAt(t token, weight int) (statement, bool) {
	options, last := r.listAt(t)
	if options == nil || last.next.word == "?" || r.isRejected(last) {
		return statement{}, false
	}
	if r.beginsLine(t) {
		if below, ok := r.listedBelow(last); ok {
			options = append(options, below.option)
		}
	}
	span := text.Range{Start: t.Start, End: last.End}
	if last.bracketed {
		span.End = text.RuneEnd(r.written, last.End)
	}
	return statement{options: options, Range: span, weight: weight, next: last.next}, true
}

// isRejected spots "(A) is wrong" and "(A) is not".
func (r *reply) isRejected(m mention) bool {
	return m.next.word == "isn't" || m.next.word == "is" && r.after(m.next).is(denials)
}

func (r *reply) beginsLine(t token) bool {
	before := strings.TrimRight(r.written[max(t.Start-maxSkipped, 0):t.Start], " \t*-")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, ">")
}

// afterNoun reads the rest of "answer is B", "answer to this question would be B" or "Answer: B".
func (r *reply) afterNoun(noun token, weight int) (statement, bool) {
	link := r.skip(r.after(noun), modals)
	if !link.is(links) {
		if m, ok := r.mentionAt(link); ok && m.next.endsLine() {
			return r.optionsAt(link, weight)
		}
		link = r.verbAfter(link)
	}
	if !link.is(links) {
		return statement{}, false
	}
	t := r.after(link)
	for n := 0; (t.is(links) || t.is(fillers)) && n < maxSkipped; n++ {
		if t.word == box {
			weight = final
		}
		t = r.after(t)
	}
	if s, ok := r.optionsAt(t, weight); ok {
		return s, true
	}
	if t.word == "(" {
		t = r.after(t)
	}
	return statement{Range: t.Range, weight: weight, next: r.after(t)}, t.word == "none"
}

// verbAfter passes a phrase such as "that fits best", and returns the "is" that follows it.
func (r *reply) verbAfter(t token) token {
	for range maxSkipped {
		if t.is(verbLinks) {
			return t
		}
		if !t.isWord() || t.is(denials) || r.isOption(t) {
			break
		}
		t = r.after(t)
	}
	return token{}
}

func (r *reply) isOption(t token) bool {
	_, ok := r.mentionAt(t)
	return ok
}

// approvedAt reads "B is correct" or "(B) is the best answer".
func (r *reply) approvedAt(t token, before *sentence) (statement, bool) {
	if t.word != "(" && r.options.byFirstWord[t.word] == nil {
		return statement{}, false
	}
	m, ok := r.mentionAt(t)
	if !ok || r.isLowerCaseLetter(m) && !m.bracketed {
		return statement{}, false
	}
	verb := r.skip(m.next, modals)
	if verb.word != "is" && verb.word != "be" {
		return statement{}, false
	}
	praise := r.skip(r.after(verb), adverbs)
	noun := r.after(praise)
	s := statement{options: []int{m.option}, Range: text.Range{Start: t.Start, End: praise.End}, weight: hinted, next: noun}
	s.adds = r.after(verb).word == "also"
	// In "A or B is correct" neither letter is the answer.
	if before.recent[0].word == "or" || before.recent[0].word == "nor" {
		s.options = nil
	}
	switch {
	case praise.is(answerNouns), praise.is(approvals) && (noun.is(answerNouns) || noun.is(optionNames)):
		s.weight = before.weigh(term{})
	case !praise.is(approvals):
		return statement{}, false
	}
	if praise.is(nearest) {
		s.weight = hinted
	}
	return s, noun.word != "?"
}

// taggedAnswer reads <answer>…</answer>. One that holds no option says that there is none,
// and a statement inside it then has the last word.
func (r *reply) taggedAnswer(tag token) statement {
	if s, ok := r.optionsAt(r.skip(r.after(tag), fillers), tagged); ok {
		return s
	}
	return statement{Range: tag.Range, weight: tagged, next: r.after(tag)}
}
