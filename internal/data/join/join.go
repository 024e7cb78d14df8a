// Package join gives cases the replies that a suite's `outputs` keeps in another file.
//
// The replies are copied to a temporary file, so that memory holds only an index of them.
package join

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/casefile"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/rowhash"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/internal/system/scratch"
)

var (
	errNoCase     = errors.New("the reply has no case with its id")
	errTwoReplies = errors.New("another reply has the same id; keep one")
)

// Replies are one file's. Once open, they are safe for concurrent use.
type Replies struct {
	// Name is the file's, as results give it.
	Name    string
	file    *os.File
	dispose func()
	entries []*entry
	byID    map[string]*entry
}

type entry struct {
	id, group  string
	line, size int
	offset     int64
	hash       uint64 // of its row
	err        error
	used       atomic.Bool
}

// Open reads a file of replies under a program's fields. The caller must close it.
func Open(path string, program *engine.Program) (*Replies, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the suite's outputs: %w", err)
	}
	defer source.Close()
	r := &Replies{Name: filepath.Base(path), byID: map[string]*entry{}}
	reader, err := casefile.Open(r.Name, source, program, Needs(program))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if r.file, r.dispose, err = scratch.New(); err != nil {
		return nil, err
	}
	if err := r.copy(reader, rowhash.New(reader, program.Suite().Fields)); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Needs returns what is read from a file of replies.
func Needs(program *engine.Program) cases.Needs {
	needs := suiterows.Needs(program, false)
	needs.Input, needs.EveryExpectation, needs.Joined = false, false, true
	return needs
}

func (r *Replies) copy(reader *cases.Reader, hasher rowhash.Hasher) error {
	out := bufio.NewWriterSize(r.file, 256<<10)
	var packed []byte
	var offset int64
	err := suiterows.Each(reader.NewDecoder(), func(row cases.Row, c *engine.Case, err error) bool {
		e := &entry{id: strings.Clone(c.ID), group: c.Group, line: row.Line, offset: offset, hash: hasher.Of(row.Text()), err: err}
		if first := r.byID[e.id]; first != nil && suiterows.HasID(c.ID, row, err) {
			first.line, first.err = row.Line, errTwoReplies
			return true
		}
		r.entries = append(r.entries, e)
		if suiterows.HasID(c.ID, row, err) {
			r.byID[e.id] = e
		} else {
			e.id = fmt.Sprintf("%s:%d", r.Name, row.Line)
		}
		packed = pack(packed[:0], c.Reply())
		e.size, _ = out.Write(packed) // Flush reports any error
		offset += int64(e.size)
		return true
	})
	return cmp.Or(err, out.Flush(), reader.Unmatched())
}

// Close removes the temporary file.
func (r *Replies) Close() { r.dispose() }

// Complete changes what is read from the file of cases, so that each gets its reply.
func (r *Replies) Complete(needs *cases.Needs) {
	needs.NoReply, needs.Joined, needs.Then = true, true, r.fill
}

func (r *Replies) fill(c *engine.Case) error {
	e := r.byID[c.ID]
	if e == nil {
		return fmt.Errorf("the case has no reply in %s", r.Name)
	}
	c.Group = cmp.Or(c.Group, e.group)
	e.used.Store(true)
	if e.err != nil {
		return &cases.Elsewhere{File: r.Name, Line: e.line, Err: e.err}
	}
	packed := make([]byte, e.size)
	if _, err := r.file.ReadAt(packed, e.offset); err != nil {
		return err
	}
	replies.Set(c, unpack(packed))
	return nil
}

// RowHash returns that of a case's reply, if it has one.
func (r *Replies) RowHash(id string) (hash uint64, found bool) {
	if e := r.byID[id]; e != nil {
		return e.hash, true
	}
	return 0, false
}

// A Stray is a row of the replies that no case has taken.
type Stray struct {
	ID, Group string
	Line      int
	Cause     error
}

// Strays is for after the last case has been filled.
func (r *Replies) Strays() iter.Seq[Stray] {
	return func(yield func(Stray) bool) {
		for _, e := range r.entries {
			if e.used.Load() {
				continue
			}
			stray := Stray{ID: e.id, Group: e.group, Line: e.line, Cause: errNoCase}
			if r.byID[e.id] != e {
				stray.Cause = e.err
			}
			if !yield(stray) {
				return
			}
		}
	}
}
