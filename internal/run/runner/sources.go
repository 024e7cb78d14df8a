package runner

import (
	"cmp"
	"errors"
	"io"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
)

// Cases is the source of cases that are in memory. One without an ID gets its number.
func Cases(list []engine.Case) Source {
	return func(visit func(*Row) error) error {
		for i := range list {
			row := Row{Number: i + 1, Line: i + 1, origin: caseList(list)}
			row.Case = row.OwnCase()
			if err := visit(&row); err != nil {
				return err
			}
		}
		return nil
	}
}

// For returns the source's rows as one variant's.
func (s Source) For(variant string) Source {
	return func(visit func(*Row) error) error {
		return s(func(row *Row) error {
			row.Variant = variant
			return visit(row)
		})
	}
}

type caseList []engine.Case

func (list caseList) caseOf(number int, _ purpose) *engine.Case {
	c := list[number-1]
	c.ID = cmp.Or(c.ID, strconv.Itoa(number))
	return &c
}

// A File is a file of cases, in any format.
type File struct {
	// Name is what results call it.
	Name   string
	Reader *cases.Reader
	// Limit is how many rows to read, or 0 for all.
	Limit int
	// Variant is every row's, where the file is read once for each of a run's targets.
	Variant string
	// NewHasher and AppendRowHashes are set where rows need their Hashes. Each goroutine calls the first once.
	NewHasher       func() Hasher
	AppendRowHashes func(dst []byte, row, id string) []byte
}

// A Hasher appends what follows the hash of a case's input in its row's Hashes.
type Hasher interface {
	Append(dst []byte, c *engine.Case) []byte
}

// Rows is the file as a [Source].
func (f *File) Rows(visit func(*Row) error) error {
	d := f.newDecoder()
	from := &fileRows{file: f, rows: make([]cases.Row, 1)}
	var row Row
	for read := 0; f.Limit == 0 || read < f.Limit; read++ {
		var err error
		from.rows[0], err = f.Reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		d.decode(from, 0, &row)
		if err := visit(&row); err != nil {
			return err
		}
	}
	return nil
}

// fileRows are consecutive rows of a file, as it has them.
type fileRows struct {
	file    *File
	rows    []cases.Row
	decoder *cases.Decoder // for the few cases that are wanted again
}

func (f *fileRows) row(number int) *cases.Row { return &f.rows[number-f.rows[0].Number] }

func (f *fileRows) caseOf(number int, why purpose) *engine.Case { return f.decode(*f.row(number), why) }

func (f *fileRows) decode(row cases.Row, why purpose) *engine.Case {
	if why == toKeep {
		c, _ := f.file.Reader.Own(row) // its result has any error
		return c
	}
	if f.decoder == nil {
		f.decoder = f.file.Reader.NewWholeDecoder(false)
	}
	if why == toShowLater {
		c, _ := f.decoder.Own(row)
		return c
	}
	c, _ := f.decoder.Decode(row)
	return c
}

// A rowDecoder makes a runner's rows of a file's. Each goroutine needs its own.
type rowDecoder struct {
	*cases.Decoder
	hasher Hasher
	input  []byte
}

func (f *File) newDecoder() *rowDecoder {
	d := &rowDecoder{Decoder: f.Reader.NewDecoder()}
	if f.NewHasher != nil {
		d.hasher = f.NewHasher()
	}
	return d
}

func (d *rowDecoder) decode(from *fileRows, i int, row *Row) {
	written := &from.rows[i]
	c, err := d.Decode(*written)
	*row = Row{
		File:    from.file.Name,
		Line:    written.Line,
		Number:  written.Number,
		Case:    c,
		Err:     err,
		Unnamed: !suiterows.HasID(c.ID, *written, err),
		Hashes:  row.Hashes[:0],
		origin:  from,
	}
	row.Variant = cmp.Or(from.file.Variant, d.Variant())
	row.Attempt, row.IsAttempt = d.Attempt()
	if row.IsAttempt {
		// Only a row that has an id is an attempt, whatever else is wrong with it.
		row.Unnamed = false
	}
	if d.hasher == nil {
		return
	}
	row.Hashes = append(from.file.AppendRowHashes(row.Hashes, written.Text(), c.ID), ' ')
	if err != nil {
		return
	}
	d.input = d.AppendInput(d.input[:0])
	if len(d.input) > 0 {
		row.Hashes = strconv.AppendUint(row.Hashes, xxhash.Sum64(d.input), 16)
	}
	row.Hashes = d.hasher.Append(row.Hashes, c)
}
