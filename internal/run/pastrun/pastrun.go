// Package pastrun reads a run back from its folder, with each result beside the text that it is about.
//
// A folder may be anyone's. Nothing that it names is run, and a row of a file is shown only if the
// folder has that row's hash, which its author could not know without the row.
package pastrun

import (
	"context"
	"hash/maphash"
	"sync"

	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
)

// Options name what the folder does not find by itself. Unlike what it names, they are trusted.
type Options struct {
	// Suite is the run's suite file.
	Suite string
	// Data are files that may hold its cases or replies.
	Data []string
}

// A Run is safe for concurrent use. Its files are read in the background, and each method
// waits for only as much of them as it needs.
type Run struct {
	folder *folder
	suite  *suite
	rows   *rows

	// loading guards lines while it grows. The rest is not read until it is done.
	loading progress
	lines   []extent
	ids     []uint32 // a hash of each case's
	seed    maphash.Seed
	index   *caseindex.Index
	tally   shown.Tally
	counted counter
	fault   error // that ended the results early

	readers sync.Pool
	marking sync.Mutex
	stop    context.CancelFunc
}

// An extent is a stretch of a file.
type extent struct {
	offset int64
	size   int
}

// Open starts to read a run's folder, or a file of result lines. The caller must close it.
func Open(path string, options Options) (*Run, error) {
	folder, err := openFolder(path)
	if err != nil {
		return nil, err
	}
	r := &Run{folder: folder, seed: maphash.MakeSeed()}
	r.suite, err = readSuite(folder, options)
	if err == nil {
		r.rows, err = newRows(folder, r.suite, options)
	}
	if err != nil {
		folder.close()
		return nil, err
	}
	r.index = caseindex.New(r)
	r.readers.New = func() any { return r.newReader() }
	ctx, stop := context.WithCancel(context.Background())
	r.stop = stop
	go r.rows.find(ctx)
	go r.load(ctx)
	// With no summary and no first result, this is some other file, such as the suite.
	if _, hasCase := r.line(0); !hasCase && r.fault != nil && folder.Summary == nil {
		r.Close()
		return nil, r.fault
	}
	return r, nil
}

// Close must not be called while another method runs.
func (r *Run) Close() {
	r.stop()
	r.loading.awaitEnd()
	r.rows.close()
	r.folder.close()
}

// IsStale reports whether any file that the run was read from has changed since.
func (r *Run) IsStale() bool { return r.folder.watched.haveChanged() }

func (r *Run) load(ctx context.Context) {
	defer r.loading.end()
	r.fault = r.folder.each(false, func(line *runfolder.Line) error {
		r.index.Add(&line.Result)
		r.tally.Add(&line.Result)
		r.ids = append(r.ids, r.hashID(line.ID))
		r.loading.advance(func() { r.lines = append(r.lines, extent{line.Offset, line.Size}) })
		return ctx.Err()
	})
	if r.folder.Summary == nil {
		r.counted = count(ctx, r.folder)
	}
}

func (r *Run) hashID(id string) uint32 { return uint32(maphash.String(r.seed, id)) }

// line returns where a case's result is, if the run has that case.
func (r *Run) line(number int) (at extent, found bool) {
	r.loading.await(func() bool {
		found = number >= 0 && number < len(r.lines)
		if found {
			at = r.lines[number]
		}
		return found
	})
	return at, found
}

// A progress lets goroutines use the first part of some work while the rest is done.
type progress struct {
	mutex   sync.Mutex
	changed sync.Cond
	ended   bool
}

func (p *progress) advance(step func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	step()
	p.changed.Broadcast()
}

func (p *progress) end() { p.advance(func() { p.ended = true }) }

// await returns once isReady, which may read what the steps write, is true, or the work has ended.
func (p *progress) await(isReady func() bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for !isReady() && !p.ended {
		p.changed.L = &p.mutex
		p.changed.Wait()
	}
}

func (p *progress) awaitEnd() { p.await(func() bool { return false }) }
