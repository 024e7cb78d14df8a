package transaction

import (
	"cmp"
	"strconv"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
)

// A Stream passes a reply on, event by event, and holds only the events that
// later text could still condemn. The bytes that it returns are valid until its next call.
type Stream struct {
	transaction *Transaction
	framer      framer
	events      eventFramer // in place, so that the usual stream allocates none

	// buffer holds the events that have just been released, then those that are
	// held, and then the start of the next.
	buffer           []byte
	released, framed int
	held             []heldEvent
	// edits are to be made in the released events.
	edits      []edit
	sentEvents int

	// ended and failed are by the provider's own word.
	ended, failed bool
	// decidedBytes is how much text the reply had when it was last decided, or notScored.
	decidedBytes int
	// lacksBlankLine is set where the stream's last event does.
	lacksBlankLine bool

	// standIn is nil unless a block ends the stream with the suite's own reply. The rest is for that.
	standIn       *standInShape
	arrived, sent progress
	// unfinished counts the last held events that belong with one that has yet to come.
	unfinished int
	sentEnd    bool
}

type heldEvent struct {
	size, pieces int
	// toEnd is set where the event needs the verdicts on the whole reply.
	toEnd bool
	// progress is nil unless the stream has a stand-in.
	progress *progress
}

// OpenStream returns nil if a reply with the status and content type is not a stream.
func (t *Transaction) OpenStream(status int, contentType string) *Stream {
	is := func(mediaType string) bool { return hasMediaType(contentType, mediaType) }
	s := &t.stream
	switch {
	case !isSuccess(status), t.route.API == wire.Conversations:
		return nil
	case t.route.API.IsBedrock() && is(awsEventStream):
		s.framer = t.newAWSFramer()
	case t.route.API == wire.Ollama && is(jsonLines):
		s.framer = &lineFramer{}
	case IsEventStream(contentType):
		s.events = eventFramer{noComments: t.route.geminiStream}
		s.framer = &s.events
	case t.route.geminiStream:
		s.framer = &arrayFramer{}
	default:
		return nil
	}
	s.transaction, s.decidedBytes = t, notScored
	if t.policy.response.enforces() {
		s.standIn = t.standInShape()
	}
	t.reply.streamed = true
	return s
}

func (s *Stream) reset() {
	buffer := s.buffer[:0]
	if cap(buffer) > largeDocument {
		buffer = nil
	}
	*s = Stream{buffer: buffer, held: emptied(s.held)}
}

func (s *Stream) cost() int { return cap(s.buffer) + costOfHeldEvent*cap(s.held) }

// HoldsAll reports whether nothing will be released before the stream ends.
func (s *Stream) HoldsAll() bool { return s.transaction.policy.holdsAll }

// HeldBytes returns how much of what was fed has not been released.
func (s *Stream) HeldBytes() int { return len(s.buffer) - s.released }

// Filler returns bytes that mean nothing, to keep a connection alive while events are held.
func (s *Stream) Filler() string { return s.framer.filler() }

// Room returns at least size bytes to read into. Feeding a part of them from their start copies nothing.
func (s *Stream) Room(size int) ([]byte, *Refusal) {
	s.buffer = dropFront(s.buffer, s.released)
	s.framed, s.released = s.framed-s.released, 0
	need := len(s.buffer) + size
	capacity := need + len(s.buffer)/2
	tooSmall := need > cap(s.buffer)
	if tooSmall {
		if refusal := s.transaction.reserve(capacity); refusal != nil {
			return nil, refusal
		}
	}
	if tooSmall || cap(s.buffer) > largeDocument+8*need {
		s.buffer = append(make([]byte, 0, capacity), s.buffer...)
	}
	return s.buffer[len(s.buffer):cap(s.buffer)], nil
}

// dropFront moves what is left to the front only when that costs no more than what was dropped.
func dropFront[T any](list []T, n int) []T {
	if len(list)-n > n {
		return list[n:]
	}
	return list[:copy(list, list[n:])]
}

// Feed takes the stream's next bytes, cut anywhere, and returns those that may
// be sent now. Send them even with a refusal, and then its [Stream.Ending].
func (s *Stream) Feed(bytes []byte) ([]byte, *Refusal) {
	if _, refusal := s.Room(len(bytes)); refusal != nil {
		return nil, refusal
	}
	s.buffer = append(s.buffer, bytes...)
	return s.output(s.advance(false))
}

// End is Feed for the stream's end. The cause is nil if the upstream ended it
// cleanly. It is returned only if the reply is not whole.
func (s *Stream) End(cause *Refusal) ([]byte, *Refusal) {
	if _, refusal := s.Room(0); refusal != nil {
		return nil, refusal
	}
	if cause == nil {
		// A last event may lack its blank line.
		if refusal := s.advance(true); refusal != nil {
			return s.output(refusal)
		}
	}
	t := s.transaction
	// An endpoint of the suite's own has no word for its end.
	whole := s.ended || t.reply.Finished() || t.route.API == wire.Custom && cause == nil
	if !whole {
		return s.output(cmp.Or(cause, cutOff))
	}
	return s.output(s.decide())
}

// output returns the released events, with the refusal that came after them.
func (s *Stream) output(refusal *Refusal) ([]byte, *Refusal) {
	released, edits := s.buffer[:s.released], s.edits
	if edits == nil {
		return released, refusal
	}
	s.edits = nil
	if binary, isBinary := s.framer.(*awsFramer); isBinary {
		edits = binary.rewrap(text.View(released), edits)
	}
	if overloaded := s.transaction.reserve(editedSize(released, edits)); overloaded != nil {
		return nil, overloaded
	}
	return applyEdits(released, edits), refusal
}

// Ending returns the events that tell the client of a refusal: the stand-in's, or else an error's.
func (s *Stream) Ending(refusal *Refusal, standIn StandIn) []byte {
	var ending []byte
	if s.lacksBlankLine && s.HeldBytes() == 0 {
		ending = []byte(s.framer.frameEnd())
	}
	events := s.standInEvents(refusal, standIn)
	if events == nil {
		events = refusal.events(s.transaction.route.API, s.nextSequenceNumber())
	}
	return s.framer.appendEnding(ending, events, s.sentEvents > 0)
}

// nextSequenceNumber is that of the first event that was not sent. A resumed stream does not count from 0.
func (s *Stream) nextSequenceNumber() int {
	data := new(eventFramer).next(text.View(s.buffer[s.released:]), false).data
	if jsonscan.First(data) != '{' {
		return s.sentEvents
	}
	for key, value := range jsonscan.Items(data) {
		if number, err := strconv.Atoi(value); key == "sequence_number" && err == nil {
			return number
		}
	}
	return s.sentEvents
}
