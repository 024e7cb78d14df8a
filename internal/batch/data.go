package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
)

// A dataFile is the file of cases, and how far it has been read.
type dataFile struct {
	file *os.File
	name string // the same wherever the run starts from, so that results are too
	size int64  // -1 for a pipe
	read atomic.Int64
}

func openData(path string) (*dataFile, error) {
	d := &dataFile{file: os.Stdin, name: "stdin", size: -1}
	if path == "" {
		return nil, errors.New("the suite names no cases; add data: FILE to it, or pass --data")
	}
	if path != Stdio {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; a path in a suite is relative to the suite file", err)
		} else if err != nil {
			return nil, err
		}
		d.file, d.name = file, filepath.Base(path)
	}
	if info, err := d.file.Stat(); err == nil && info.Mode().IsRegular() {
		d.size = info.Size()
	}
	return d, nil
}

func (d *dataFile) Read(p []byte) (int, error) {
	n, err := d.file.Read(p)
	d.read.Add(int64(n))
	return n, err
}

func (d *dataFile) close() {
	if d.file != os.Stdin {
		_ = d.file.Close()
	}
}

func (d *dataFile) rows(program *engine.Program) (*cases.Reader, error) {
	mapping, problems := cases.NewMapping(program.Suite().Fields, program.Expectations())
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return cases.Open(d.name, d, mapping)
}

// statAll describes the files that exist among the paths.
func statAll(paths ...string) []fs.FileInfo {
	var infos []fs.FileInfo
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == Stdio {
			info, err = os.Stdin.Stat()
		}
		if err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}
