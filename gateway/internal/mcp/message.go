// Package mcp guards the Model Context Protocol's Streamable HTTP. It finds the
// text in each message, has it checked, and answers in the protocol's own terms for what may not pass.
//
// It keeps nothing between HTTP requests, and knows no socket.
package mcp

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/transaction"
)

const callTool = "tools/call"

// The senders of a message.
const (
	client = transaction.Client
	server = "server"
)

var (
	errNotJSON    = errors.New("it is not JSON in UTF-8")
	errNotMessage = errors.New("it is not JSON-RPC")
)

// A value is valid JSON, and where it starts in its document.
type value struct {
	json  string
	start int
}

func (v value) end() int { return v.start + len(v.json) }

// is reports whether the value opens with the byte. One that is absent opens with none.
func (v value) is(opener byte) bool { return v.json != "" && v.json[0] == opener }

// text returns a string's content, and "" for any other value.
func (v value) text() string {
	if !v.is('"') {
		return ""
	}
	return jsonscan.Text(v.json)
}

// A member is an item of an object or of an array.
type member struct {
	value
	key string
	// whole has the key as well.
	whole value
}

// members yields nothing for a value that is not an object or an array.
func (v value) members() iter.Seq[member] {
	return func(yield func(member) bool) {
		if !v.is('{') && !v.is('[') {
			return
		}
		from := jsonscan.SkipSpace(v.json, 1)
		for c := jsonscan.Enter(v.json, 0); c.Next(); {
			m := member{key: c.Key, value: value{start: v.start + c.Offset}}
			m.json = c.Raw()
			m.whole = value{v.json[from:c.Offset], v.start + from}
			if !yield(m) {
				return
			}
			afterComma := jsonscan.SkipSpace(v.json, c.Offset) + 1
			from = jsonscan.SkipSpace(v.json, afterComma)
		}
	}
}

// pick fills in the members that decide what a message does. It refuses one that is repeated
// or is in another letter case, since parsers differ over which of those they read.
func (v value) pick(wanted map[string]*value) error {
	for m := range v.members() {
		for key, into := range wanted {
			if !strings.EqualFold(m.key, key) {
				continue
			}
			if m.key != key || into.json != "" {
				return fmt.Errorf("its key %q is repeated, or is in another letter case", key)
			}
			*into = m.value
		}
	}
	return nil
}

// A message is one request, notification or response.
type message struct {
	value
	id, method, params, result, failure value
}

// parse returns a document's one message, or those of its batch.
func parse(document string) (messages []message, isBatch bool, err error) {
	if !jsonscan.Valid(document) {
		return nil, false, errNotJSON
	}
	root := value{strings.TrimSpace(document), jsonscan.SkipSpace(document, 0)}
	if !root.is('[') {
		m, err := parseMessage(root)
		return []message{m}, false, err
	}
	for item := range root.members() {
		if len(messages) == maxBatch {
			return nil, true, fmt.Errorf("it is a batch of more than %d", maxBatch)
		}
		m, err := parseMessage(item.value)
		if err != nil {
			return nil, true, err
		}
		messages = append(messages, m)
	}
	return messages, true, nil
}

const maxBatch = 1000

func parseMessage(v value) (message, error) {
	m := message{value: v}
	err := v.pick(map[string]*value{"id": &m.id, "method": &m.method, "params": &m.params, "result": &m.result, "error": &m.failure})
	if err != nil {
		return m, err
	}
	isWellFormed := m.method.is('"') || m.method.json == "" && (m.result.json != "" || m.failure.json != "")
	if !isWellFormed || m.id.is('{') || m.id.is('[') {
		return m, errNotMessage
	}
	return m, nil
}

func (m *message) isResponse() bool { return m.method.json == "" }

func (m *message) isRequest() bool { return !m.isResponse() && m.id.json != "" && m.id.json != "null" }

// callsTool allows for a server that is lenient about the method's spelling.
func (m *message) callsTool() bool {
	return strings.EqualFold(strings.TrimSpace(m.method.text()), callTool)
}

// get returns an object's first member with the key.
func (v value) get(key string) value {
	if !v.is('{') {
		return value{}
	}
	for m := range v.members() {
		if m.key == key {
			return m.value
		}
	}
	return value{}
}
