//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/format"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/run/output"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
)

// report measures how much of the standard workload is report.html. It runs last, as it grows this process.
func (b bench) report() error {
	const rounds = 5
	if err := b.makeCases(standardRows); err != nil {
		return err
	}
	whole, err := medians(rounds, b.grade)
	if err != nil {
		return err
	}
	var times []time.Duration
	for range rounds {
		took, err := b.timePage()
		if err != nil {
			return err
		}
		times = append(times, took)
	}
	slices.Sort(times)
	page := times[rounds/2]
	fmt.Printf("report.html on the standard workload, median of %d\n", rounds)
	fmt.Printf("  %.0f ms on one core, to choose, describe and write its cases: %.1f%% of the run's %.2f s of CPU\n",
		page.Seconds()*1000, 100*page.Seconds()/whole[0].cpu.Seconds(), whole[0].cpu.Seconds())
	return nil
}

// timePage gives each result to two reports, of which one gathers a page, and returns how much longer that one takes.
func (b bench) timePage() (time.Duration, error) {
	suite, err := suitefile.Load(b.standardSuite(), engine.Options{})
	if err != nil {
		return 0, err
	}
	data, err := os.Open(filepath.Join(b.scratch, "cases.jsonl"))
	if err != nil {
		return 0, err
	}
	defer data.Close()
	mapping, _ := cases.NewMapping(nil, suiterows.Needs(suite.Program, false))
	reader, err := cases.Open("cases.jsonl", data, mapping, format.All())
	if err != nil {
		return 0, err
	}
	defer reader.Close()

	plain, paged := report.New("", ""), report.New("", "")
	paged.Expected = suiterows.ExpectedOf(suite.Program)
	paged.GatherPage(report.Page{})
	var without, with time.Duration
	loop := runner.New(runner.Config{
		Step:  runner.Step{Program: suite.Program},
		Tally: suite.Program.NewTally(),
		Sinks: []runner.Sink{timedSink(output.Report(plain), &without), timedSink(output.Report(paged), &with)},
	})
	file := &runner.File{Name: "cases.jsonl", Reader: reader}
	readErr := loop.Read(file.Rows)
	summary, err := loop.Finish()
	if err := errors.Join(readErr, err); err != nil {
		return 0, err
	}
	paged.Finish(summary, nil)

	page, err := os.CreateTemp(b.scratch, "report")
	if err != nil {
		return 0, err
	}
	start := time.Now()
	err = errors.Join(paged.WriteHTML(page), page.Close())
	return with - without + time.Since(start), err
}

func timedSink(sink runner.Sink, total *time.Duration) runner.Sink {
	return func(r *runner.Record) error {
		start := time.Now()
		err := sink(r)
		*total += time.Since(start)
		return err
	}
}
