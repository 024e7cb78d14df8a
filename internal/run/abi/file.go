package abi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/casefile"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/run/runner"
)

// FileOptions are the input of [OpenFile].
type FileOptions struct {
	Name string `json:"name,omitempty"`
	// Convert gives each row as a line of JSON, in place of its result.
	Convert bool `json:"convert,omitempty"`
	// EachRow gives a line for each row even where rows are attempts at one case. The summary still combines them.
	EachRow bool `json:"each_row,omitempty"`
	// Answers are judges', by the number of the row, from 1.
	Answers map[int]engine.Answers `json:"answers,omitempty"`
}

// A file is pushed its bytes, and the CLI's reader pulls them; a coroutine joins the two.
type file struct {
	FileOptions
	program *engine.Program
	step    runner.Step
	in      *Instance
	summary engine.Summary

	piece       []byte
	ended, done bool
	err         error // that stopped the reading
	mismatch    error // of the suite and the file as a whole

	pause  func(struct{}) bool
	resume func() (struct{}, bool)
	stop   func()
}

func (s *suite) openFile(in *Instance, input string) (int32, error) {
	f := &file{program: s.program, step: s.step(), in: in}
	if err := decodeStrictly([]byte(cmp.Or(input, "{}")), &f.FileOptions); err != nil {
		return 0, fmt.Errorf(`the input must be as in {"name": "cases.csv"}: %w`, err)
	}
	f.Name = cmp.Or(f.Name, "cases")
	f.resume, f.stop = iter.Pull(func(pause func(struct{}) bool) {
		f.pause = pause
		f.err, f.done = f.readAll(), true
	})
	return in.keep(f)
}

func (f *file) Read(p []byte) (int, error) {
	for len(f.piece) == 0 {
		if f.ended {
			return 0, io.EOF
		} else if !f.pause(struct{}{}) {
			return 0, errEnded
		}
	}
	n := copy(p, f.piece)
	f.piece = f.piece[n:]
	return n, nil
}

func (f *file) readAll() error {
	needs := suiterows.Needs(f.program, false)
	needs.Input = needs.Input || f.Convert
	needs.AnyHeader = f.Convert
	reader, err := casefile.Open(f.Name, f, f.program, needs)
	if err != nil {
		return err
	}
	defer reader.Close()
	read := f.grade
	if f.Convert {
		read = f.convert
	}
	rows, err := read(reader)
	f.mismatch = reader.Unmatched()
	if err == nil && rows == 0 {
		return fmt.Errorf("%s: %w", f.Name, suiterows.ErrNoCases)
	}
	return err
}

func (f *file) grade(reader *cases.Reader) (rows int, err error) {
	config := runner.Config{
		Step:     f.step,
		Tally:    f.program.NewTally(),
		Attempts: runner.AttemptsOf(f.program),
	}
	if f.EachRow {
		config.EachRow = f.write
	} else {
		config.Sinks = []runner.Sink{f.write}
	}
	loop := runner.New(config)
	source := &runner.File{Name: f.Name, Reader: reader}
	err = loop.Read(func(visit func(*runner.Row) error) error {
		return source.Rows(func(row *runner.Row) error {
			row.Answers = f.Answers[row.Number]
			return visit(row)
		})
	})
	if err != nil {
		return loop.Rows(), err
	}
	f.summary, err = loop.Finish()
	return loop.Rows(), err
}

func (f *file) write(record *runner.Record) error {
	f.in.Output = append(f.in.Output, record.JSON...)
	f.in.Output = append(f.in.Output, '\n')
	return nil
}

// convert writes a broken row as a string that says why, which keeps it an error wherever it is graded.
func (f *file) convert(reader *cases.Reader) (rows int, err error) {
	decoder := reader.NewDecoder()
	err = suiterows.Each(reader.NewDecoder(), func(row cases.Row, c *engine.Case, _ error) bool {
		out, err := decoder.AppendRow(f.in.Output, row)
		if err != nil {
			out = jsonscan.AppendString(out, suiterows.Rejected(c, f.Name, row, err).Error)
		}
		out = append(out, '\n')
		f.in.Output = out
		rows++
		return true
	})
	return rows, err
}

func (f *file) feed(_ *Instance, piece []byte) error {
	if f.done {
		return cmp.Or(f.err, errEnded)
	}
	f.piece = piece
	f.resume()
	return f.err
}

func (f *file) end(in *Instance, _ []byte) error {
	f.ended = true
	return f.feed(in, nil)
}

// Summary gives the content of summary.json for a file that has ended.
func Summary(in *Instance, handle int32, _ []byte) (int32, error) {
	f, err := find[*file](in, handle, "a file")
	if err != nil {
		return 0, err
	}
	if !f.done || f.Convert {
		return 0, errors.New("only a file that has been graded to its end has a summary")
	}
	in.write(f.summary)
	return 0, cmp.Or(f.err, f.mismatch)
}
