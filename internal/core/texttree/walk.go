package texttree

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/core/fence"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/text"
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
	first := jsonscan.First(n.Text)
	startsAsJSON := first == '{' || first == '[' || first == '"'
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

// decodeEmbedded reads the JSON that stands in prose, in code blocks and between them.
func (l *Levels) decodeEmbedded(n *Node, depth int, visit Visitor) (err error) {
	decode := func(r text.Range) {
		err = cmp.Or(err, l.decode(l[depth].Set(n, Verbatim(n.Text, r)), depth+1, false, false, visit))
	}
	from := 0
	for block := range fence.Blocks(n.Text) {
		eachUnfenced(n.Text[:block.Start], from, decode)
		decode(block)
		from = block.End
	}
	eachUnfenced(n.Text, from, decode)
	return err
}

// eachUnfenced visits each object or list, from an offset on, that opens with a string and has an escape.
// A stream suspects escapes from that string's quote on, so nothing before it may be decoded.
func eachUnfenced(s string, from int, visit func(text.Range)) {
	if !strings.Contains(s[from:], `"`) {
		return
	}
	for found := range jsonscan.Find(s[from:]) {
		found = found.Shifted(from)
		value := s[found.Start:found.End]
		inner := strings.TrimLeft(value, "{[ \t\r\n")
		if !strings.HasPrefix(inner, `"`) || !strings.Contains(inner, `\`) {
			continue
		}
		if !jsonscan.Valid(value) {
			found.Start = found.End - len(inner)
		}
		visit(found)
	}
}
