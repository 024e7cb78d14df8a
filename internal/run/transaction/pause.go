package transaction

import (
	"cmp"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/provider/wire"
)

// Events are released in order, so a text whose tail could still become a match
// holds back all that follows it. When the reply moves on from such a text, as
// from its reasoning to its answer, the text is paused: it is decided as if it
// had ended, and its tail is released. A tail that is a real part of something
// forbidden is not: the rest of the reply waits until the text resumes or ends.
//
// If the text then resumes, its search goes on from where it was. No more of a
// match that began in the released tail gets out, and completing one ends the call.

// A pause searches the text again from its start. These bound the bytes that one
// text's pauses read in all; past that, the rest of the reply waits for the text.
const (
	freePauseBytes    = 64 << 10
	pauseBytesPerByte = 16
)

// pauseState is what is known of one text.
type pauseState struct {
	// pausedAt is the text's size at its last pause, or 0.
	pausedAt      int
	searchedBytes int
	listed        bool
	lastEvent     int
}

// pauses lists the texts that may be holding events back.
type pauses struct {
	byChoice map[int]*waitingTexts
	// asides counts those in every list of asides.
	asides int
	// finished are the choices that have had a finish reason since they were last paused.
	finished []int
	event    int
}

type waitingTexts struct {
	// asides end when the answer moves on: reasoning, a tool's name, and the like.
	asides, answers []*wire.Text
	finished        bool
}

func (p *pauses) reset() {
	if len(p.byChoice) > keptPieces {
		p.byChoice = nil
	}
	clear(p.byChoice)
	*p = pauses{byChoice: p.byChoice}
}

func (p *pauses) list(t *wire.Text) {
	if p.byChoice == nil {
		p.byChoice = map[int]*waitingTexts{}
	}
	waiting := p.byChoice[t.Choice]
	if waiting == nil {
		waiting = &waitingTexts{}
		p.byChoice[t.Choice] = waiting
	}
	switch t.Kind {
	case wire.Output, wire.Refusal, wire.ToolArguments:
		waiting.answers = append(waiting.answers, t)
	default:
		waiting.asides = append(waiting.asides, t)
		p.asides++
	}
}

// pauseLeftBehind pauses the texts that the latest event has moved on from.
func (r *reply) pauseLeftBehind(pieces []piece, finished []wire.Finish) (stop *engine.Verdict) {
	p := &r.pauses
	p.event++
	for _, piece := range pieces {
		g := r.guard(piece.text)
		g.lastEvent = p.event
		if !g.listed && g.Safe < g.seenBytes {
			g.listed = true
			p.list(piece.text)
		}
	}
	// Once for each run of one choice's pieces.
	movedOn, lastChoice := false, 0
	for _, piece := range pieces {
		if !piece.isAnswer() || movedOn && piece.text.Choice == lastChoice {
			continue
		}
		movedOn, lastChoice = true, piece.text.Choice
		stop = cmp.Or(stop, r.pauseAsides(lastChoice), r.pauseFinished(lastChoice))
	}
	for _, f := range finished {
		if waiting := p.byChoice[f.Choice]; waiting != nil && !waiting.finished {
			waiting.finished = true
			p.finished = append(p.finished, f.Choice)
		}
	}
	return stop
}

func (r *reply) pauseAsides(choice int) (stop *engine.Verdict) {
	if r.pauses.asides == 0 {
		return nil
	}
	waiting := r.pauses.byChoice[choice]
	if waiting == nil {
		return nil
	}
	before := len(waiting.asides)
	waiting.asides, stop = r.pauseAll(waiting.asides)
	r.pauses.asides -= before - len(waiting.asides)
	return stop
}

// pauseFinished keeps a choice that is still going from waiting behind those that are not.
// A finish reason alone pauses nothing, since some providers send one with every chunk.
func (r *reply) pauseFinished(goingOn int) (stop *engine.Verdict) {
	r.pauses.finished = slices.DeleteFunc(r.pauses.finished, func(choice int) bool {
		if choice == goingOn {
			return false
		}
		waiting := r.pauses.byChoice[choice]
		var answerStop *engine.Verdict
		waiting.answers, answerStop = r.pauseAll(waiting.answers)
		waiting.finished = false
		stop = cmp.Or(stop, answerStop, r.pauseAsides(choice))
		return true
	})
	return stop
}

// pauseAll returns the texts that it left, since the latest event added to them.
func (r *reply) pauseAll(texts []*wire.Text) (left []*wire.Text, stop *engine.Verdict) {
	left = slices.DeleteFunc(texts, func(t *wire.Text) bool {
		if r.guard(t).lastEvent == r.pauses.event {
			return false
		}
		stop = cmp.Or(stop, r.pause(t))
		return true
	})
	return left, stop
}

func (r *reply) pause(t *wire.Text) *engine.Verdict {
	g := r.guard(t)
	g.listed = false
	holdsNothing := g.Safe == g.seenBytes
	mayGoOnFromReleased := g.pausedAt > 0 && g.Safe <= g.pausedAt
	tooCostly := g.searchedBytes > freePauseBytes+pauseBytesPerByte*g.seenBytes
	if holdsNothing || mayGoOnFromReleased || tooCostly {
		return nil
	}
	g.searchedBytes += g.seenBytes
	if g.HasBegunMatch(t.String()) {
		return nil
	}
	g.pausedAt = g.seenBytes
	return r.update(t, true)
}
