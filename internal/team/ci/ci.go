// Package ci runs suites, Go tests and pytest as one session, has the store give its verdict, and writes the receipt.
package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/published"
	"github.com/assay/assay/internal/team/spool"
)

// Config says what to run.
type Config struct {
	Suites, GoPackages    []string
	PytestPaths           []string
	Output                string
	RequireExport, Traces bool
	Connect               published.Connect

	// Log takes what go test and pytest print. Report takes each suite's own results, and Problem whatever goes wrong.
	Log     io.Writer
	Report  func(*report.Report)
	Problem func(error)
	// Shared has the settings that every suite's run shares.
	Shared suiterun.Config
}

type session struct {
	Config
	upload api.Upload
	dir    string // of the spool
}

// Run returns the session as the store has it, or else one with a receipt of its own making.
// The receipt is on disk unless there is an error.
func Run(ctx context.Context, config Config) (*api.Session, error) {
	s := &session{Config: config, upload: attribution(ctx)}
	s.upload.RequireExport, s.upload.Traces = config.RequireExport, config.Traces
	// However the process ends from here on, no earlier pass is left behind.
	if err := Abandon(ctx, config.Output, "the session did not finish"); err != nil {
		return nil, err
	}
	// The server would say so too, but only once they had all been run.
	if len(config.Suites) > api.MaxTests {
		return nil, fmt.Errorf("a session may have at most %d tests, and this has %d suites; split it", api.MaxTests, len(config.Suites))
	}
	var err error
	if s.dir, err = os.MkdirTemp("", "assay-ci-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(s.dir)
	tests, err := s.runTests(ctx)
	if err != nil {
		return nil, err
	}
	result := s.finish(ctx, tests)
	return result, writeReceipt(config.Output, &result.Receipt)
}

func (s *session) fail(problem string) {
	problem = spool.Shorten(problem)
	if !slices.Contains(s.upload.Problems, problem) {
		s.upload.Problems = append(s.upload.Problems, problem)
	}
}

func (s *session) runTests(ctx context.Context) ([]spool.Test, error) {
	taken := []string{receiptFile}
	for _, path := range s.Suites {
		if ctx.Err() != nil {
			break
		}
		folder := folderFor(path, taken)
		taken = append(taken, folder)
		if err := s.runSuite(ctx, path, filepath.Join(s.Output, folder)); err != nil {
			return nil, err
		}
	}
	if len(s.PytestPaths) > 0 {
		if err := s.runPytest(ctx); err != nil {
			return nil, err
		}
	}
	if len(s.GoPackages) > 0 {
		return s.runGoTests(ctx)
	}
	return spool.Collect(s.dir)
}

// folderFor names a suite's results after its file. A name that is taken, or would lead out of the output folder, gets a number.
func folderFor(suite string, taken []string) string {
	stem := strings.TrimSuffix(filepath.Base(suite), filepath.Ext(suite))
	folder := stem
	for n := 2; slices.Contains(taken, folder) || strings.Trim(folder, ".") == ""; n++ {
		folder = fmt.Sprint(stem, "-", n)
	}
	return folder
}

func (s *session) runSuite(ctx context.Context, path, output string) error {
	recorder, err := spool.Begin(s.dir, filepath.ToSlash(path))
	if err != nil {
		return err
	}
	config := s.Shared
	config.Suite = path
	config.Output = output
	var dataset *published.Dataset
	config.OpenDataset = published.Opener(s.Connect, func(opened *published.Dataset) { dataset = opened })
	config.Fresh = true // a gate never rests on an earlier job's answers
	config.WholeCases = true
	config.Loaded = func(suite *suitefile.File) {
		recorder.Describe(suite.Program, suite.ReadFile, dataset)
	}
	config.Sink = func(r *runner.Record) error { return recorder.Add(&r.Result, r.Case) }
	r, err := suiterun.Run(ctx, config)
	if err == nil {
		s.Report(r.Report)
		recorder.SetGates(&r.Summary)
		err = r.Fault
	}
	if err != nil {
		s.Problem(err)
		return recorder.End(spool.Explain(err), false)
	}
	return recorder.End("", false)
}

// finish uploads the tests. Where that is not possible, it makes a receipt that says why.
func (s *session) finish(ctx context.Context, tests []spool.Test) *api.Session {
	cases := 0
	for _, test := range tests {
		s.upload.Tests = append(s.upload.Tests, test.Test)
		cases += test.Lines
	}
	if s.Traces && cases > api.MaxTraces {
		s.upload.Traces = false
		s.fail(fmt.Sprintf("--traces takes at most %d cases in a session; leave it out", api.MaxTraces))
	}
	var stored *api.Session
	err := context.Cause(ctx)
	if err == nil && !IsOffline() {
		if stored, err = s.send(ctx, tests); err == nil {
			return stored
		}
	}
	receipt := api.NewReceipt(s.upload, storeKind(), previews(tests))
	if IsOffline() {
		goOffline(receipt, engine.StateError)
	} else if refusal, refused := errors.AsType[*api.Error](err); refused {
		receipt.Fail("the upload was refused: " + refusal.Message)
	} else {
		s.Problem(err)
		receipt.Fail("the upload failed; the job's log says why")
	}
	if s.RequireExport && !IsOffline() {
		receipt.ExportState = api.Failed
	}
	return &api.Session{Receipt: *receipt}
}
