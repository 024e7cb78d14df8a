// Package masking puts placeholders such as [EMAIL_1] in place of the values in a
// conversation, and puts the values back in a reply.
//
// It keeps nothing between requests. A value's number depends only on the turns up to its
// first, so a conversation that has grown is masked with the numbers that it had before.
package masking

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/text"
)

// A Table holds what each of a request's placeholders stands for. It does not point into the request.
type Table struct {
	byPlaceholder map[string]*value
	// Bytes is about how much memory it takes.
	Bytes int
}

// A value is one thing to hide, however it is spelt.
type value struct {
	// spelling is the first that it had.
	spelling    string
	placeholder string
	// turn is where it got its placeholder.
	turn int
	// fromUser is set once a user's message has held it.
	fromUser bool
}

const (
	// otherLabel is for what a check of the suite's own finds. The check's name could give the value away.
	otherLabel = "VALUE"
	// maxPlaceholderBytes is above the size of any that is made.
	maxPlaceholderBytes = 32
	// maxCountedPast is the highest of a request's own numbers that the count goes on from.
	maxCountedPast = 999_999
	costOfValue    = 200
)

// A numbering gives out placeholders, past those that the conversation has held so far.
type numbering struct {
	last map[string]int // by label
	// huge are the placeholders whose numbers are too high to count on from.
	huge map[string]bool
}

func (n *numbering) next(kind string) string {
	label := cmp.Or(strings.ToUpper(kind), otherLabel)
	for {
		n.last[label]++
		placeholder := "[" + label + "_" + strconv.Itoa(n.last[label]) + "]"
		if !n.huge[placeholder] {
			return placeholder
		}
	}
}

// passThoseIn keeps any placeholder that a text holds from being given out later.
func (n *numbering) passThoseIn(s string) {
	for {
		start := strings.IndexByte(s, '[')
		if start < 0 {
			return
		}
		s = s[start:]
		end := 1
		for end < min(len(s), maxPlaceholderBytes) && isNameByte(s[end]) {
			end++
		}
		if end < len(s) && s[end] == ']' {
			n.pass(s[:end+1])
		}
		s = s[end:]
	}
}

func (n *numbering) pass(placeholder string) {
	gap := strings.LastIndexByte(placeholder, '_')
	if gap < 0 {
		return
	}
	label := placeholder[1:gap]
	number, err := strconv.Atoi(placeholder[gap+1 : len(placeholder)-1])
	switch {
	case err != nil:
	case number > maxCountedPast:
		n.huge[placeholder] = true
	default:
		n.last[label] = max(n.last[label], number)
	}
}

// isNameByte reports whether a byte can stand between a placeholder's brackets.
func isNameByte(c byte) bool { return 'A' <= c && c <= 'Z' || text.IsASCIIDigit(c) || c == '_' }
