//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/assay/assay/internal/testing/testenv"
)

const standardRows = 100_000

var rightCounts = map[string]int{
	"exact_match": 10000, "has_connective": 16673, "no_forbidden_phrase": 98592, "no_email": 99856, "no_apology": 99111, "is_json": 2552,
}

// standard compares batch grading with Polars and DuckDB, and shows how it scales both ways.
func (b bench) standard() error {
	if err := b.makeCases(standardRows); err != nil {
		return err
	}
	costs, err := medians(7, b.grade, b.polars, b.duckDB)
	if err := errors.Join(err, b.checkCounts()); err != nil {
		return err
	}
	fmt.Printf("The standard workload: %d rows, whole process, %d cores, median of 7\n", standardRows, runtime.NumCPU())
	for i, name := range []string{"assay", "Polars", "DuckDB"} {
		c := costs[i]
		fmt.Printf("  %-7s %7.0f rows/s  %5.2f s  %5.2f s CPU  %4.0f MiB\n", name, standardRows/c.wall.Seconds(), c.wall.Seconds(), c.cpu.Seconds(), c.peakMiB())
	}
	fmt.Printf("  assay is %.2f times as fast as Polars and %.1f times DuckDB, with the right counts\n",
		costs[1].wall.Seconds()/costs[0].wall.Seconds(), costs[2].wall.Seconds()/costs[0].wall.Seconds())

	large, err := b.gradeRows(10*standardRows, 5)
	if err != nil {
		return err
	}
	fmt.Printf("  ten times the rows: %.1f times the time, %.0f MiB, %.0f bytes more a row\n",
		large.wall.Seconds()/costs[0].wall.Seconds(), large.peakMiB(), float64(large.peakBytes-costs[0].peakBytes)/(9*standardRows))
	small, err := b.gradeRows(2, 21)
	fmt.Printf("  two rows: %.1f ms\n", small.wall.Seconds()*1000)
	return err
}

func (b bench) gradeRows(rows, rounds int) (cost, error) {
	if err := b.makeCases(rows); err != nil {
		return cost{}, err
	}
	costs, err := medians(rounds, b.grade)
	if err != nil {
		return cost{}, err
	}
	return costs[0], nil
}

func (b bench) makeCases(rows int) error {
	file, err := os.Create(filepath.Join(b.scratch, "cases.jsonl"))
	if err != nil {
		return err
	}
	cmd := exec.Command("python3", filepath.Join(b.workload, "make_cases.py"), strconv.Itoa(rows))
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	// Syncing now keeps the kernel's write-back out of the timings.
	return errors.Join(cmd.Run(), file.Sync(), file.Close())
}

func (b bench) standardSuite() string { return filepath.Join(b.scratch, "standard.yaml") }

// writeStandardSuite leaves thinking in the replies, as the peers do.
func (b bench) writeStandardSuite() error {
	suite, err := os.ReadFile(filepath.Join(b.workload, "standard.yaml"))
	if err != nil {
		return err
	}
	return os.WriteFile(b.standardSuite(), append(suite, "read: {thinking: keep}\n"...), 0o600)
}

// grade and its peers each start with no output, so that none pays for deleting its last.
func (b bench) grade() (cost, error) {
	if err := os.RemoveAll(filepath.Join(b.scratch, "results")); err != nil {
		return cost{}, err
	}
	cmd := exec.Command(b.assay, "run", b.standardSuite(), "--data", "cases.jsonl", "--output", "results")
	cmd.Dir = b.scratch
	return measure(cmd, 1)
}

func (b bench) polars() (cost, error) {
	results := filepath.Join(b.scratch, "polars.jsonl")
	if err := os.RemoveAll(results); err != nil {
		return cost{}, err
	}
	cmd := exec.Command(testenv.PythonPath(), filepath.Join(b.workload, "standard_polars.py"), "cases.jsonl", results)
	cmd.Dir = b.scratch
	return measure(cmd, 0)
}

func (b bench) duckDB() (cost, error) {
	if err := os.RemoveAll(filepath.Join(b.scratch, "duckdb-results.jsonl")); err != nil {
		return cost{}, err
	}
	cmd := exec.Command("duckdb", "-bail", "-f", filepath.Join(b.workload, "standard.sql"))
	cmd.Dir = b.scratch
	return measure(cmd, 0)
}

func (b bench) checkCounts() error {
	var summary struct {
		Checks map[string]struct{ Passed int }
	}
	content, err := os.ReadFile(filepath.Join(b.scratch, "results", "summary.json"))
	if err := errors.Join(err, json.Unmarshal(content, &summary)); err != nil {
		return err
	}
	counts := map[string]int{}
	for name, check := range summary.Checks {
		counts[name] = check.Passed
	}
	if !maps.Equal(counts, rightCounts) {
		return fmt.Errorf("wrong counts: %v", counts)
	}
	return nil
}
