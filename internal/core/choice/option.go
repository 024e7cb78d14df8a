package choice

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/text"
)

// A mention is an option as a reply writes it: B, (B), B) or **B**.
type mention struct {
	option int
	text.Range
	bracketed bool
	next      token // the first token after it
}

// mentionAt reads the option that begins at t.
func (r *reply) mentionAt(t token) (m mention, ok bool) {
	opened := t.word == "(" || t.word == "["
	if opened {
		t = r.skip(r.after(t), optionNames)
	}
	option, last := r.spelledAt(t)
	if option < 0 {
		return mention{}, false
	}
	m = mention{option: option, Range: text.Range{Start: t.Start, End: last.End}, next: r.after(last)}
	if m.next.word == ")" || m.next.word == "]" {
		m.bracketed = true
		m.next = r.after(m.next)
		return m, true
	}
	emphasised := t.marked && m.next.marked && m.next.spaced && m.next.isWord()
	return m, emphasised || r.standsAlone(m)
}

// spelledAt returns the longest option whose words begin at t, and its last token; or -1.
func (r *reply) spelledAt(t token) (option int, last token) {
	option = -1
	for _, candidate := range r.options.byFirstWord[t.word] {
		end, spelled := t, true
		for _, word := range r.options.words[candidate][1:] {
			end = r.after(end)
			spelled = spelled && end.word == word
		}
		if spelled && end.End > last.End {
			option, last = candidate, end
		}
	}
	return option, last
}

// standsAlone tells an option from the same letter in "A cell", "I think", "B-cell" or "F = ma".
func (r *reply) standsAlone(m mention) bool {
	switch next := m.next; {
	case next.endsLine():
		return true
	case next.word == "." && r.isInitial(m):
		return false
	case next.word == "." || next.word == "-" || next.word == "(":
		following := r.after(next)
		return next.spaced || following.spaced || !following.isWord()
	case next.word == "," && text.IsASCIIDigit(r.lower[m.End-1]):
		following := r.after(next)
		return following.spaced || !following.isWord()
	case next.is(punctuation):
		return true
	default:
		// Any other word makes it a part of the sentence, and a symbol such as = or \cup, of a formula.
		return next.is(connectives) && !r.isLowerCaseLetter(m)
	}
}

// isInitial reports whether a letter and its point begin a name: "E. coli" or "B. F. Skinner".
// In "B. E. coli" the B is an option.
func (r *reply) isInitial(m mention) bool {
	second := r.after(m.next)
	if species.has(r.lower[m.Start:m.End] + "." + second.word) {
		return true
	}
	point := r.after(second)
	surname := r.after(point)
	areInitials := m.End-m.Start == 1 && r.isCapitalised(m.Range) && len(second.word) == 1 && r.isCapitalised(second.Range)
	return areInitials && point.word == "." && len(surname.word) > 1 && r.isCapitalised(surname.Range)
}

func (r *reply) isCapitalised(word text.Range) bool {
	return r.written[word.Start] != r.lower[word.Start]
}

func (r *reply) isLowerCaseLetter(m mention) bool {
	written := r.written[m.Start:m.End]
	return len(written) == 1 && strings.ToUpper(written) != written
}

// labelAt reads an option that labels its own text, as in "B. Paris", or is alone on its line.
func (r *reply) labelAt(t token) (mention, bool) {
	m, ok := r.mentionAt(t)
	return m, ok && (m.bracketed || m.next.word == "." || m.next.endsLine())
}

// listAt reads one option or several, as in "(B) or (C)". It also returns the last mention.
func (r *reply) listAt(t token) (options []int, last mention) {
	last, ok := r.mentionAt(t)
	if !ok {
		return nil, mention{}
	}
	options = []int{last.option}
	for range len(r.options.names) {
		another, ok := r.joinedTo(last)
		if !ok {
			another, ok = r.offeredAfterText(last)
		}
		if !ok {
			break
		}
		last = another
		if !slices.Contains(options, last.option) {
			options = append(options, last.option)
		}
	}
	return options, last
}

// joinedTo reads an option that directly follows another, with or without a word such as "or".
func (r *reply) joinedTo(m mention) (mention, bool) {
	t := m.next
	if t.word == "." && r.after(t).word == "or" {
		t = r.after(t)
	}
	if !t.is(joiners) {
		another, ok := r.mentionAt(t)
		return another, ok && another.bracketed
	}
	t = r.skip(t, joiners)
	if t.word == "it" {
		t = r.after(r.skip(r.after(t), modals))
	}
	if t.endsLine() {
		return mention{}, false
	}
	another, ok := r.mentionAt(r.skip(t, fillers))
	// In "B, and C is wrong" the second letter begins a clause of its own.
	return another, ok && !another.next.is(predicates)
}

// maxOptionTokens is how far an option's own text is searched for a second option.
const maxOptionTokens = 40

// offeredAfterText reads the second option of "(B) Paris or (C) Rome". An option's own text may
// name others, as "(D) Both (A) and (B)" does, and then the search ends.
func (r *reply) offeredAfterText(m mention) (mention, bool) {
	t := m.next
	if t.word == "." {
		return mention{}, false
	}
	for range maxOptionTokens {
		next := r.after(t)
		if named, ok := r.mentionAt(t); t.endsSentence(next) || ok && named.bracketed {
			break
		}
		if t.word == "or" || t.word == "and" {
			another, ok := r.mentionAt(r.skip(next, fillers))
			if ok && another.bracketed && !another.next.is(predicates) {
				return another, true
			}
		}
		t = next
	}
	return mention{}, false
}

// listedBelow returns the option that labels the next line that is not blank, as in a list of options.
func (r *reply) listedBelow(m mention) (mention, bool) {
	t := m.next
	for n := 0; !t.endsLine() && n < maxOptionTokens; n++ {
		t = r.after(t)
	}
	if t.word != lineBreak {
		return mention{}, false
	}
	below, ok := r.labelAt(r.skip(t, lineOpeners))
	return below, ok && below.option != m.option && !below.next.is(predicates)
}
