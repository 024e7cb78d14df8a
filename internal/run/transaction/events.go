package transaction

import "strings"

// IsEventStream reports whether a content type is that of server-sent events.
func IsEventStream(contentType string) bool { return hasMediaType(contentType, "text/event-stream") }

func hasMediaType(contentType, mediaType string) bool {
	return strings.EqualFold(contentType[:min(len(contentType), len(mediaType))], mediaType)
}

// An Event is one server-sent event.
type Event struct {
	// Size is 0 while the event is incomplete.
	Size int
	// Data has spaces in place of what lies between its lines.
	Data string
	// Other is its comments, and the fields that have no meaning.
	Other string
}

// An EventFramer cuts a stream into server-sent events, in time that does not depend on how it is split.
type EventFramer struct{ framer eventFramer }

// Next returns the event that s starts with. Until that is complete, each s
// extends the one before. With last, nothing follows s.
func (e *EventFramer) Next(s string, last bool) Event {
	f := e.framer.next(s, last)
	return Event{Size: f.size, Data: f.data, Other: f.other}
}
