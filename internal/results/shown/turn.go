package shown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/provider/wire"
)

// addTurn gives each string of a message its kind. Checks read the message's words as one text,
// and then each of its strings alone, the words among them.
func (l *layout) addTurn(t turn) {
	l.open(t.Role)
	wordsKind := TextPart
	if t.Role == wire.RoleTool {
		wordsKind = ResultPart
	}
	if t.Parts == nil {
		l.addWhole(t.span, wordsKind, "", t.Content)
		return
	}
	// Each string's place, once it has one.
	places := make([]place, len(t.Parts))
	isWords := wordsAmong(t.Parts, t.Content)
	calls := l.callsAmong(t, isWords)
	toolName := l.toolNameAmong(t, isWords)
	if t.Content != "" && !slices.Contains(isWords, true) {
		l.addWhole(t.span, wordsKind, "", t.Content)
	}
	for i, text := range t.Parts {
		call := slices.IndexFunc(calls, func(c callStrings) bool { return c.name == i || c.arguments == i })
		switch {
		case places[i].part != "":
		case isWords[i] || i == toolName:
			l.addWords(t, wordsKind, isWords, toolName, places)
		case call >= 0:
			l.addCall(t.Parts, calls[call], places)
		default:
			places[i] = place{part: l.add(l.kindOf(t.Role, text), "", text), text: text}
		}
	}
	for i, p := range places {
		p.span = t.span + "." + transcript.OtherPart(i)
		l.places = append(l.places, p)
	}
}

// addWords makes one part of a message's words. The index of its tool's name is -1 if it has none.
func (l *layout) addWords(t turn, kind Kind, isWords []bool, toolName int, places []place) {
	name := ""
	if toolName >= 0 {
		name = t.Parts[toolName]
	}
	id := l.addWhole(t.span, kind, name, t.Content)
	if toolName >= 0 {
		places[toolName] = place{part: id, inName: true, text: name}
	}
	before := 0
	for i, text := range t.Parts {
		if isWords[i] {
			places[i] = place{from: -before, part: id, text: t.Content}
			before += len(text)
		}
	}
}

// kindOf is for a string that is neither a message's words nor a call.
func (l *layout) kindOf(role, text string) Kind {
	if role == wire.RoleTool && jsonscan.First(text) == '{' {
		return ResultPart
	}
	return cmp.Or(l.kinds[text], OtherPart)
}

// wordsAmong finds the strings that the content was joined from.
func wordsAmong(parts []string, content string) []bool {
	isWords := make([]bool, len(parts))
	// A tool's name may be how its result begins.
	if whole := slices.Index(parts, content); whole >= 0 {
		isWords[whole] = true
		return isWords
	}
	for i, text := range parts {
		content, isWords[i] = strings.CutPrefix(content, text)
	}
	if content != "" {
		clear(isWords)
	}
	return isWords
}

// callStrings has the indexes of a call's name and its arguments among a message's strings. Arguments is -1 if it has none.
type callStrings struct{ name, arguments int }

// callsAmong takes the calls that the message holds from those that the layout has learnt.
func (l *layout) callsAmong(t turn, isWords []bool) (found []callStrings) {
	if t.Role != wire.RoleAssistant {
		return nil
	}
	taken := slices.Clone(isWords)
	find := func(text string) int {
		for i, part := range t.Parts {
			if !taken[i] && part == text {
				return i
			}
		}
		return -1
	}
	l.calls = slices.DeleteFunc(l.calls, func(call transcript.Part) bool {
		at := callStrings{find(call.Name), find(call.Text)}
		if at.name < 0 || at.arguments < 0 && call.Text != "" {
			return false
		}
		taken[at.name] = true
		if at.arguments >= 0 {
			taken[at.arguments] = true
		}
		found = append(found, at)
		return true
	})
	return found
}

func (l *layout) addCall(parts []string, call callStrings, places []place) {
	arguments := ""
	if call.arguments >= 0 {
		arguments = parts[call.arguments]
	}
	id := l.add(CallPart, parts[call.name], arguments)
	places[call.name] = place{part: id, inName: true, text: parts[call.name]}
	if call.arguments >= 0 {
		places[call.arguments] = place{part: id, text: arguments}
	}
}

// toolNameAmong returns the index of the string by which a tool's result names its tool, or -1.
func (l *layout) toolNameAmong(t turn, isWords []bool) int {
	// A result that is empty leaves only the name.
	isOneResult := slices.Contains(isWords, true) || len(t.Parts) == 1
	if t.Role != wire.RoleTool || !isOneResult {
		return -1
	}
	for i, text := range t.Parts {
		if !isWords[i] && l.tools[text] {
			return i
		}
	}
	return -1
}
