package maths

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/maths/notation"
	"github.com/assay/assay/internal/core/text"
)

// mostClosingRemarks is how many sentences without a value may follow the one that has the answer.
const mostClosingRemarks = 2

// closingAnswer returns what the last sentence that has a value concludes. It reads nothing before from.
func closingAnswer(reply string, from int, inWords bool) answer {
	reply = reply[:max(text.Stripped(reply).End, from)]
	for _, size := range []int{nearby, longestSentence} {
		p := readProse(reply, text.Range{Start: max(len(reply)-size, from), End: len(reply)})
		if closing, isInWindow := p.closing(p.window.Start == from, inWords); isInWindow {
			return closing
		}
	}
	return answer{}
}

// closing is closingAnswer within a window, whose first sentence may have lost its start.
func (p *prose) closing(isFirstWhole, inWords bool) (_ answer, isInWindow bool) {
	for end, remarks := len(p.tokens), 0; end >= 0 && remarks <= mostClosingRemarks; {
		first := p.sentenceStart(end)
		if first == 0 && !isFirstWhole {
			return answer{}, false
		}
		if inWords && first < end {
			return p.predicate(first, end), true
		}
		if f, ok := p.conclusion(first, end); ok {
			return p.answer(f), true
		}
		if slices.ContainsFunc(p.values(first, end), func(f formula) bool { return !p.isName(f) }) {
			break
		}
		if len(p.words(first, end)) > 0 {
			remarks++
		}
		end = first - 1
	}
	return answer{}, true
}

// values returns the formulas of a sentence, but for the number of a step, a problem or an item.
func (p *prose) values(first, end int) []formula {
	return slices.DeleteFunc(p.formulas(first, end), func(f formula) bool {
		numbersItem := f.end == f.first+1 && p.token(f.first-1).Kind == notation.Break && p.token(f.end).Is(".") && p.word(f.end+1) != ""
		return numbered[p.word(f.first-1)] || numbersItem
	})
}

// conclusion returns the value that a sentence arrives at: the last that follows a word such
// as "is" or an equals sign, or else its only value but for circumstances.
func (p *prose) conclusion(first, end int) (formula, bool) {
	values := p.values(first, end)
	for _, f := range slices.Backward(values) {
		if p.isConcluded(f) {
			return f, true
		}
	}
	values = slices.DeleteFunc(values, p.isName)
	if len(values) > 1 {
		values = slices.DeleteFunc(values, p.isCircumstance)
	}
	if len(values) != 1 || containsAny(p.wordsBefore(values[0], 1), conditions) {
		return formula{}, false
	}
	// A number that is only mentioned, and in doubt, is no answer.
	return values[0], !containsAny(p.words(first, end), doubts)
}

// isCircumstance reports whether a formula is as the 3 of "after 3 days" or "for all 3 children".
func (p *prose) isCircumstance(f formula) bool {
	before := p.wordsBefore(f, 2)
	return len(before) > 0 && prepositions[before[0]] || len(before) > 1 && determiners[before[0]] && prepositions[before[1]]
}

func (p *prose) isConcluded(f formula) bool {
	const reach = 4
	before := p.wordsBefore(f, reach)
	if p.has(f, (*notation.Token).IsRelation) {
		return len(before) == 0 || !conditions[before[0]]
	}
	if p.token(f.first-1).Is(":") && p.token(f.first-2).Kind == notation.Numeral && p.word(f.first-3) != "step" && !p.isName(f) {
		// As in "divide both by 6: 1/6".
		return true
	}
	for i, word := range before {
		isContracted := word == "s" && i+1 < len(before) && (before[i+1] == "it" || before[i+1] == "that")
		if copulas[word] || isContracted || endsInCopula(word) {
			// A lone letter is a result only where it ends the sentence.
			return !p.isName(f) || p.sentenceEnd(f.end) == f.end
		}
		if !fillers[word] && !denials[word] && !doubts[word] {
			break
		}
	}
	return false
}

// endsInCopula serves Chinese and Japanese, where no space ends a word.
func endsInCopula(word string) bool {
	return slices.ContainsFunc([]string{"是", "为", "為", "等于", "得", "は"}, func(copula string) bool { return strings.HasSuffix(word, copula) })
}

// answer returns a formula as the final answer, unless its sentence denies or questions it.
func (p *prose) answer(f formula) answer {
	if p.isDenied(f) || p.isCut(f) || p.token(p.sentenceEnd(f.end)).Is("?") {
		return answer{at: p.at(f)}
	}
	return withAlternatives(p.reply, answerAt(p.reply, p.at(f)))
}

func (p *prose) isDenied(f formula) bool {
	const reach = 4
	after := p.words(f.end, min(f.end+3, p.sentenceEnd(f.end)))
	if len(after) > 1 && (after[0] == "or" && bounds[after[1]] || copulas[after[0]] && rejections[after[1]]) {
		return true
	}
	if p.isOperand(f) || p.isSupposed(f) {
		return true
	}
	if p.token(f.first).IsRelation() {
		return false
	}
	for _, word := range p.wordsBefore(f, reach) {
		if denials[word] || strings.HasSuffix(word, "不是") {
			return true
		}
		if !fillers[word] && word != "of" && word != "equal" {
			break
		}
	}
	return false
}

// isOperand reports whether words go on to make a formula part of a larger one, as in "4 out of 5".
func (p *prose) isOperand(f formula) bool {
	i := f.end
	if p.word(i) == "and" && (p.word(i+1) == "a" || p.word(i+1) == "one") && fractionWords[p.word(i+2)] {
		return true
	}
	for operators[p.word(i)] || i > f.end && p.word(i) == "the" {
		i++
	}
	return i > f.end && p.word(f.end) != "of" && (p.token(i).Kind == notation.Numeral || p.token(i).Is(`\frac`) || p.token(i).Text == "π")
}

// isSupposed reports whether a formula ends a clause that begins with "if", or a sentence that only supposes.
func (p *prose) isSupposed(f formula) bool {
	first := p.sentenceStart(f.first)
	isComma := func(t *notation.Token) bool { return t.Is(",") }
	if !suppositions[p.word(first)] || slices.ContainsFunc(p.tokens[first:f.first], isComma) {
		return false
	}
	// "If x = 2 then y is 3" has its consequence with no comma.
	onlySupposes := p.word(first) != "if" && !slices.Contains(p.words(first, f.first), "then")
	return onlySupposes || p.token(f.end).Is(",")
}

// predicate returns the words after a sentence's last "is", for an answer in words.
func (p *prose) predicate(first, end int) answer {
	for i := first; i < end-1; i++ {
		if copulas[p.word(i)] || p.token(i).Is(":") {
			first = i + 1
		}
	}
	return answerAt(p.reply, p.at(formula{first, end}))
}

// correction returns what a reply concludes after it has withdrawn the answer that ends at from.
func correction(reply string, from int) (answer, bool) {
	const shortest = len("oops 1")
	if len(reply)-from < shortest {
		return answer{}, false
	}
	p := readProse(reply, text.Range{Start: from, End: from + nearby})
	end := p.sentenceEnd(p.sentenceEnd(0) + 1)
	for end < len(p.tokens) && len(p.words(0, end)) == 0 {
		end = p.sentenceEnd(end + 1)
	}
	words := p.words(0, end)
	if !containsAny(words, corrections) || containsAny(words, checks) {
		return answer{}, false
	}
	corrected := closingAnswer(reply, from, false)
	return corrected, len(corrected.parts) > 0 || containsAny(words, rejections) && !slices.Contains(words, "not")
}
