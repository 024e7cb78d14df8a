package transaction

import (
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/wire"
)

// A StandIn is the suite's own reply, gateway.on_block.reply, as it answers one blocked call.
type StandIn struct {
	// ID and Created, in Unix seconds, are the gateway's for the call.
	ID      string
	Created int64

	text, model string
}

// A standInShape writes a stand-in as one API's model would write a refusal.
type standInShape struct {
	whole func(r StandIn) object
	// events are a whole stream, or the rest of one that has come so far.
	events func(r StandIn, sent progress) []namedEvent
	// follow takes the JSON of a stream's next event. It may be nil.
	follow func(p *progress, event string)
}

// standInShapeOf returns nil for an API whose blocks stay errors.
func standInShapeOf(api wire.API) *standInShape {
	switch api {
	case wire.Chat:
		return &standInShape{whole: chatStandIn, events: chatStandInEvents, follow: followChat}
	case wire.Responses:
		return &standInShape{whole: responsesStandIn, events: responsesStandInEvents, follow: followResponses}
	case wire.Anthropic, wire.BedrockClaude:
		return &standInShape{whole: anthropicStandIn, events: anthropicStandInEvents, follow: followAnthropic}
	case wire.Gemini:
		return &standInShape{whole: geminiStandIn, events: geminiStandInEvents}
	case wire.Converse:
		return &standInShape{whole: converseStandIn, events: converseStandInEvents, follow: followConverse}
	case wire.Completions:
		return &standInShape{whole: completionStandIn, events: completionStandInEvents, follow: followChat}
	case wire.Ollama:
		return &standInShape{whole: ollamaStandIn, events: ollamaStandInEvents}
	}
	return nil
}

// progress is how far a stream has come with some event. Its zero value is before the first.
type progress struct {
	// begun is set once the event that opens the reply has come, and id is the provider's for the reply.
	begun bool
	id    string
	// blocks counts the blocks, items or choices that have begun. openBlock is the type of the last, until it ends.
	blocks    int
	openBlock string
	// spoke is set once there is some of an answer.
	spoke bool
	// indivisible is set inside a stretch of events that a client must get all or none of.
	indivisible bool
	// sequenceNumber is that of the next event. It is set only for the ending.
	sequenceNumber int
}

// standInShape returns nil unless a block of this call is answered with a reply.
func (t *Transaction) standInShape() *standInShape {
	if t.policy.blockReply == "" || t.route.Treatment != CheckBoth {
		return nil
	}
	return standInShapeOf(t.route.API)
}

// noteWantsStream reads the request only where a stand-in may have to answer it.
func (t *Transaction) noteWantsStream(body string) {
	if t.policy.blockReply != "" && jsonscan.Valid(body) {
		asked := member(body, "stream")
		// Ollama streams unless it is told not to.
		t.wantsStream = asked == "true" || t.route.API == wire.Ollama && asked != "false"
	}
}

func (t *Transaction) completed(r StandIn) StandIn {
	r.text, r.model = t.policy.blockReply, t.decision.Model
	return r
}

// A WholeStandIn is the body of a stand-in, for a call whose reply has not begun.
type WholeStandIn struct {
	ContentType string
	Body        []byte
	Streamed    bool
}

// StandIn returns the reply to send in place of a refusal's error, or nil to send the error.
// With asEvents, the call's URL asks for server-sent events.
func (t *Transaction) StandIn(refusal *Refusal, r StandIn, asEvents bool) *WholeStandIn {
	shape := t.standInShape()
	if shape == nil || refusal.Outcome != Blocked {
		return nil
	}
	r = t.completed(r)
	contentType, framer := t.askedFraming(asEvents)
	if framer == nil {
		return &WholeStandIn{ContentType: contentType, Body: []byte(jsonscan.Encode(shape.whole(r)))}
	}
	return &WholeStandIn{ContentType: contentType, Body: framer.appendEnding(nil, shape.events(r, progress{}), false), Streamed: true}
}

// askedFraming returns how the client expects its reply. The framer is nil for one that is whole.
func (t *Transaction) askedFraming(asEvents bool) (contentType string, _ framer) {
	switch {
	case t.route.awsStream:
		return awsEventStream, t.newAWSFramer()
	case t.route.API == wire.Ollama && t.wantsStream:
		return jsonLines, &lineFramer{}
	case t.route.geminiStream && !asEvents:
		return "application/json", &arrayFramer{}
	case t.route.geminiStream || t.wantsStream:
		return "text/event-stream", &eventFramer{}
	}
	return "application/json", nil
}

// follow returns how far the stream has come with an event, or nil if no stand-in could need to know.
func (s *Stream) follow(event string, pieces []piece) *progress {
	if s.standIn == nil {
		return nil
	}
	if s.standIn.follow != nil && jsonscan.Valid(event) {
		s.standIn.follow(&s.arrived, event)
	}
	for _, p := range pieces {
		s.arrived.spoke = s.arrived.spoke || p.text.Kind == wire.Output
	}
	s.unfinished++
	if !s.arrived.indivisible {
		s.unfinished = 0
	}
	return new(s.arrived)
}

// paragraphBreak sets a stand-in apart from what the model has said.
const paragraphBreak = "\n\n"

// standInEvents returns nil where the stream must end with the refusal's error.
func (s *Stream) standInEvents(refusal *Refusal, r StandIn) []namedEvent {
	if s.standIn == nil || refusal.Outcome != Blocked || s.sentEnd {
		return nil
	}
	r = s.transaction.completed(r)
	if s.sent.spoke {
		r.text = paragraphBreak + r.text
	}
	s.sent.sequenceNumber = s.nextSequenceNumber()
	return s.standIn.events(r, s.sent)
}

// member returns what is at a path of keys in valid JSON, as it is written, or "".
func member(json string, keys ...string) string {
	if len(keys) == 0 {
		return json
	}
	if jsonscan.First(json) == '{' {
		for key, value := range jsonscan.Items(json) {
			if key == keys[0] {
				return member(value, keys[1:]...)
			}
		}
	}
	return ""
}
