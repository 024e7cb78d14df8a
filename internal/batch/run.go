package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
	"github.com/assay/assay/internal/report"
)

// Stdio stands for standard input as the data, or standard output as the output.
const Stdio = "-"

// Config says what to grade. Data and Output override the suite's.
type Config struct {
	Suite, Data, Output string
	Limit               int // grade only this many cases; 0 for all
	// Progress, if set, is told the cases done and the bytes read out of size, which is -1 if unknown.
	Progress func(cases int, read, size int64)
}

// Run grades the cases and writes the result files. An error means that there is
// no verdict, and then no summary.json is left, not even an earlier run's.
func Run(ctx context.Context, config Config) (*report.Report, error) {
	suite, suiteErr := loadSuite(config.Suite)
	if suiteErr != nil {
		return nil, errors.Join(suiteErr, withdraw(suite, config))
	}
	dir := suite.output(config.Output)
	if dir == Stdio {
		return gradeData(ctx, suite, config, os.Stdout)
	}
	out, err := claimFolder(dir, statAll(append(suite.inputs, suite.data(config.Data))...))
	if err != nil {
		return nil, err
	}
	defer out.release()
	var r *report.Report
	err = out.write(resultsFile, func(w io.Writer) (err error) {
		r, err = gradeData(ctx, suite, config, w)
		return err
	})
	if err == nil {
		r.Folder = dir
		err = out.write(junitFile, r.WriteJUnit)
	}
	if err == nil {
		err = out.write(summaryFile, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return errors.Join(encoder.Encode(r.Summary), context.Cause(ctx))
		})
	}
	if err != nil {
		return nil, errors.Join(err, out.withdraw())
	}
	return r, nil
}

// Withdraw removes the last verdict from the folder of a run that ends without one.
func Withdraw(config Config) error {
	suite, _ := loadSuite(config.Suite)
	return withdraw(suite, config)
}

func withdraw(suite *suiteFile, config Config) error {
	dir := suite.output(config.Output)
	if dir == Stdio || !holdsRun(dir) {
		return nil
	}
	return (&folder{dir: dir, inputs: statAll(append(suite.inputs, suite.data(config.Data))...)}).withdraw()
}

// Validate checks a suite, and its data if it names any, and writes nothing. The
// report is nil if there is no data.
func Validate(ctx context.Context, config Config) (*report.Report, error) {
	suite, err := loadSuite(config.Suite)
	if err != nil || suite.data(config.Data) == "" {
		return nil, err
	}
	return gradeData(ctx, suite, config, io.Discard)
}

func gradeData(ctx context.Context, suite *suiteFile, config Config, results io.Writer) (*report.Report, error) {
	data, err := openData(suite.data(config.Data))
	if err != nil {
		return nil, err
	}
	defer data.close()
	// A pipe can stay silent for ever, and Ctrl-C must not wait on it.
	var reader *cases.Reader
	opened := make(chan error, 1)
	go func() {
		var err error
		reader, err = data.rows(suite.program)
		opened <- err
	}()
	if openErr, err := receive(ctx, opened); err != nil || openErr != nil {
		return nil, errors.Join(err, openErr)
	}
	c := &collector{
		name: data.name, decoder: reader.NewDecoder(), results: results,
		ids: newIDSet(), tally: suite.program.NewTally(), report: report.New(suite.path),
	}
	done := 0
	err = grade(ctx, suite.program, data, reader, config.Limit, func(chunk *chunk) error {
		if done += len(chunk.Rows); config.Progress != nil {
			config.Progress(done, data.read.Load(), data.size)
		}
		return c.commit(chunk)
	})
	switch {
	case err != nil:
		return nil, err
	case done == 0:
		return nil, fmt.Errorf("%s: there are no cases, so nothing can pass", data.name)
	}
	c.report.Summary = c.tally.Summary()
	c.report.Summary.Partial = config.Limit > 0
	if err := reader.Unmatched(); err != nil {
		c.report.Summary.State, c.report.Mismatch = engine.StateError, err
	}
	return c.report, nil
}
