package pastrun

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/contract"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/wasm/plugin"
)

// A suite is what is known of a run's suite.
type suite struct {
	// file is as it is today, and has no Program if it cannot be read.
	file suitefile.File
	// changed lists the run's checks that the file no longer has as they were.
	changed  []string
	expected map[string]suiterows.Expected
}

// readSuite takes expected values from the folder, and those that a folder never holds from the checks that have not changed.
func readSuite(f *folder, options Options) (*suite, error) {
	recorded := cmp.Or(f.sources, &runfolder.Sources{})
	s := &suite{file: suitefile.File{Path: cmp.Or(options.Suite, recorded.Suite)}, expected: map[string]suiterows.Expected{}}
	for name, expected := range recorded.Expected {
		maps.DeleteFunc(expected.ByCase, func(_ string, own suiterows.Expected) bool { return own.Hidden })
		if !expected.Hidden {
			s.expected[name] = expected
		}
	}
	if s.file.Path == "" {
		return s, nil
	}
	f.watched.add(s.file.Path)
	// The mistakes of a file that only the folder names are not told, since they may quote it.
	if err := s.compile(len(recorded.Files) > 0 && recorded.Files[0].IsOfTarget()); err != nil && options.Suite != "" {
		return nil, err
	}
	var hashes contract.Hashes
	var today map[string]suiterows.Expected
	if s.file.Program != nil {
		hashes = contract.HashesOf(s.file.Program, s.readNamed)
		today = suiterows.ExpectedOf(s.file.Program)
	}
	for _, check := range cmp.Or(f.Run, &runfolder.Run{}).Checks {
		expected, readsValues := today[check.Name]
		switch {
		case hashes.Checks[check.Name] != check.Hash:
			s.changed = append(s.changed, check.Name)
		case readsValues && expected.ByCase == nil: // that hash does not cover a case's own values
			s.expected[check.Name] = expected
		}
	}
	return s, nil
}

// compile loads no plug-in, and lets no command run.
func (s *suite) compile(hadTarget bool) error {
	source, err := readFile(s.file.Path)
	if err != nil {
		return err
	}
	s.file.Program, err = engine.Parse(s.file.Path, source, engine.Options{ReadFile: s.readNamed, OwnTarget: hadTarget})
	return err
}

func (s *suite) readNamed(name string) ([]byte, error) { return readFile(s.file.Resolve(name)) }

func readFile(path string) ([]byte, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	return io.ReadAll(io.LimitReader(f.reader(), plugin.MaxModuleBytes+1))
}

func (s *suite) notices(f *folder) []string {
	if s.changed == nil {
		return nil
	}
	name := filepath.Base(s.file.Path)
	cause := fmt.Sprintf("%s has changed since this run, in: %s.", name, report.Some(s.changed))
	if s.file.Program == nil {
		cause = fmt.Sprintf("%s is gone or cannot be read; if it has moved, name it with --suite.", name)
	}
	if f.sources == nil {
		return []string{cause + " What those checks expected is not shown."}
	}
	return []string{cause + " Expected values are shown as they were in the run, and a changed check's forbidden values and criteria are not shown."}
}

// agrees reports whether today's checks make of a stored reply what the run did. It is the only
// evidence that a reply is unchanged, where the run has no hash of its row.
func (s *suite) agrees(c *engine.Case, then *engine.Result) bool {
	isDecided := func(v engine.Verdict) bool { return v.Status == engine.Pass || v.Status == engine.Fail }
	for _, now := range s.file.Program.Score(*c).Verdicts {
		at := slices.IndexFunc(then.Verdicts, func(v engine.Verdict) bool { return v.Check == now.Check })
		if at < 0 || !isDecided(now) || !isDecided(then.Verdicts[at]) || slices.Contains(s.changed, now.Check) {
			continue
		}
		if was := then.Verdicts[at]; was.Status != now.Status || was.Status == engine.Fail && !slices.Equal(was.Spans, now.Spans) {
			return false
		}
	}
	return true
}
