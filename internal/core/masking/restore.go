package masking

import (
	"sort"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

// A Restorer finds a table's placeholders in one text of a reply, while it arrives. However
// the text is split, it finds the same ones. It reads each byte once at each depth of JSON.
type Restorer struct {
	table *Table
	// everyValue is set for a tool's arguments. Other text gets only the values that a user's message held.
	everyValue bool

	read   int
	top    level
	places []Place
	// Bytes is about how much memory the places take, and will once their values are written.
	Bytes int
}

// A Place is where a placeholder stands in a text.
type Place struct {
	text.Range
	value *value
	// depth counts the JSON strings that it lies within.
	depth int
}

// Value returns what to write there.
func (p Place) Value() string {
	s := p.value.spelling
	for range p.depth {
		quoted := jsonscan.AppendString(nil, s)
		s = text.View(quoted[1 : len(quoted)-1])
	}
	return s
}

// Restorer begins a text. With isJSON it is known to be JSON; otherwise its start says whether it is.
func (t *Table) Restorer(everyValue, isJSON bool) *Restorer {
	const costOfRestorer = 400
	r := &Restorer{table: t, everyValue: everyValue, Bytes: costOfRestorer}
	if isJSON {
		r.top.state = betweenStrings
	}
	return r
}

// Read takes all of the text so far.
func (r *Restorer) Read(s string) {
	for ; r.read < len(s); r.read++ {
		r.step(&r.top, 0, s[r.read], text.Range{Start: r.read, End: r.read + 1})
	}
}

// Safe returns how many bytes of the text no later byte can make part of a placeholder.
func (r *Restorer) Safe() int {
	safe := r.read
	for l := &r.top; l != nil; l = l.inner {
		if len(l.name) > 0 {
			safe = min(safe, l.nameStart)
		}
		if len(l.escape) > 0 {
			safe = min(safe, l.escapeStart)
		}
	}
	return safe
}

// Within returns the places that overlap a range, in order.
func (r *Restorer) Within(at text.Range) []Place {
	first := sort.Search(len(r.places), func(i int) bool { return r.places[i].End > at.Start })
	end := sort.Search(len(r.places), func(i int) bool { return r.places[i].Start >= at.End })
	return r.places[first:max(first, end)]
}

// Restore returns a whole text with its values put back.
func (t *Table) Restore(s string, everyValue bool) string {
	r := t.Restorer(everyValue, false)
	r.Read(s)
	var restored strings.Builder
	at := 0
	for _, place := range r.places {
		restored.WriteString(s[at:place.Start])
		restored.WriteString(place.Value())
		at = place.End
	}
	if at == 0 {
		return s
	}
	return restored.String() + s[at:]
}

// A level follows the text, or the content of a JSON string in the level above it. Its offsets are the text's.
type level struct {
	state syntax
	// name is what there is of a placeholder, from its opening bracket.
	name      []byte
	nameStart int
	// escape is one that is not complete yet.
	escape      []byte
	escapeStart int
	inner       *level
}

type syntax uint8

const (
	unopened syntax = iota
	// opened is after a bracket, until a quote shows that this is JSON or a word that it is not.
	opened
	prose
	betweenStrings
	inString
)

// step takes a level's next byte, which is written at the given place.
func (r *Restorer) step(l *level, depth int, c byte, at text.Range) {
	if l.state == inString {
		r.stepInString(l, depth, c, at)
		return
	}
	r.match(l, depth, c, at)
	l.state = l.state.after(c)
	if l.state == inString {
		l.openString(depth)
	}
}

// after returns the state that a byte outside any string leads to.
func (s syntax) after(c byte) syntax {
	switch {
	case s == prose || c <= ' ':
		return s
	case c == '"' && s != unopened:
		return inString
	case s == betweenStrings:
		return s
	case c == '{' || c == '[':
		return opened
	case s == opened && (text.IsASCIIDigit(c) || strings.IndexByte(",.-]}", c) >= 0):
		return opened
	}
	return prose
}

func (l *level) openString(depth int) {
	if l.inner == nil {
		l.inner = &level{}
	}
	if depth+1 == maxDepth {
		l.inner.state = prose
	}
}

func (l *level) closeString() {
	l.state = betweenStrings
	for below := l.inner; below != nil; below = below.inner {
		*below = level{name: below.name[:0], escape: below.escape[:0], inner: below.inner}
	}
}

func (r *Restorer) stepInString(l *level, depth int, c byte, at text.Range) {
	const unicodeEscapeBytes = len(`\u0000`)
	switch {
	case len(l.escape) > 0 && c == '[':
		// No escape has a bracket, so the backslash is the text's own, as in C:\Users\[NAME_1].
		l.escape = l.escape[:0]
		r.step(l.inner, depth+1, c, at)
	case len(l.escape) > 0:
		l.escape = append(l.escape, c)
		if l.escape[1] == 'u' && len(l.escape) < unicodeEscapeBytes {
			return
		}
		// A placeholder is ASCII, so the first byte of any other character is enough to end one.
		decoded := jsonscan.Unescape(text.View(l.escape))[0]
		l.escape = l.escape[:0]
		r.step(l.inner, depth+1, decoded, text.Range{Start: l.escapeStart, End: at.End})
	case c == '\\':
		l.escape, l.escapeStart = append(l.escape, c), at.Start
	case c == '"':
		l.closeString()
	default:
		r.step(l.inner, depth+1, c, at)
	}
}

func (r *Restorer) match(l *level, depth int, c byte, at text.Range) {
	const costOfPlace, copiesOfValue = 64, 4
	switch {
	case c == '[':
		l.name, l.nameStart = append(l.name[:0], c), at.Start
	case len(l.name) == 0:
	case isNameByte(c) && len(l.name) < maxPlaceholderBytes:
		l.name = append(l.name, c)
	default:
		v := r.table.byPlaceholder[string(append(l.name, c))]
		l.name = l.name[:0]
		if v != nil && (r.everyValue || v.fromUser) {
			r.places = append(r.places, Place{text.Range{Start: l.nameStart, End: at.End}, v, depth})
			r.Bytes += costOfPlace + copiesOfValue*len(v.spelling)
		}
	}
}
