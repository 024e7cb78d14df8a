package choice

import (
	"slices"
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
	recent      [4]string // its last few words, the newest first
	conditional bool
	concluding  bool
	denying     bool
	retracting  bool
	// supposing is set from "suppose" or "let's say" until the "then" that draws its consequence.
	supposing bool
}

func (s *sentence) add(word string) {
	switch {
	case s.supposesWith(word):
		s.supposing, s.conditional = true, true
	case word == "then":
		s.supposing = false
	case concluders[word]:
		*s = sentence{concluding: true}
	case conditions[word]:
		s.conditional = true
	case retractions[word]:
		s.retracting = true
	case denials[word]:
		s.denying = true
	case word == "," || word == ";" || word == ":" || word == "but":
		s.recent = [4]string{}
	}
	copy(s.recent[1:], s.recent[:])
	s.recent[0] = word
}

// supposesWith tells "Assume that" from "I assume that", and "Let's say" from "I'd say".
func (s *sentence) supposesWith(word string) bool {
	if word == "say" {
		return otherSayers[s.recent[0]]
	}
	return supposers[word] && !ownGuesses[s.recent[0]]
}

// isPremise reports whether what comes next is only tried out, as in "If the answer is B".
// In "If we round, the answer is B" it is the consequence.
func (s *sentence) isPremise() bool { return s.supposing || s.justSaid(premiseOpeners) }

func (s *sentence) justSaid(words set) bool {
	return slices.ContainsFunc(s.recent[:], func(word string) bool { return words[word] })
}

// weigh returns the weight of a plain statement in this sentence.
func (s *sentence) weigh(noun string) int {
	switch {
	case s.conditional || s.justSaid(nearest) || plurals[noun]:
		return hinted
	case s.recent[0] == "final" || s.recent[0] == "终" || strings.HasPrefix(noun, "final"):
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
	case answerNouns[word]:
		return r.afterNoun(t, before.weigh(word))
	case optionNouns[word] && (before.justSaid(qualifiers) || before.justSaid(nearest)):
		if s, ok := r.afterNoun(t, before.weigh(word)); ok && len(s.options) > 0 {
			return s, true
		}
	case pickingVerbs[word], word == "with" && (before.recent[0] == "go" || before.recent[0] == "going"):
		return r.optionsAt(r.skip(r.after(t), fillers), before.weigh(word))
	case pointingVerbs[word]:
		if name := r.skip(r.after(t), towards); optionNames[name.word] {
			return r.optionsAt(r.after(name), hinted)
		}
	case word == "be" && before.recent[0] == "also":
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
	return m.next.word == "isn't" || m.next.word == "is" && denials[r.after(m.next).word]
}

func (r *reply) beginsLine(t token) bool {
	before := strings.TrimRight(r.written[max(t.Start-maxSkipped, 0):t.Start], " \t*-")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, ">")
}

// afterNoun reads the rest of "answer is B", "answer to this question would be B" or "Answer: B".
func (r *reply) afterNoun(noun token, weight int) (statement, bool) {
	link := r.skip(r.after(noun), modals)
	if !links[link.word] {
		if m, ok := r.mentionAt(link); ok && m.next.endsLine() {
			return r.optionsAt(link, weight)
		}
		link = r.verbAfter(link)
	}
	if !links[link.word] {
		return statement{}, false
	}
	t := r.after(link)
	for n := 0; (links[t.word] || fillers[t.word]) && n < maxSkipped; n++ {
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
		if verbLinks[t.word] {
			return t
		}
		if !t.isWord() || denials[t.word] || r.isOption(t) {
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
	if before.recent[0] == "or" || before.recent[0] == "nor" {
		s.options = nil
	}
	switch {
	case answerNouns[praise.word], approvals[praise.word] && (answerNouns[noun.word] || optionNames[noun.word]):
		s.weight = before.weigh("")
	case !approvals[praise.word]:
		return statement{}, false
	}
	if nearest[praise.word] {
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
