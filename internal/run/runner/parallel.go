package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/engine/suites"
)

// A chunk is sized to stay in a core's own cache.
const (
	chunkBytes    = 256 << 10
	chunkVerdicts = 4096
)

// A chunk is some consecutive rows, and what a worker made of them.
type chunk struct {
	batch    cases.Batch
	rows     fileRows
	records  []Record
	memory   recordMemory
	readErr  error
	isGraded bool
}

// A pipeline grades rows on every core, and commits them in their order. A fixed number of chunks go round, so memory
// does not grow with the file. As far as the order allows, one worker reads, grades and commits a chunk, which then stays in its cache.
type pipeline struct {
	runner    *Runner
	file      *File
	caughtUp  func() error
	chunkRows int
	// stop ends the work, and says why.
	stop context.CancelCauseFunc

	reading  sync.Mutex // guards the file's reader, and the next two
	rowsLeft int
	ended    bool

	mu      sync.Mutex // guards the rest, and each chunk's isGraded
	changed sync.Cond
	// free has the chunk that was used last on top. queue has those that were read and not committed, in order.
	free, queue  []*chunk
	isCommitting bool
}

var errAllCommitted = errors.New("every row is committed")

// ReadInParallel is [Runner.Read] on every core. The sinks are called one at a time, from any goroutine, and so is caughtUp, whenever
// they have had all the rows that were read together. It returns as soon as ctx is done, even from a pipe that stays silent.
func (r *Runner) ReadInParallel(ctx context.Context, file *File, caughtUp func() error) error {
	workers := runtime.GOMAXPROCS(0)
	p := r.newPipeline(file, caughtUp, 2*workers+2)
	ctx, p.stop = context.WithCancelCause(ctx)
	for range workers {
		go p.work(ctx)
	}
	<-ctx.Done()
	p.awaitSinks()
	if cause := context.Cause(ctx); !errors.Is(cause, errAllCommitted) {
		return cause
	}
	return nil
}

func (r *Runner) newPipeline(file *File, caughtUp func() error, chunks int) *pipeline {
	program := r.config.Program
	p := &pipeline{
		runner:    r,
		file:      file,
		caughtUp:  caughtUp,
		chunkRows: max(chunkVerdicts/(len(program.Set().Checks())*suites.Repeats(program)), 1),
		rowsLeft:  cmp.Or(file.Limit, math.MaxInt),
	}
	p.changed.L = &p.mu
	for range chunks {
		p.free = append(p.free, &chunk{rows: fileRows{file: file}})
	}
	return p
}

// awaitSinks is for after a stop. It wakes the idle workers, and waits for the one that is committing.
func (p *pipeline) awaitSinks() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changed.Broadcast()
	for p.isCommitting {
		p.changed.Wait()
	}
}

func (p *pipeline) work(ctx context.Context) {
	decoder := p.file.newDecoder()
	var row Row
	for {
		c := p.takeFree(ctx)
		if c == nil || !p.fill(c) {
			return
		}
		size := len(c.rows.rows)
		c.records = slices.Grow(c.records[:0], size)[:size]
		c.memory.reset()
		for i := range c.records {
			decoder.decode(&c.rows, i, &row)
			p.runner.grade(&row, &c.records[i], &c.memory)
		}
		p.handIn(ctx, c)
	}
}

// takeFree returns nil after a stop.
func (p *pipeline) takeFree(ctx context.Context) *chunk {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.free) == 0 && ctx.Err() == nil {
		p.changed.Wait()
	}
	if ctx.Err() != nil {
		return nil
	}
	c := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	c.isGraded = false
	return c
}

// fill reads a chunk and queues it, unless the file has ended.
func (p *pipeline) fill(c *chunk) bool {
	p.reading.Lock()
	defer p.reading.Unlock()
	if p.ended {
		return false
	}
	c.readErr = p.file.Reader.Fill(&c.batch, min(p.chunkRows, p.rowsLeft), chunkBytes)
	c.rows.rows = c.batch.Rows
	p.rowsLeft -= len(c.batch.Rows)
	if p.rowsLeft == 0 && c.readErr == nil {
		c.readErr = io.EOF
	}
	p.ended = c.readErr != nil

	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = append(p.queue, c)
	return true
}

// handIn takes a graded chunk, and commits those whose turn has come, unless another worker is doing so.
func (p *pipeline) handIn(ctx context.Context, graded *chunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	graded.isGraded = true
	for !p.isCommitting && len(p.queue) > 0 && p.queue[0].isGraded && ctx.Err() == nil {
		c := p.queue[0]
		p.queue = slices.Delete(p.queue, 0, 1)
		p.isCommitting = true

		p.mu.Unlock()
		if err := p.commit(c); err != nil {
			p.stop(err)
		}
		p.mu.Lock()

		p.isCommitting = false
		p.free = append(p.free, c)
		p.changed.Broadcast()
	}
}

// commit hands a chunk's records to the sinks. Its error is why no other chunk is to follow.
func (p *pipeline) commit(c *chunk) error {
	for i := range c.records {
		if err := p.runner.commit(&c.records[i]); err != nil {
			return err
		}
	}
	if err := p.caughtUp(); err != nil {
		return err
	}
	if errors.Is(c.readErr, io.EOF) {
		return errAllCommitted
	}
	return c.readErr
}
