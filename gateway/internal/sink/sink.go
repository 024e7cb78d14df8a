// Package sink does all that comes after a call, off the client's path. It scores
// the checks that only observe, and writes the log, the record and the metrics.
//
// Nothing here can make a call wait. What cannot be kept up with is dropped and counted.
package sink

import (
	"context"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/judges"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/internal/run/transaction"
)

const (
	maxQueued = 8192
	// MaxAwaitingJudges is how many observed calls may wait for a judge.
	MaxAwaitingJudges = 256
	// batchPause lets entries gather, so that one wake-up and one write serve many.
	batchPause = 10 * time.Millisecond
	// judgeGrace is how long a stop waits for the judges of observed calls.
	judgeGrace = 30 * time.Second
)

// A Sink is safe for concurrent use.
type Sink struct {
	Metrics *Metrics
	Recent  Recent

	budget      *memory.Budget
	log, record *output

	wake, done chan struct{}
	judging    sync.WaitGroup
	judgeCtx   context.Context
	stopJudges context.CancelFunc

	mu             sync.Mutex
	queue          []*Entry
	awaitingJudges int
	closed         bool
}

// New returns a sink with no files. It keeps calls' text within the budget, and tells diagnostics of losses.
func New(budget *memory.Budget, shared *judges.Shared, diagnostics io.Writer) *Sink {
	s := &Sink{
		Metrics: newMetrics(budget, shared),
		budget:  budget,
		wake:    make(chan struct{}, 1),
		done:    make(chan struct{}),
	}
	s.judgeCtx, s.stopJudges = context.WithCancel(context.Background())
	// The log has memory of its own, since it is needed most when the budget is used up.
	s.log = newOutput("log", memory.NewBudget(logBudgetBytes), s.Metrics, diagnostics)
	s.record = newOutput("record", budget, s.Metrics, diagnostics)
	return s
}

// Start begins the sink's work. End it with [Sink.Close].
func (s *Sink) Start() {
	go s.log.run()
	go s.record.run()
	go s.run()
}

// Submit takes over an entry.
func (s *Sink) Submit(e *Entry) {
	if size := e.TextBytes(); size > 0 && s.budget.Lend(size) {
		e.lentBytes = size
	} else if size > 0 {
		s.dropText(e)
	}
	s.mu.Lock()
	full := s.closed || len(s.queue) >= maxQueued
	if !full {
		s.queue = append(s.queue, e)
	}
	first := len(s.queue) == 1
	s.mu.Unlock()
	if full {
		s.dropText(e)
		s.finishAlone(e)
	} else if first {
		notify(s.wake)
	}
}

func notify(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

// dropText gives up observing and recording a call. It is still logged and counted.
func (s *Sink) dropText(e *Entry) {
	if e.textDropped {
		return
	}
	s.dropObservers(e, e.Observers())
	if e.Recorded && e.Checked {
		s.record.lose(1, errNoMemory)
	}
	e.DropText()
	e.textDropped = true
}

func (s *Sink) dropObservers(e *Entry, observers []transaction.Observer) {
	for _, o := range observers {
		e.Skip(o, "dropped under overload")
		s.Metrics.dropped.Inc()
	}
}

func (s *Sink) run() {
	defer close(s.done)
	var entries []*Entry
	var out batch
	for closed := false; !closed; {
		<-s.wake
		s.mu.Lock()
		entries, s.queue = s.queue, entries[:0]
		closed = s.closed
		s.mu.Unlock()
		for _, e := range entries {
			if judged := observe(e); !s.awaitJudges(e, judged) {
				s.finish(e, &out)
			}
		}
		s.write(&out)
		clear(entries)
		time.Sleep(batchPause)
	}
}

// observe scores the observers that need no judge, and returns those that do and are due.
func observe(e *Entry) (judged []transaction.Observer) {
	if e.textDropped {
		return nil
	}
	for _, o := range e.Observers() {
		switch {
		case o.Sample < 1 && rand.Float64() >= o.Sample:
			e.Skip(o, "not sampled")
		case !o.Judged:
			e.Observe(o, nil)
		case e.Outcome == transaction.Blocked:
			e.Skip(o, "the call was blocked")
		default:
			judged = append(judged, o)
		}
	}
	return judged
}

// awaitJudges reports whether it has taken over the entry, to finish once they have answered.
func (s *Sink) awaitJudges(e *Entry, observers []transaction.Observer) bool {
	if len(observers) == 0 {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.awaitingJudges >= MaxAwaitingJudges {
		s.dropObservers(e, observers)
		return false
	}
	s.awaitingJudges++
	s.judging.Go(func() {
		for _, o := range observers {
			e.Observe(o, func(questions []engine.Question) engine.Answers { return e.Judges.AskToObserve(s.judgeCtx, questions) })
		}
		s.finishAlone(e)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.awaitingJudges--
	})
	return true
}

// A batch holds the lines of finished entries.
type batch struct{ log, record []byte }

// batchBytes is the size at which a batch is written without waiting for the rest.
const batchBytes = 256 << 10

// finish is the end of an entry, which must not be used again.
func (s *Sink) finish(e *Entry, out *batch) {
	e.Settle()
	s.Metrics.count(e)
	if e.Logged {
		out.log = e.appendLogLine(out.log)
	}
	recordStart := len(out.record)
	if e.Recorded && !e.textDropped {
		out.record = e.appendCases(out.record)
	}
	s.Recent.add(e, out.record[recordStart:])
	if e.lentBytes > 0 {
		s.budget.Return(e.lentBytes)
	}
	e.free()
	if len(out.log)+len(out.record) > batchBytes {
		s.write(out)
	}
}

func (s *Sink) finishAlone(e *Entry) {
	var out batch
	s.finish(e, &out)
	s.write(&out)
}

// write empties a batch. The record goes first, so that a line in the log means
// that its case is there, unless the record is slow.
func (s *Sink) write(out *batch) {
	if len(out.record) > 0 {
		s.record.add(out.record)
		s.record.awaitBriefly()
	}
	s.log.add(out.log)
	out.log, out.record = emptied(out.log), emptied(out.record)
}

// emptied keeps a buffer's memory, unless only a rare, huge call needed it.
func emptied(buffer []byte) []byte {
	if cap(buffer) > 4*batchBytes {
		return nil
	}
	return buffer[:0]
}

// Trouble says, a line each, which of the log and the record are not being written.
func (s *Sink) Trouble() string { return s.log.trouble() + s.record.trouble() }

// Close writes out all that is waiting, and gives up on a judge or a file that takes too long.
func (s *Sink) Close(ctx context.Context) {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	notify(s.wake)
	<-s.done
	ctx, cancel := context.WithTimeout(ctx, judgeGrace)
	defer cancel()
	context.AfterFunc(ctx, s.stopJudges)
	s.judging.Wait()
	s.record.close()
	s.log.close()
}
