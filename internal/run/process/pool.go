// Package process keeps copies of a user's program running, and asks them questions
// a line at a time. Each line of JSON that goes in must bring one line of JSON back.
//
// A copy that writes one line too many has given its later answers to the wrong
// questions, and that may show only when it ends. So every answer can be withdrawn
// until its pool is closed.
package process

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/provider/httpcall"
	"github.com/assay/assay/internal/provider/secret"
)

const (
	// A copy whose input has closed may still be writing a line too many. It gets
	// leastGrace to end, or graceFactor times the slowest answer if that is longer.
	leastGrace  = 5 * time.Second
	graceFactor = 3
	// interruptedGrace replaces those once the run has been told to stop.
	interruptedGrace = time.Second
)

// Config says what to run.
type Config struct {
	Command []string
	Dir     string        // where it runs, and what a relative path in Command[0] starts from
	Timeout time.Duration // for each answer
	Secrets *secret.Set
	Log     func(line string) // takes its standard error
	// IsAnswer tells an answer from another JSON object, such as a line of a log.
	// Its error says what is missing.
	IsAnswer func(object string) error
}

// A Request is one question.
type Request struct {
	// ID is the case's. An answer may repeat it, and must not have another.
	ID   string
	Line []byte // with no line break
	// Timeout, if it is set, replaces the pool's for this answer.
	Timeout time.Duration
	// Withdraw is called if the answer turns out to be unsafe to use: at most once,
	// from any goroutine, and perhaps before Ask has returned.
	Withdraw func(why error)
	// Began, if it is set, is told how long the question waited for a new copy to start: until this time. It is called before Ask returns.
	Began func(at time.Time)
}

// A Pool has one copy of the program for each question that has been in flight at
// once. It is safe for concurrent use.
type Pool struct {
	config Config
	path   string

	mu      sync.Mutex
	idle    []*dialogue
	slowest time.Duration
}

// NewPool finds the program, and starts nothing yet.
func NewPool(config Config) (*Pool, error) {
	path := config.Command[0]
	if strings.ContainsAny(path, `/\`) && !filepath.IsAbs(path) {
		path = filepath.Join(config.Dir, path)
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return nil, fmt.Errorf("%w; write it as a list, such as [python3, agent.py]", err)
	}
	return &Pool{config: config, path: path}, nil
}

// Ask returns the JSON object that answers the request.
func (p *Pool) Ask(ctx context.Context, request Request) (string, error) {
	d, err := p.take(ctx)
	if err != nil {
		return "", httpcall.NoAnswer{Err: err}
	}
	start := time.Now()
	answer, err := d.ask(ctx, request)
	if err != nil {
		// After any slip, what it says next might be taken for another case's answer.
		p.retire(ctx, d)
		return "", err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slowest = max(p.slowest, time.Since(start))
	p.idle = append(p.idle, d)
	return answer, nil
}

// take returns a copy that is alive and has said nothing unasked.
func (p *Pool) take(ctx context.Context) (*dialogue, error) {
	for d := p.popIdle(); d != nil; d = p.popIdle() {
		if d.worker.isQuiet() {
			return d, nil
		}
		p.retire(ctx, d)
	}
	cmd := &exec.Cmd{Path: p.path, Args: p.config.Command, Dir: p.config.Dir}
	w, err := startWorker(cmd, &p.config)
	if err != nil {
		return nil, fmt.Errorf("cannot start it: %w", err)
	}
	return &dialogue{worker: w, config: &p.config}, nil
}

func (p *Pool) popIdle() *dialogue {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := len(p.idle) - 1
	d := p.idle[last]
	p.idle = p.idle[:last]
	return d
}

func (p *Pool) retire(ctx context.Context, d *dialogue) {
	p.mu.Lock()
	grace := min(max(leastGrace, graceFactor*p.slowest), p.config.Timeout)
	p.mu.Unlock()
	d.end(ctx, grace)
}

// Close ends every copy, and withdraws the answers of any that had a line left over.
// It hurries once ctx is done. No call of Ask may be in flight.
func (p *Pool) Close(ctx context.Context) {
	var ending sync.WaitGroup
	for d := p.popIdle(); d != nil; d = p.popIdle() {
		ending.Go(func() { p.retire(ctx, d) })
	}
	ending.Wait()
}
