// Package texttree holds a text of a reply with the texts that are taken from it: an answer after
// its thinking, a code block, a decoded JSON string. A place in any of them can be traced to the root.
package texttree

import (
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/text"
)

// A Piece is text taken from within another.
type Piece struct {
	Text string
	// Source is the piece as it stands in the other, at Offset. It differs from
	// Text where that was decoded.
	Source string
	Offset int
	// Built is set where Text does not stand in the other at all.
	Built bool
}

// Verbatim returns a range of s as it is written.
func Verbatim(s string, r text.Range) Piece {
	return Piece{Text: s[r.Start:r.End], Source: s[r.Start:r.End], Offset: r.Start}
}

// Decoded returns the content of a JSON string, which stands at the offset, with its escapes undone.
func Decoded(source string, offset int) Piece {
	return Piece{Text: jsonscan.Unescape(source), Source: source, Offset: offset}
}

// A Node is a text that is graded on its own. It keeps what any check has worked
// out about it, so that no pass over the text is made twice. Setting it again reuses its memory.
type Node struct {
	Piece
	// Name is what a span calls a root.
	Name   string
	Forms  search.Text
	parent *Node

	known       knownFacts
	fault       jsonscan.Fault
	faultOffset int
	escaped     bool
	embedded    []text.Range
	words       int
}

type knownFacts struct{ fault, escaped, embedded, words bool }

// Set makes the node a piece of its parent, and returns it.
func (n *Node) Set(parent *Node, from Piece) *Node {
	n.Piece = from
	n.parent = parent
	n.known = knownFacts{}
	n.Forms.Reset(from.Text)
	return n
}

// SetRoot makes the node one whole text of a reply.
func (n *Node) SetRoot(name, s string) {
	n.Set(nil, Piece{Text: s})
	n.Name = name
}

// JSONFault returns why the text is not JSON, or "".
func (n *Node) JSONFault() jsonscan.Fault {
	if !n.known.fault {
		n.faultOffset, n.fault = jsonscan.Check(n.Text)
		n.known.fault = true
	}
	return n.fault
}

// FaultOffset returns where the text stops being JSON.
func (n *Node) FaultOffset() int {
	n.JSONFault()
	return n.faultOffset
}

func (n *Node) hasEscape() bool {
	if !n.known.escaped {
		n.escaped = strings.Contains(n.Text, `\`)
		n.known.escaped = true
	}
	return n.escaped
}

// WordCount returns how many words the text has.
func (n *Node) WordCount() int {
	if !n.known.words {
		n.words, _ = text.Words(n.Text, len(n.Text))
		n.known.words = true
	}
	return n.words
}

// Whole returns the range of all of the text.
func (n *Node) Whole() text.Range { return text.Range{End: len(n.Text)} }

// TraceToRoot changes ranges of the node into those of its root, and returns the root's name.
// They must be in order and must not overlap.
func (n *Node) TraceToRoot(ranges []text.Range) (root string) {
	for ; n.parent != nil; n = n.parent {
		if !n.Built && len(n.Source) != len(n.Text) {
			jsonscan.Reescape(n.Source, ranges)
		}
		for i, r := range ranges {
			if n.Built {
				ranges[i] = n.parent.Whole()
			} else {
				ranges[i] = r.Shifted(n.Offset)
			}
		}
	}
	return n.Name
}
