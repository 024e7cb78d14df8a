// Package suitefile loads a suite from disk, with the files that it names.
package suitefile

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/yamlconf"
	"github.com/assay/assay/internal/data/contract"
	"github.com/assay/assay/wasm/plugin"
)

// Stdio stands for standard input as the data, or standard output as the output.
const Stdio = "-"

const defaultOutput = "results"

// A File is a suite as it is on disk.
type File struct {
	Path    string
	Source  []byte
	Program *engine.Program
	// Inputs are the files that were read, which a run must not overwrite.
	Inputs []string
	// contents are the bytes of Inputs, one after another.
	contents []byte
	named    map[string][]byte // the files that the suite names
	hashes   contract.Hashes
}

// Load returns what it could learn even with an error.
func Load(path string, options engine.Options) (*File, error) {
	s := &File{Path: path}
	var err error
	s.Source, err = s.read(path)
	info, _ := os.Stat(path) // reading has met any error
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s, fmt.Errorf("%w; `assay init` writes a suite to start from", err)
	case info != nil && info.IsDir():
		return s, fmt.Errorf("%s is a folder; name the suite file, such as %s", path, filepath.Join(path, "suite.yaml"))
	case err != nil:
		return s, err
	}
	s.Program, err = engine.Parse(path, s.Source, s.Supply(options))
	if err != nil && isNamedAsCases(path) {
		return s, fmt.Errorf("%s looks like a file of cases, and a suite is wanted here; `assay init` writes one, and `assay run SUITE --data FILE` grades a file with it", path)
	}
	return s, err
}

func isNamedAsCases(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".xlsx", ".eval", ".gz":
		return true
	}
	return false
}

// Supply adds to the options all that a suite on disk needs from its host.
func (s *File) Supply(options engine.Options) engine.Options {
	options.ReadFile, options.LoadPlugin = s.ReadFile, plugin.Load
	options.RunsCommands = true
	return options
}

// ReadFile returns a file that the suite names, as it was when first read.
func (s *File) ReadFile(name string) ([]byte, error) {
	if content, known := s.named[name]; known {
		return content, nil
	}
	content, err := s.read(s.Resolve(name))
	if s.named == nil {
		s.named = map[string][]byte{}
	}
	if err == nil {
		s.named[name] = content
	}
	return content, err
}

func (s *File) read(path string) ([]byte, error) {
	s.Inputs = append(s.Inputs, path)
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, plugin.MaxModuleBytes+1))
	s.contents = append(s.contents, content...)
	return content, err
}

// Hash identifies the bytes that were read, whatever is on disk by now.
func (s *File) Hash() string { return fmt.Sprintf("%.8x", sha256.Sum256(s.contents)) }

// Resolve returns the path of a file that the suite names.
func (s *File) Resolve(name string) string {
	if name == "" || name == Stdio || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(s.Path), name)
}

// Data returns the path of the cases, or "" if there is none.
func (s *File) Data(override string) string {
	return cmp.Or(override, s.Resolve(s.setting("data", func(suite engine.Suite) string { return suite.Data })))
}

// Outputs returns the path of the replies that are kept apart from the cases, or "".
func (s *File) Outputs() string {
	return s.Resolve(s.setting("outputs", func(suite engine.Suite) string { return suite.Outputs }))
}

// Output returns the folder for results.
func (s *File) Output(override string) string {
	return cmp.Or(override, s.Resolve(cmp.Or(s.setting("output", func(suite engine.Suite) string { return suite.Output }), defaultOutput)))
}

// Has reports whether the file has a top-level key.
func (s *File) Has(key string) bool {
	return yamlconf.Lookup(new(yamlconf.Decoder).Parse(s.Source), key) != nil
}

// setting reads a top-level key even from a broken suite, whose last summary must
// still be found and withdrawn.
func (s *File) setting(key string, of func(engine.Suite) string) string {
	if s.Program != nil {
		return of(s.Program.Suite())
	}
	sources := []string{string(s.Source)}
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
