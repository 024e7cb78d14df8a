package wire

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/jsonpath"
	"github.com/assay/assay/internal/core/jsonscan"
)

// A Decoder reads the documents of one call, in order. What it returns is valid
// until its next call, and no longer than the document.
type Decoder struct {
	api     API
	source  string
	tape    []jsonscan.Node
	claimed []bool
	event   Event
	err     error

	input, output jsonpath.Path // Custom

	calls    int  // the tool calls so far, where they carry no index
	block    int  // Gemini: the number of the block under way
	searched bool // Gemini: a part has shown a call to Google's search
}

// A node is an index into the tape.
type node int32

const (
	root node = 0
	none node = -1
)

var errRepeatedKey = errors.New("the JSON has a key twice, so readers would disagree on its value")

// Reset starts a call to the given API.
func (d *Decoder) Reset(api API) {
	if cap(d.tape) > 1<<12 {
		*d = Decoder{}
	}
	d.api = api
	d.calls, d.block, d.searched = 0, 0, false
}

// Reply reads a whole reply, one event of a stream, or an error body.
func (d *Decoder) Reply(document string) (*Event, error) {
	if !d.load(document) {
		return nil, d.err
	}
	if d.api == Gemini && d.is(root, '[') {
		// Gemini streams as one array where it is not asked for events.
		for item := range d.children(root) {
			d.reply(item)
		}
	} else {
		d.reply(root)
	}
	d.rest(root, 0)
	return &d.event, d.err
}

func (d *Decoder) reply(n node) {
	if d.holdsError(n) {
		d.event.Last, d.event.Failed, d.event.Known = true, true, true
	}
	switch d.api {
	case Chat:
		d.chat(n)
	case Responses:
		d.responses(n)
	case Anthropic:
		d.anthropic(n)
	case Gemini:
		d.gemini(n)
	case Converse:
		d.converse(n)
	case BedrockClaude:
		d.bedrockClaude(n)
	case Completions:
		d.completions(n)
	case Conversations:
		d.conversations(n)
	case Ollama:
		d.ollama(n)
	case Custom:
		d.custom()
	}
}

func (d *Decoder) holdsError(n node) bool {
	return !slices.Contains([]string{"", "false", `""`, "{}"}, d.raw(d.get(n, "error")))
}

func (d *Decoder) load(document string) bool {
	var fault jsonscan.Fault
	d.source, d.err, d.event = document, nil, Event{Fields: d.event.Fields[:0], Finished: d.event.Finished[:0]}
	d.tape, fault = jsonscan.AppendTape(d.tape[:0], document)
	if fault != "" {
		d.err = errors.New(string(fault))
	}
	d.claimed = slices.Grow(d.claimed[:0], len(d.tape))[:len(d.tape)]
	clear(d.claimed)
	return d.err == nil
}

func (d *Decoder) raw(n node) string {
	if n == none {
		return ""
	}
	return d.source[d.tape[n].Start:d.tape[n].End]
}

// is reports whether a value starts with the given byte.
func (d *Decoder) is(n node, first byte) bool { return n != none && d.source[d.tape[n].Start] == first }

func (d *Decoder) children(n node) iter.Seq[node] {
	return func(yield func(node) bool) {
		if n == none {
			return
		}
		for child := n + 1; child < node(d.tape[n].Next); child = node(d.tape[child].Next) {
			if !yield(child) {
				return
			}
		}
	}
}

// items yields the items of a list, or else the value itself. A list of nothing
// but numbers has no items on the tape, and so stands for itself too.
func (d *Decoder) items(n node) iter.Seq[node] {
	return func(yield func(node) bool) {
		if n == none {
			return
		}
		if !d.is(n, '[') || d.hasItems(n) && node(d.tape[n].Next) == n+1 {
			yield(n)
			return
		}
		d.children(n)(yield)
	}
}

// hasItems reports whether a value is a list or an object that is not empty.
func (d *Decoder) hasItems(n node) bool {
	if !d.is(n, '[') && !d.is(n, '{') {
		return false
	}
	next := jsonscan.First(d.raw(n)[1:])
	return next != ']' && next != '}'
}

// first returns the first of the members that is there.
func (d *Decoder) first(n node, keys ...string) node {
	for _, key := range keys {
		if found := d.get(n, key); found != none {
			return found
		}
	}
	return none
}

// get returns a member, or none if it is absent or null. Letter case is ignored,
// as it is by servers and clients written in Go.
func (d *Decoder) get(n node, key string) node {
	found := none
	for child := range d.children(n) {
		if other := d.tape[child].Key; len(other) >= len(key) && other[0]|0x20 == key[0] && (other == key || strings.EqualFold(other, key)) {
			if found != none {
				d.err = errRepeatedKey
			}
			found = child
		}
	}
	if d.is(found, 'n') {
		return none
	}
	return found
}

// word returns what a member says, and claims it as part of the protocol.
func (d *Decoder) word(n node, key string) string {
	n = d.get(n, key)
	if n == none || d.is(n, '{') || d.is(n, '[') {
		return ""
	}
	word := jsonscan.Text(d.raw(n))
	d.claimed[n] = d.claimed[n] || !strings.Contains(word, " ")
	return word
}

func (d *Decoder) number(n node, key string, absent int) int {
	if number, err := strconv.Atoi(d.raw(d.get(n, key))); err == nil {
		return number
	}
	return absent
}

// skip claims the members that hold nothing the model wrote.
func (d *Decoder) skip(n node, isMetadata func(key string) bool) {
	for child := range d.children(n) {
		d.claimed[child] = d.claimed[child] || isMetadata(d.tape[child].Key)
	}
}

// add reports a string as a field.
func (d *Decoder) add(n node, f Field) {
	if d.is(n, '"') {
		d.addValue(n, f)
	}
}

// addValue reports a string's content, or any other value as it is written.
func (d *Decoder) addValue(n node, f Field) {
	if n == none {
		return
	}
	d.claimed[n], f.Raw = true, !d.is(n, '"')
	f.Text, f.Start, f.End = jsonscan.Text(d.raw(n)), int(d.tape[n].Start), int(d.tape[n].End)
	if f.Text != "" {
		d.event.Fields = append(d.event.Fields, f)
	}
}

func (d *Decoder) finish(choice int, reason string) {
	if reason != "" {
		d.event.Finished = append(d.event.Finished, Finish{choice, strings.Clone(reason)})
	}
}

func (d *Decoder) usage(n node, input, output string) {
	if n != none {
		d.event.Usage = Usage{Input: d.number(n, input, 0), Output: d.number(n, output, 0)}
	}
}

// logprobs reports the chosen tokens as one text, and the others that were considered as another.
func (d *Decoder) logprobs(n node, f Field, blank string) {
	if n == none {
		return
	}
	const chosen, considered = 0, 1
	var tokens [2]strings.Builder
	var walk func(n node, list int)
	walk = func(n node, list int) {
		for child := range d.children(n) {
			switch key := d.tape[child].Key; {
			case d.is(child, '"'):
				tokens[list].WriteString(jsonscan.Text(d.raw(child)))
				if list == considered {
					tokens[list].WriteByte('\n')
				}
			case strings.HasPrefix(key, "top"):
				walk(child, considered)
			default:
				walk(child, list)
			}
		}
	}
	walk(n, chosen)
	d.claimed[n] = true
	f.Kind, f.Blank, f.Start, f.End = Logprobs, blank, int(d.tape[n].Start), int(d.tape[n].End)
	for i := range tokens {
		f.Text = tokens[i].String()
		if f.Text != "" {
			d.event.Fields = append(d.event.Fields, f)
		}
		f.Mode = Alone
	}
}
