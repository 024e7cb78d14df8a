package texttree

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/search"
)

var errEncodings = fmt.Errorf("JSON is nested in JSON strings more than %d deep", search.MaxEncodings)

// A Visitor searches a node. It returns true if a piece of the node, with no
// escape in it, could still match on its own, as ^secret can.
type Visitor func(*Node) (piecesMayMatch bool)

// Levels is the memory of a walk: one node for each depth of decoding.
type Levels [search.MaxEncodings]Node

// Walk visits a node, and then the JSON strings that it holds. With anyEscapes, they are decoded even
// where it is not JSON. The error is for text that lay too deep to be visited.
func (l *Levels) Walk(n *Node, anyEscapes bool, visit Visitor) error {
	return l.decode(n, 0, anyEscapes, visit(n), visit)
}

// readPiece visits a piece of a node that is at the given depth.
func (l *Levels) readPiece(parent *Node, piece Piece, depth int, visit Visitor) error {
	n := l[depth].Set(parent, piece)
	return l.decode(n, depth+1, false, visit(n), visit)
}

// decode reads what a program that parses the node would see: its decoded strings.
func (l *Levels) decode(n *Node, depth int, anyEscapes, piecesMayMatch bool, visit Visitor) error {
	startsAsJSON := opensJSON(n.Text)
	switch {
	case !startsAsJSON && !anyEscapes && !n.hasEscape():
		// Prose, which nothing would decode.
	case !piecesMayMatch && !n.hasEscape():
		// Its strings would show nothing new.
	case depth == search.MaxEncodings:
		return errEncodings
	case startsAsJSON && n.JSONFault() == "":
		return l.readStrings(n, depth, piecesMayMatch, visit)
	case anyEscapes || startsAsJSON && n.hasEscape():
		// JSON that was cut off, which lenient clients parse all the same.
		if whole := Decoded(n.Text, 0); len(whole.Text) < len(n.Text) {
			return l.readPiece(n, whole, depth, visit)
		}
	case n.hasEscape():
		return l.decodeEmbedded(n, depth, visit)
	}
	return nil
}

func (l *Levels) readStrings(n *Node, depth int, evenUnescaped bool, visit Visitor) (err error) {
	for token := range jsonscan.Tokens(n.Text) {
		if s := n.Text[token.Start:token.End]; s[0] == '"' && (evenUnescaped || strings.Contains(s, `\`)) {
			err = cmp.Or(err, l.readPiece(n, Decoded(s[1:len(s)-1], token.Start+1), depth, visit))
		}
	}
	return err
}

func (l *Levels) decodeEmbedded(n *Node, depth int, visit Visitor) (err error) {
	for _, r := range n.embeddedJSON() {
		err = cmp.Or(err, l.decode(l[depth].Set(n, Verbatim(n.Text, r)), depth+1, false, false, visit))
	}
	return err
}
