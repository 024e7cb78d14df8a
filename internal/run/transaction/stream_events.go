package transaction

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
)

// done is the data of the last event in OpenAI's chat streams.
const done = "[DONE]"

// advance reads the events that have arrived, and releases what it can.
func (s *Stream) advance(last bool) *Refusal {
	t := s.transaction
	for s.framed < len(s.buffer) {
		f := s.framer.next(text.View(s.buffer[s.framed:]), last)
		if f.size == 0 {
			break
		}
		data := strings.TrimSpace(f.data)
		if last && (f.fault != nil || data != "" && data != done && !jsonscan.Valid(data)) {
			return cutOff
		}
		s.framed += f.size
		s.lacksBlankLine = last
		if refusal := s.take(f, data); refusal != nil {
			return cmp.Or(s.release(false), refusal)
		}
	}
	if s.HeldBytes() > t.policy.MaxBodyBytes {
		return t.UnreadableReply(ErrTooLarge)
	}
	return cmp.Or(s.release(false), t.reserve(0))
}

// take adds an event to those that are held. Its data comes without the space around it.
func (s *Stream) take(f frame, data string) *Refusal {
	t, reply := s.transaction, &s.transaction.reply
	first := len(reply.pieces)
	event, refusal := s.read(f, data)
	if refusal != nil {
		return refusal
	}
	pieces := reply.pieces[first:]
	if f.size >= largeDocument {
		if refusal := t.reserve(0); refusal != nil {
			return refusal
		}
	}
	if stop := reply.watch(pieces, event.Finished); stop != nil {
		return stoppedBy(stop)
	}
	ends := event.Last || f.failed
	toEnd := ends || f.closes || t.policy.holdsAll
	toEnd = toEnd || s.ended && len(pieces) > 0
	// A reply that a stand-in may end must not look finished, nor give a client a call to run.
	holdsTools := t.policy.holdsTools || s.standIn != nil
	toEnd = toEnd || holdsTools && slices.ContainsFunc(pieces, piece.mayBeToolCall)
	toEnd = toEnd || s.standIn != nil && len(event.Finished) > 0 && len(pieces) == 0
	s.held = append(s.held, heldEvent{size: f.size, pieces: len(pieces), toEnd: toEnd, progress: s.follow(data, pieces)})
	s.failed = s.failed || event.Failed || f.failed
	// Text after the end waits for the end of the bytes, so that a reply is decided twice at most.
	if !ends || s.ended && s.decidedBytes != reply.Bytes {
		return nil
	}
	s.ended = true
	return s.decide()
}

var (
	noEvent   = &wire.Event{}
	doneEvent = &wire.Event{Last: true}
)

// read adds all the text in a frame to the reply.
func (s *Stream) read(f frame, data string) (*wire.Event, *Refusal) {
	t, reply := s.transaction, &s.transaction.reply
	if refusal := t.reserveToRead(data); refusal != nil {
		return nil, refusal
	}
	if f.fault != nil {
		return noEvent, t.UnreadableButSendable(f.fault)
	}
	reply.addUnparsed(f.other)
	event, err := noEvent, error(nil)
	switch data {
	case "":
	case done:
		event = doneEvent
	default:
		event, err = t.decoder.Reply(f.data)
	}
	switch {
	case err == nil:
		reply.addEvent(event, f.dataStart)
	case f.failed:
		// A provider's error need not be JSON.
		reply.addUnparsed(data)
		event = noEvent
	default:
		return noEvent, t.UnreadableButSendable(err)
	}
	if err := reply.pastLimit(); err != nil {
		return event, t.UnreadableButSendable(err)
	}
	return event, nil
}

// decide gives the verdicts on the whole reply, and releases everything if they allow it.
func (s *Stream) decide() *Refusal {
	t := s.transaction
	if s.decidedBytes != t.reply.Bytes {
		ending := traffic.Complete
		if s.failed {
			ending = traffic.Errored
		}
		if _, refusal := t.decideReply(ending); refusal != nil {
			return refusal
		}
		s.decidedBytes = t.reply.Bytes
	}
	if s.failed && t.policy.holdsAll && len(s.held) > 0 {
		if refusal := s.dropAllButTheError(); refusal != nil {
			return refusal
		}
	}
	return s.release(true)
}

// dropAllButTheError drops the part of a reply that no check of the whole could judge.
func (s *Stream) dropAllButTheError() *Refusal {
	reply := &s.transaction.reply
	before, last := len(s.held)-1, s.held[len(s.held)-1]
	piecesBefore := len(reply.pieces) - last.pieces
	if before > 0 && !s.framer.framesStandAlone() || slices.ContainsFunc(reply.pieces[piecesBefore:], piece.isAnswer) {
		return undecided("the provider failed before the reply was whole")
	}
	if before > 0 {
		s.edits = append(s.edits, edit{start: s.released, end: s.framed - last.size})
		s.released = s.framed - last.size
		s.held, reply.pieces = dropFront(s.held, before), dropFront(reply.pieces, piecesBefore)
	}
	return nil
}

// release lets events go, in order, up to the first that must wait. Once the reply is decided, none must.
func (s *Stream) release(decided bool) (refusal *Refusal) {
	reply := &s.transaction.reply
	ready := s.held
	if !decided {
		ready = ready[:max(len(ready)-s.unfinished, 0)]
	}
	goneEvents, gonePieces := 0, 0
	edits, end, pieces := s.edits, s.released, 0
	for i, event := range ready {
		own := reply.pieces[pieces : pieces+event.pieces]
		if !decided && (event.toEnd || !reply.isSafe(own)) {
			break
		}
		edits, refusal = reply.appendEdits(edits, own, end)
		if refusal != nil {
			break
		}
		end, pieces = end+event.size, pieces+event.pieces
		if event.progress != nil {
			// What waited for the end has the tool calls, so a stand-in follows none of it.
			if i < len(ready)-1 && (decided || event.progress.indivisible) {
				continue
			}
			s.sent = *event.progress
		}
		if reply.redacted {
			s.transaction.decision.noteRedacted()
		}
		s.edits, s.released = edits, end
		goneEvents, gonePieces = i+1, pieces
	}
	s.sentEvents += goneEvents
	s.sentEnd = s.sentEnd || decided && refusal == nil
	s.held, reply.pieces = dropFront(s.held, goneEvents), dropFront(reply.pieces, gonePieces)
	return refusal
}
