package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/team/ci"
	"github.com/assay/assay/internal/team/mlflow"
	"github.com/assay/assay/internal/team/published"
	"github.com/assay/assay/internal/team/server"
)

const (
	dataUsage      = "read cases from `FILE` instead of the suite's data; - for stdin"
	noOutputsUsage = "grade the replies that the cases hold, and not the suite's outputs"
)

// openDataset reads the server at ASSAY_API_URL, or else the store in ASSAY_HOME.
var openDataset = published.Opener(server.Connect, nil)

func runCommand() *cobra.Command {
	config := suiterun.Config{OpenDataset: openDataset, Log: logCommand}
	var toMLflow bool
	cmd := &cobra.Command{
		Use:     "run SUITE",
		Short:   "Grade cases",
		Example: "  assay run suite.yaml\n  assay run suite.yaml --data replies.csv --output out",
		Args: func(cmd *cobra.Command, args []string) error {
			err := oneSuite(cmd, args)
			// To a run, 0 means that the flag was not given.
			if cmd.Flags().Changed("limit") && config.Limit == 0 {
				err = suiterun.ErrLimit
			}
			if cmd.Flags().Changed("concurrency") && config.Concurrency == 0 {
				err = suiterun.ErrConcurrency
			}
			if cmd.Flags().Changed("data") && config.Data == "" {
				err = errors.New("--data is empty; name a file, or leave it out to use the suite's")
			}
			return abandonRun(err)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			config.Suite = args[0]
			return runSuite(cmd.Context(), config, toMLflow && !ci.IsOffline())
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return abandonRun(err) })
	cmd.Flags().StringVar(&config.Data, "data", "", dataUsage)
	cmd.Flags().BoolVar(&config.NoOutputs, "no-outputs", false, noOutputsUsage)
	cmd.Flags().StringVar(&config.Output, "output", "", "write result files to `DIR` (default: results, beside the suite); - for result lines on stdout")
	cmd.Flags().IntVar(&config.Limit, "limit", 0, "grade only the first `N` cases")
	cmd.Flags().IntVar(&config.Concurrency, "concurrency", 0, "keep `N` target and judge calls in flight (default: the suite's, or 4)")
	cmd.Flags().BoolVar(&config.Fresh, "fresh", false, "make every call again, whatever the journal holds")
	cmd.Flags().BoolVar(&config.RetryErrors, "retry-errors", false, "keep the last run's replies and judgments, and make only the calls that got no answer")
	cmd.Flags().BoolVar(&config.Regrade, "regrade", false, "grade the last run's replies with today's checks, and call no target")
	cmd.Flags().BoolVar(&toMLflow, "mlflow", false, "log the counts to the server at MLFLOW_TRACKING_URI")
	return cmd
}

func logCommand(source, line string) {
	fmt.Fprintln(os.Stderr, report.Inert(source)+":", report.Inert(line))
}

func announce(plan string) { fmt.Fprintln(os.Stderr, plan) }

func runSuite(ctx context.Context, config suiterun.Config, toMLflow bool) (err error) {
	var tracker *mlflow.Client
	if toMLflow {
		if tracker, err = mlflow.New(); err != nil {
			return errors.Join(err, suiterun.Abandon(config))
		}
	}
	bar := newProgress(os.Stderr)
	start := time.Now()
	config.Announce = announce
	config.Progress = func(cases int, read, size int64) {
		tightenGC(cases)
		bar.update(cases, read, size)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	outcome, err := suiterun.Run(ctx, config)
	bar.clear()
	if err != nil {
		return err
	}
	r := outcome.Report
	out := os.Stderr
	if r.Folder != "" {
		out = os.Stdout
		addToStepSummary(r.WriteMarkdown)
		if ci.IsOffline() {
			err = ci.WritePreview(ctx, filepath.ToSlash(config.Suite), suites.MinPassRate(outcome.Program), r)
		}
	}
	if err := cmp.Or(err, terminal(out).Write(r)); err != nil {
		return errors.Join(err, suiterun.Abandon(config))
	}
	suggestRetry(outcome.Unanswered)
	if toMLflow {
		err = logToMLflow(ctx, tracker, config.Suite, start, r)
	}
	return cmp.Or(errors.Join(r.Fault, err), error(exitCodeOf(r.Summary.State)))
}

func suggestRetry(unanswered int) {
	const advice = "got no answer. Run again with --retry-errors to make only %s, and keep the rest.\n"
	if unanswered == 1 {
		fmt.Fprintf(os.Stderr, "1 call "+advice, "that one")
	} else if unanswered > 1 {
		fmt.Fprintf(os.Stderr, "%d calls "+advice, unanswered, "those")
	}
}

// tightenGC keeps garbage from doubling the heap once that is mostly the report's cases and
// the ids seen so far. They hold no pointers, so collecting more often costs little.
func tightenGC(cases int) {
	if cases >= 1<<12 {
		tighten()
	}
}

var tighten = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
})

// abandonRun withdraws the last run's verdict when the command line is wrong,
// reading as much of it as makes sense.
func abandonRun(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(err, suiterun.Abandon(looseFlags()))
}

func looseFlags() (config suiterun.Config) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags, flags.Usage = true, func() {}
	flags.StringVar(&config.Data, "data", "", "")
	flags.StringVar(&config.Output, "output", "", "")
	flags.Bool("no-outputs", false, "")
	flags.Bool("fresh", false, "")
	flags.Bool("retry-errors", false, "")
	flags.Bool("regrade", false, "")
	flags.Bool("mlflow", false, "")
	_ = flags.Parse(os.Args[1:])
	config.Suite = flags.Arg(1)
	return config
}

func exitCodeOf(state engine.State) exitCode { return exitCode(outcomes.ExitCode(state)) }

func validateCommand() *cobra.Command {
	config := suiterun.Config{OpenDataset: openDataset}
	cmd := &cobra.Command{
		Use:   "validate SUITE",
		Short: "Check a suite and its data, and write nothing",
		Args:  oneSuite,
		RunE: func(cmd *cobra.Command, args []string) error {
			config.Suite = args[0]
			r, err := suiterun.Validate(cmd.Context(), config)
			switch {
			case err != nil:
			case r == nil:
				_, err = fmt.Println("The suite is valid. It names no data.")
			case r.Fault != nil:
				err = r.Fault
			case r.Summary.Errors > 0:
				err = errors.Join(terminal(os.Stderr).WriteErrors(r), fmt.Errorf("%d of %d cases cannot be graded", r.Summary.Errors, r.Summary.Cases))
			default:
				_, err = fmt.Printf("The suite and its data are valid. Checks: %d. Cases: %d.\n", len(r.Summary.Checks), r.Summary.Cases)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&config.Data, "data", "", dataUsage)
	return cmd
}
