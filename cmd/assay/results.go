package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/calibrate"
	"github.com/assay/assay/internal/run/merge"
	"github.com/assay/assay/internal/run/suiterun"
)

// addToStepSummary writes to the page that GitHub Actions shows for a job. Failing to changes no verdict.
func addToStepSummary(write func(io.Writer) error) {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	if err != nil {
		printError(fmt.Errorf("cannot write GITHUB_STEP_SUMMARY: %w", err))
	}
}

func show(asJSON bool, value any, forPeople func(report.Terminal) error) error {
	if asJSON {
		return runfolder.WriteJSON(os.Stdout, value)
	}
	return forPeople(terminal(os.Stdout))
}

func reportCommand() *cobra.Command {
	var config merge.Config
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "report RESULTS...",
		Short:   "Merge parts of a run into one summary and one gate",
		Example: "  assay report shard-1 shard-2 --output merged\n  assay report parts/part-* --suite suite.yaml --expect 100000",
		Args:    needs(1, -1, "name folders of results, or files of result lines"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("expect") && config.Expected < 1 {
				return errors.New("--expect must be 1 or more")
			}
			config.Parts = args
			r, err := merge.Run(cmd.Context(), config)
			if err != nil {
				return err
			}
			addToStepSummary(r.WriteMarkdown)
			return cmp.Or(show(asJSON, r.Summary, func(t report.Terminal) error { return t.Write(r) }), r.Fault, error(exitCodeOf(r.Summary.State)))
		},
	}
	cmd.Flags().StringVar(&config.Suite, "suite", "", "take the gate from `SUITE` (default: the folders' own; for files, every case must pass)")
	cmd.Flags().StringVar(&config.Output, "output", "", "write the merged result files to `DIR`")
	cmd.Flags().IntVar(&config.Expected, "expect", 0, "fail unless there are exactly `N` cases")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print summary.json")
	return cmd
}

func compareCommand() *cobra.Command {
	var options compare.Options
	var variants []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Say what changed from run A to run B",
		Long: "Say what changed from run A to run B.\n\n" +
			"Exit codes: 1 if a pass became a fail or a new case fails. 2 if a case has no verdict or another input,\n" +
			"or if B changed the checks, the expectations or the settings, or lacks a case.",
		Example: "  assay compare results-main results --alpha 0.05\n  assay compare results --variants terse,polite",
		Args: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("variants") {
				return needs(2, 2, "name two folders of results, the earlier one first")(cmd, args)
			}
			if len(variants) != 2 || slices.Contains(variants, "") {
				return errors.New("--variants takes two names, as in --variants terse,polite")
			}
			return needs(1, 1, "with --variants, name one folder of results")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("alpha") && !(options.Alpha > 0 && options.Alpha < 1) {
				return errors.New("--alpha must be between 0 and 1, as in 0.05")
			}
			var c *compare.Comparison
			var err error
			if len(variants) > 0 {
				c, err = compare.Variants(args[0], variants[0], variants[1], options)
			} else {
				c, err = compare.Runs(args[0], args[1], options)
			}
			if err != nil {
				return err
			}
			addToStepSummary(c.WriteMarkdown)
			return cmp.Or(show(asJSON, c, c.Write), error(exitCodeOf(c.State)))
		},
	}
	cmd.Flags().Float64Var(&options.Alpha, "alpha", 0, "fail only on a drop whose p-value is below `LEVEL`")
	cmd.Flags().StringSliceVar(&variants, "variants", nil, "compare the variants `A,B` of one run")
	cmd.Flags().BoolVar(&options.AllowChanges, "allow-changes", false, "compare even if checks, expectations or settings changed, or cases were removed")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every id")
	return cmd
}

func calibrateCommand() *cobra.Command {
	config := suiterun.Config{OpenDataset: openDataset}
	var label string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "calibrate SUITE --label FIELD",
		Short:   "Measure each check against your own labels",
		Long:    "Measure each check against your own labels.\n\nIt exits 2 if a case has no label or no verdict, and otherwise 0.",
		Example: "  assay calibrate suite.yaml --label should_pass",
		Args:    oneSuite,
		RunE: func(cmd *cobra.Command, args []string) error {
			config.Suite = args[0]
			if label == "" {
				return errors.New("name the field that holds your labels, as in --label should_pass")
			}
			bar := newProgress(os.Stderr)
			config.Progress = bar.update
			c, err := calibrate.Run(cmd.Context(), config, label)
			bar.clear()
			if err != nil {
				return err
			}
			if err = show(asJSON, c, c.Write); err == nil && !c.IsComplete() {
				err = fmt.Errorf("%d of %d cases have no label or no verdict", c.Unusable+c.Errors, c.Cases)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&label, "label", "", "the `FIELD` that says whether each case should pass")
	cmd.Flags().StringVar(&config.Data, "data", "", dataUsage)
	cmd.Flags().BoolVar(&config.NoOutputs, "no-outputs", false, noOutputsUsage)
	cmd.Flags().StringVar(&config.Output, "output", "", "keep judges' answers in `DIR` (default: the suite's folder for results)")
	cmd.Flags().BoolVar(&config.Fresh, "fresh", false, "ask judges again, whatever the journal holds")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every disagreement")
	return cmd
}
