package suiterun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/casefile"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/join"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
)

// A Dataset is the rows of a published dataset.
type Dataset struct {
	// Name is what results call them.
	Name  string
	Rows  *io.SectionReader
	Close func()
}

// OpenDataset fetches the dataset that a suite names, and adds to the suite what that pins.
// It is given a reader of the files that the suite names.
type OpenDataset func(ctx context.Context, suite *engine.Suite, read func(path string) ([]byte, error)) (*Dataset, error)

// A dataFile is the file of cases, and how far it has been read.
type dataFile struct {
	file interface {
		io.Reader
		io.ReaderAt
	}
	name string // the same wherever the run starts from, so that results are too
	size int64  // -1 for a pipe
	path string // where it can be read again, if it is a file
	text string // its content, if it is only in memory
	read atomic.Int64
	copy *io.SectionReader // what is read instead, if there is one
}

func (r *run) openData(path string) (*dataFile, error) {
	if r.dataset != nil {
		return &dataFile{file: r.dataset.Rows, name: r.dataset.Name, size: r.dataset.Rows.Size()}, nil
	}
	if r.Rows != "" {
		return &dataFile{file: strings.NewReader(r.Rows), name: "data", text: r.Rows, size: int64(len(r.Rows))}, nil
	}
	if inline := r.suite.Program.Suite().Cases; inline != "" {
		return &dataFile{file: strings.NewReader(inline), name: filepath.Base(r.Suite), text: inline, size: int64(len(inline))}, nil
	}
	if path == "" {
		return nil, errors.New("the suite names no cases; add data: FILE to it, or pass --data")
	}
	file, d := os.Stdin, &dataFile{name: "stdin", size: -1}
	if path != suitefile.Stdio {
		var err error
		if file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; a path in a suite is relative to the suite file", err)
		} else if err != nil {
			return nil, err
		}
		d.name, r.cleanups = filepath.Base(path), append(r.cleanups, func() { _ = file.Close() })
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		d.size = info.Size()
	}
	if d.size >= 0 && path != suitefile.Stdio {
		d.path = path
	}
	d.file = file
	return d, nil
}

func (d *dataFile) Read(p []byte) (int, error) {
	n, err := d.file.Read(p)
	d.read.Add(int64(n))
	return n, err
}

// ReadAt and Size spare a format that reads out of order from copying the file first.
func (d *dataFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.file.ReadAt(p, offset)
	d.read.Add(int64(n))
	return n, err
}

// Size is -1 for a pipe.
func (d *dataFile) Size() int64 { return d.size }

// snapshot copies the cases to a file, from which they can be read again and again.
func (d *dataFile) snapshot(to *os.File, hash io.Writer) error {
	size, err := io.Copy(io.MultiWriter(to, hash), d)
	d.copy = io.NewSectionReader(to, 0, size)
	return err
}

func (r *run) openCases() (err error) {
	if r.Cases != nil {
		return nil
	}
	if r.data, err = r.openData(r.suite.Data(r.Data)); err != nil || r.suite.Outputs() == "" {
		return err
	}
	if r.replies, err = join.Open(r.suite.Outputs(), r.suite.Program); err == nil {
		r.cleanups = append(r.cleanups, r.replies.Close)
	}
	return err
}

// openFile starts to read the cases from their beginning.
func (r *run) openFile(ctx context.Context) (*runner.File, error) {
	var reader *cases.Reader
	err := await(ctx, func() (err error) {
		reader, err = r.rows()
		return err
	})
	if err != nil {
		return nil, err
	}
	r.opening.Lock()
	defer r.opening.Unlock()
	r.cleanups = append(r.cleanups, reader.Close)
	return &runner.File{Name: r.data.name, Reader: reader, Limit: r.Limit}, nil
}

func (r *run) rows() (*cases.Reader, error) {
	var source io.Reader = r.data
	if r.data.copy != nil {
		source = io.NewSectionReader(r.data.copy.Outer())
	}
	needs := suiterows.Needs(r.suite.Program, r.hasTarget())
	needs.Input = needs.Input || r.WholeCases && r.dataset == nil
	needs.Identity = r.writesFiles()
	if r.replies != nil {
		r.replies.Complete(&needs)
	}
	if first := needs.Then; r.Vet != nil && first != nil {
		needs.Then = func(c *engine.Case) error { return cmp.Or(first(c), r.Vet(c)) }
	} else if r.Vet != nil {
		needs.Then = r.Vet
	}
	if r.dataset != nil {
		return casefile.OpenDataset(r.data.name, source, r.suite.Program, needs)
	}
	return casefile.Open(r.data.name, source, r.suite.Program, needs)
}

// inputs describes the files that a run reads.
func inputs(suite *suitefile.File, config Config) []fs.FileInfo {
	var infos []fs.FileInfo
	for _, path := range append(suite.Inputs, suite.Data(config.Data), suite.Outputs()) {
		info, err := os.Stat(path)
		if path == suitefile.Stdio {
			info, err = os.Stdin.Stat()
		}
		if err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}
