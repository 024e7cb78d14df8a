// Package batch grades a file of cases with a suite file, and writes the results.
package batch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/yamlconf"
)

const defaultOutput = "results"

// A suiteFile is a suite as it is on disk.
type suiteFile struct {
	path    string
	source  []byte
	program *engine.Program
	// inputs are the files that a run must not overwrite.
	inputs []string
}

// loadSuite returns what it could learn even with an error.
func loadSuite(path string) (*suiteFile, error) {
	s := &suiteFile{path: path}
	var err error
	if s.source, err = s.read(path); errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%w; `assay init` writes a suite to start from", err)
	} else if err != nil {
		return s, err
	}
	s.program, err = engine.Parse(path, s.source, engine.Options{
		ReadFile: func(name string) ([]byte, error) { return s.read(s.resolve(name)) },
	})
	return s, err
}

func (s *suiteFile) read(path string) ([]byte, error) {
	s.inputs = append(s.inputs, path)
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, yamlconf.MaxBytes+1))
}

func (s *suiteFile) resolve(name string) string {
	if name == "" || name == Stdio || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(s.path), name)
}

func (s *suiteFile) data(override string) string {
	return cmp.Or(override, s.resolve(s.setting("data", func(suite engine.Suite) string { return suite.Data })))
}

func (s *suiteFile) output(override string) string {
	return cmp.Or(override, s.resolve(cmp.Or(s.setting("output", func(suite engine.Suite) string { return suite.Output }), defaultOutput)))
}

// setting reads a top-level key even from a broken suite, whose last summary must
// still be found and withdrawn.
func (s *suiteFile) setting(key string, of func(engine.Suite) string) string {
	if s.program != nil {
		return of(s.program.Suite())
	}
	sources := []string{string(s.source)}
	for line := range strings.Lines(sources[0]) {
		if strings.HasPrefix(line, key) {
			sources = append(sources, line)
		}
	}
	for _, source := range sources {
		if n := yamlconf.Lookup(new(yamlconf.Decoder).Parse([]byte(source)), key); n != nil {
			return n.Value
		}
	}
	return ""
}
