// Package parquet reads a Parquet file a page at a time, and gives each row as a JSON object.
package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/assay/assay/internal/data/format/seekable"
	"github.com/assay/assay/internal/data/source"
)

// rowsAtOnce is few, since a row may hold an image.
const rowsAtOnce = 32

// Open is the [source.Format] of Parquet.
func Open(file *source.File, options source.Options) (_ source.Source, err error) {
	if !source.IsParquet(file) {
		return nil, source.ErrOtherFormat
	}
	content, err := seekable.Open(file)
	if err != nil {
		return nil, err
	}
	defer recoverDamage(&err)
	opened, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	if err := checkExpansion(opened, content); err != nil {
		return nil, err
	}
	return &rows{groups: opened.RowGroups(), assembler: newAssembler(opened.Root(), options)}, nil
}

func damaged(cause any) error {
	return fmt.Errorf("the Parquet file is damaged, cut off or encrypted (%v); copy or download it again", cause)
}

// recoverDamage is deferred around the library, which trusts some of the sizes in a page.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

type rows struct {
	groups    []parquet.RowGroup // that have not been begun
	group     parquet.Rows
	left      int64 // rows that the group has yet to give
	buffer    [rowsAtOnce]parquet.Row
	ready     []parquet.Row
	assembler *assembler
	count     int
}

func (*rows) Layout() source.Layout { return source.Layout{Binary: true} }

func (r *rows) Next(row *source.Row) (err error) {
	defer recoverDamage(&err)
	if len(r.ready) == 0 {
		if err := r.read(); err != nil {
			return err
		}
	}
	r.count++
	*row = source.Row{Line: r.count}
	row.Text, row.Problem = r.assembler.object(r.ready[0])
	r.ready = r.ready[1:]
	if errors.Is(row.Problem, errShortColumn) {
		return damaged(row.Problem)
	}
	return nil
}

func (r *rows) read() error {
	for r.left <= 0 {
		if r.group != nil {
			_ = r.group.Close() // it only returns buffers
			r.group = nil
		}
		if len(r.groups) == 0 {
			return io.EOF
		}
		r.group, r.left = r.groups[0].Rows(), r.groups[0].NumRows()
		r.groups = r.groups[1:]
	}
	n, err := r.group.ReadRows(r.buffer[:])
	if err != nil && !errors.Is(err, io.EOF) {
		return damaged(err)
	}
	if n == 0 {
		return damaged(errShortColumn)
	}
	r.ready = r.buffer[:n]
	r.left -= int64(n)
	return nil
}
