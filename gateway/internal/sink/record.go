package sink

import (
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/scorers"
)

type recordedCase struct {
	ID    string            `json:"id"`
	Input []recordedMessage `json:"input,omitempty"`
	scorers.Reply
	Traffic  string           `json:"assay_traffic"`
	Call     scorers.Call     `json:"assay_call,omitzero"`
	Metadata recordedMetadata `json:"metadata"`
}

type recordedMetadata struct {
	API     string `json:"api"`
	Path    string `json:"path"`
	Model   string `json:"model,omitempty"`
	Outcome string `json:"outcome"`
	Suite   string `json:"suite"`
	transaction.Label
}

// A recordedMessage is read back as the same content and parts.
type recordedMessage struct {
	Role string `json:"role"`
	// Content is a string, or a list of them where it came in blocks.
	Content any      `json:"content"`
	Other   []string `json:"other_text,omitempty"`
}

// appendCases appends a case for each choice, as it was before any redaction.
func (e *Entry) appendCases(dst []byte) []byte {
	choices := e.Choices()
	for _, c := range choices {
		recorded := recordedCase{
			ID:       e.ID,
			Reply:    c.Reply(),
			Traffic:  c.Traffic,
			Call:     *c.Call,
			Metadata: recordedMetadata{API: e.apiName(), Path: e.Path, Model: e.Model, Outcome: string(e.Outcome), Suite: e.Hash, Label: e.Label},
		}
		for _, m := range c.Messages {
			recorded.Input = append(recorded.Input, recordMessage(m))
		}
		if len(choices) > 1 {
			recorded.ID += "." + strconv.Itoa(c.Index)
		}
		dst = append(dst, jsonscan.Encode(recorded)...)
		dst = append(dst, '\n')
	}
	return dst
}

// recordMessage tells the parts that the content was joined from apart from the others.
func recordMessage(m scorers.Message) recordedMessage {
	recorded := recordedMessage{Role: m.Role, Content: m.Content}
	var blocks []string
	rest := m.Content
	for _, part := range m.Parts {
		if after, isBlock := strings.CutPrefix(rest, part); isBlock {
			blocks, rest = append(blocks, part), after
		} else {
			recorded.Other = append(recorded.Other, part)
		}
	}
	if len(blocks) > 1 && rest == "" {
		recorded.Content = blocks
	}
	return recorded
}
