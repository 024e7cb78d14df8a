package choice

// This file reads options that no key word introduces.

// opening reads a reply that begins with its option: "B", "B. Paris" or "Yes, because".
func (r *reply) opening(t token) (statement, bool) {
	t = r.skip(t, optionNames)
	m, ok := r.mentionAt(t)
	if !ok {
		return statement{}, false
	}
	// Few-shot prompts begin each answer with "A:".
	isSpeaker := m.next.word == ":" && t.word == "a"
	isSubject := (m.next.isWord() || m.next.is(connectives)) && !m.next.is(joiners) && m.next.word != "because"
	if isSpeaker || !m.bracketed && isSubject {
		return statement{}, false
	}
	// A worked solution may begin with its part a).
	isPart := r.isLowerCaseLetter(m) && len(r.written) > maxOptionBytes
	if !r.isAloneOnLine(m) && (isPart || r.labelsAnotherLine(m)) {
		return statement{}, false
	}
	return r.optionsAt(t, hinted)
}

// maxOptionBytes is about as long as an option with its text gets.
const maxOptionBytes = 200

func (r *reply) isAloneOnLine(m mention) bool {
	return m.next.endsLine() || m.next.word == "." && r.after(m.next).endsLine()
}

// labelsAnotherLine reports whether a later line has another option's label. A reply that goes
// through the options begins with the first, and does not mean it.
func (r *reply) labelsAnotherLine(m mention) bool {
	for t := m.next; t.word != ""; t = r.after(t) {
		if t.word != lineBreak {
			continue
		}
		other, ok := r.mentionAt(r.skip(r.skip(r.after(t), lineOpeners), optionNames))
		if ok && other.option != m.option {
			return true
		}
	}
	return false
}

// bareOptionAfter reads an option that follows t, and is set apart as the answer:
// after "is:", alone on the last line, or in brackets at the very end.
func (r *reply) bareOptionAfter(t, next token, before *sentence) (statement, bool) {
	if s, ok := r.correctionAfter(t, next, before); ok {
		return s, true
	}
	if before.denying || before.isPremise() {
		return statement{}, false
	}
	switch {
	case t.word == ":" && before.recent[0].is(verbLinks):
		next = r.skip(next, lineOpeners)
		if _, ok := r.labelAt(next); ok {
			return r.optionsAt(next, hinted)
		}
	case t.word == lineBreak && r.held.weight == 0:
		m, ok := r.labelAt(next)
		if ok && r.endsReply(m.next) && !r.hasLabelledLine {
			return r.optionsAt(next, hinted)
		}
		r.hasLabelledLine = r.hasLabelledLine || ok
	case r.held.weight == 0:
		isNamed := next.word == "(" && r.after(next).is(optionNames)
		if !isNamed && !t.is(verbLinks) {
			break
		}
		if m, ok := r.mentionAt(r.skip(next, optionNames)); ok && (m.bracketed || next.is(optionNames)) && r.endsReply(m.next) {
			return r.optionsAt(r.skip(next, optionNames), hinted)
		}
	}
	return statement{}, false
}

// correctionAfter reads what takes an answer back without the word for one: "Wait, it's C", "Sorry, that is wrong".
func (r *reply) correctionAfter(t, next token, before *sentence) (statement, bool) {
	if !before.retracting || before.conditional || r.held.weight == 0 {
		return statement{}, false
	}
	subject := before.recent[0]
	if subject.is(modals) {
		subject = before.recent[1]
	}
	switch {
	case t.word == "that's", t.word == "is" && subject.word == "that":
		return statement{Range: next.Range, weight: stated}, next.word == "wrong" || next.word == "incorrect"
	case t.word == "it's", t.word == "meant", t.is(verbLinks) && subject.word == "it",
		t.word == ":" && subject.word == "correction", t.word == "," && subject.word == "no":
		next = r.skip(next, fillers)
		if m, ok := r.mentionAt(next); ok && !m.next.is(predicates) {
			return r.optionsAt(next, stated)
		}
	}
	return statement{}, false
}

func (r *reply) endsReply(t token) bool { return r.skip(t, trailers).word == "" }
