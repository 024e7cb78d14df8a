package suiterun

import (
	"errors"
	"fmt"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/run/calls"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/internal/run/target"
)

// Config says what to grade.
type Config struct {
	// Suite is the path of the suite file. Without one, Amend must give all the settings.
	Suite string
	// Amend may change the suite before its dataset is opened and it is compiled.
	Amend func(*engine.Suite) error
	// Loaded is told the suite before any case is read.
	Loaded func(*suitefile.File)

	// Data, or else Cases, replace the suite's cases.
	Data  string
	Cases []engine.Case
	// Rows are cases in JSON Lines, for a suite that names none.
	Rows string
	// NoOutputs takes the replies from the cases, whatever the suite says of outputs.
	NoOutputs bool
	// OpenDataset is for a suite that names one.
	OpenDataset OpenDataset
	// Limit grades only this many rows; 0 for all.
	Limit int
	// WholeCases reads each case's input, even if no check does.
	WholeCases bool
	// Vet says why a case of a file must not be graded. It is called from several goroutines.
	Vet func(*engine.Case) error

	// Target replaces the suite's.
	Target target.Target
	// Functions answer in place of the commands of some checks, by the check's name.
	Functions map[string]calls.Answerer
	// StoredOnly grades each stored reply as a case of its own, whatever the suite says of a target and of attempts.
	StoredOnly bool
	// Concurrency overrides the suite's.
	Concurrency int
	// Fresh reuses no paid work.
	Fresh bool
	// RetryErrors reuses the last run's replies too, and makes only the calls that got no answer.
	RetryErrors bool
	// Regrade grades the last run's replies, and calls no target.
	Regrade bool
	// Announce is told, before the first call, how many there will be.
	Announce func(plan string)
	// Log takes a command's standard error. The source is "target", or the name of a check.
	Log func(source, line string)
	// OneAtATime grades on the caller's goroutine alone.
	OneAtATime bool

	// Output overrides the suite's folder.
	Output string
	Keep   Keep
	// Sink is given every result in order.
	Sink runner.Sink
	// Progress is told the cases done, and how far that is out of a total, which is -1 if unknown.
	Progress func(cases int, done, total int64)
}

func (c *Config) check() error {
	switch {
	case c.Limit < 0:
		return ErrLimit
	case c.Concurrency < 0 || c.Concurrency > suiteconf.MaxConcurrency:
		return ErrConcurrency
	case c.Regrade && (c.Fresh || c.RetryErrors):
		return errors.New("--regrade calls no target, so it goes with neither --fresh nor --retry-errors")
	case c.Fresh && c.RetryErrors:
		return errors.New("--fresh makes every call again, and --retry-errors only some; give one of them")
	}
	return nil
}

// The errors for a number that is out of range.
var (
	ErrLimit       = errors.New("--limit must be 1 or more")
	ErrConcurrency = fmt.Errorf("--concurrency must be from 1 to %d", suiteconf.MaxConcurrency)
)

// Keep says what a run leaves in its output folder.
type Keep int

// What a run may keep.
const (
	KeepAll Keep = iota
	// KeepPaidWork writes only the journals, and leaves the folder's results alone.
	KeepPaidWork
	// KeepNothing uses no folder.
	KeepNothing
)
