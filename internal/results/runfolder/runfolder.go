// Package runfolder names the files in the output folder of a run, and reads them back.
package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/resultfmt"
)

// The files in a run's folder.
const (
	ResultsFile = "results.jsonl"
	SummaryFile = "summary.json"
	ReceiptFile = "ci-session.json"
	RunFile     = "run.json"
	// InputsFile has a line for each of ResultsFile's: a hash of the case's input, or nothing,
	// and then one for each of the run's Expectations.
	InputsFile = "input-hashes.txt"
	// RowsFile has a line for each too: the hashes of the rows that the case was read from.
	RowsFile = "row-hashes.txt"
	// SourcesFile says where those rows are, and CasesFile holds the ones that were in no file of their own.
	SourcesFile = "run-sources.json"
	CasesFile   = "run-cases.json"
	// MarksFile is written by assay view, and outlasts a run.
	MarksFile  = "marks.jsonl"
	JUnitFile  = "junit.xml"
	ReportFile = "report.html"
	TraceFile  = "trace.jsonl"
	// AnswersFile is the journal of judges' answers.
	AnswersFile = "journal.jsonl"
	LockFile    = ".lock"
	// Unfinished ends a file's name until all of it is written.
	Unfinished = ".partial"
)

// Offline is the "upload" of a receipt that is only a preview.
const Offline = "offline"

// A Run is the content of run.json: what the results alone do not say about their suite.
type Run struct {
	Suite       string  `json:"suite"`
	Checks      []Check `json:"checks"`
	MinPassRate float64 `json:"min_pass_rate"`
	// Measuring names the checks that only measure.
	Measuring []string `json:"measuring,omitempty"`
	// MetricBounds are the gates on metrics.
	MetricBounds map[string]engine.Bounds `json:"metric_bounds,omitempty"`
	GroupBy      string                   `json:"group_by,omitempty"`
	// Expectations are from [HashedExpectations], and Settings from [SettingsOf]. Both are nil in what version 0.1 wrote.
	Expectations []string          `json:"expectations"`
	Settings     map[string]string `json:"settings"`
}

// HasGatesOf reports whether two runs have the same gates on the run as a whole.
func (r *Run) HasGatesOf(other *Run) bool {
	return r.MinPassRate == other.MinPassRate && reflect.DeepEqual(r.MetricBounds, other.MetricBounds)
}

// A Check has a hash of all that shapes its verdicts.
type Check struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

// A Part is a run's folder, or a file of result lines.
type Part struct {
	Path string // of the result lines
	// Summary and Run are nil where the lines stand alone.
	Summary *engine.Summary
	Run     *Run
	// IsUnfinished is set where a run took the folder, and left no summary.
	IsUnfinished bool
}

// Open refuses a run that never finished.
func Open(path string) (*Part, error) {
	p, err := Find(path)
	if err != nil {
		return nil, err
	}
	switch {
	case strings.HasSuffix(path, Unfinished):
		return nil, fmt.Errorf("%s is from a run that did not finish; run it again", path)
	case p.IsUnfinished:
		return nil, fmt.Errorf("the last run in %s did not finish, so its results may be an earlier run's; run it again", filepath.Dir(p.Path))
	case p.Summary == nil && p.Path != path:
		return nil, fmt.Errorf("%s has no %s; name a finished run's folder, or the result files themselves", path, SummaryFile)
	}
	return p, nil
}

// Find is [Open] for a run in any state.
func Find(path string) (*Part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	p := &Part{Path: path}
	if info.IsDir() {
		p.Path = filepath.Join(path, ResultsFile)
	} else if filepath.Base(path) == SummaryFile {
		p.Path = p.beside(ResultsFile)
	}
	if filepath.Base(p.Path) != ResultsFile {
		return p, nil
	}
	if err := errors.Join(readJSON(p.beside(SummaryFile), &p.Summary), readJSON(p.beside(RunFile), &p.Run)); err != nil {
		return nil, err
	}
	if p.Summary != nil && p.Summary.Format > resultfmt.Version {
		return nil, fmt.Errorf("%s has format %d, which needs a newer assay", path, p.Summary.Format)
	}
	_, noLock := os.Stat(p.beside(LockFile))
	p.IsUnfinished = p.Summary == nil && noLock == nil
	return p, nil
}

func (p *Part) beside(name string) string { return filepath.Join(filepath.Dir(p.Path), name) }

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}

// Fault returns what was wrong with the part's run as a whole, which none of its lines shows.
func (p *Part) Fault() error {
	s := p.Summary
	if s == nil || s.State != engine.StateError {
		return nil
	}
	// A check that applied to no case of this part may apply in another.
	if s.Errors == 0 && s.Skipped < s.Cases && s.Unapplied == nil {
		return fmt.Errorf("the run in %s had no verdict", filepath.Dir(p.Path))
	}
	return nil
}

// WriteJSON writes a value as a run's files have it.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
