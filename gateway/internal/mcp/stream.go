package mcp

import (
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/run/transaction"
)

// A Stream checks a response of server-sent events. It holds one event at a time, however long the stream runs.
type Stream struct {
	exchange *Exchange
	maxBytes int
	framer   transaction.EventFramer
	// held is the start of the next event.
	held []byte
}

// Stream begins a response whose events may each have up to maxBytes.
func (e *Exchange) Stream(maxBytes int) *Stream { return &Stream{exchange: e, maxBytes: maxBytes} }

// HeldBytes returns how much memory the stream holds.
func (s *Stream) HeldBytes() int { return cap(s.held) }

// Feed takes the stream's next bytes, cut anywhere, and returns those that may be sent. With last,
// nothing follows them. Send them even with a refusal, which ends the stream, and then its [Stream.Ending].
func (s *Stream) Feed(bytes []byte, last bool) (released []byte, refusal *transaction.Refusal) {
	s.held = append(s.held, bytes...)
	rest := s.held
	for len(rest) > 0 && refusal == nil {
		event := s.framer.Next(text.View(rest), last)
		if event.Size > s.maxBytes || event.Size == 0 && len(rest) > s.maxBytes {
			return released, s.exchange.Unsendable(transaction.ErrTooLarge)
		}
		if event.Size == 0 {
			break
		}
		var shown string
		shown, refusal = s.check(text.View(rest[:event.Size]), event)
		released, rest = append(released, shown...), rest[event.Size:]
	}
	if len(rest) < len(s.held) {
		// A copy, so that a large event's memory is not kept for as long as the stream.
		s.held = append([]byte(nil), rest...)
	}
	return released, refusal
}

func (s *Stream) check(written string, event transaction.Event) (string, *transaction.Refusal) {
	e := s.exchange
	// A decision outlives the stream's buffer.
	data := strings.Clone(event.Data)
	otherPasses := event.Other == "" || e.checkText(event.Other, true) == nil
	shown := data
	if strings.TrimSpace(data) != "" {
		messages, isBatch, err := parse(data)
		if err == nil {
			shown = e.checkDocument(data, messages, isBatch)
		} else if refusal := e.UnreadableReply(err); refusal != nil && e.Awaits() {
			// It may have been the response, for which the client would then wait for ever.
			return "", refusal
		} else if refusal != nil {
			shown = ""
		}
	}
	if otherPasses && shown == data {
		return written, nil
	}
	return keptFields(written) + asEvent(shown), nil
}

// keptFields returns the lines that a client resumes a stream by, so that it resumes after an event that was left out.
func keptFields(event string) string {
	var kept strings.Builder
	for line := range strings.FieldsFuncSeq(event, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if strings.HasPrefix(line, "id:") || strings.HasPrefix(line, "retry:") {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// asEvent ends an event with the JSON, or with no data if there is none.
func asEvent(json string) string {
	if strings.TrimSpace(json) == "" {
		return "\n"
	}
	return "event: message\ndata: " + string(jsonscan.AppendOneLine(nil, strings.TrimSpace(json))) + "\n\n"
}

// Ending answers each request that is still waiting.
func (s *Stream) Ending(refusal *transaction.Refusal) (events []byte) {
	for _, r := range s.exchange.pending {
		events = append(events, asEvent(r.answer(refusal))...)
	}
	return events
}
