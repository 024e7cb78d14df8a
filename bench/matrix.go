//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A cell is tried on a share of its input, and then timed on as much as should fit in the budget.
const (
	cellBudget = 200 * time.Millisecond
	triedShare = 32
	mostRounds = 4
)

// A timer returns the CPU time that an input's first rows take, or errNoFigure.
type timer func(in input, rows int) (time.Duration, error)

var errNoFigure = errors.New("it does not apply to this input")

// A line is one row of a table. Its start function returns its timer, and what stops any process behind that.
type line struct {
	name  string
	start func() (timer, func(), error)
}

// A table times each line on each input. The first line is what the others are compared with.
type table struct {
	title  string
	inputs []input
	lines  []line
}

// A gap is how many times a cell costs what its table's first line does on the same input.
type gap struct {
	where         string
	micros, times float64
}

// matrix prints Markdown tables. BENCH_LINES is a pattern that narrows it, as in "Formats.*Parquet".
func (b bench) matrix() error {
	chosen, patternErr := regexp.Compile(os.Getenv("BENCH_LINES"))
	inputs, inputsErr := b.inputs()
	stopJudge, servicesErr := b.startServices()
	defer stopJudge()
	if err := errors.Join(patternErr, inputsErr, servicesErr); err != nil {
		return err
	}
	started := time.Now()
	for _, t := range b.tables(inputs) {
		t.lines = slices.DeleteFunc(t.lines, func(l line) bool { return !chosen.MatchString(t.title + ": " + l.name) })
		if len(t.lines) == 0 {
			continue
		}
		if err := t.print(); err != nil {
			return fmt.Errorf("%s: %w", t.title, err)
		}
	}
	fmt.Printf("\nThe matrix took %.0f s.\n", time.Since(started).Seconds())
	return nil
}

// tables crosses the checks only with the two builds of the engine, and the rest with one suite.
func (b bench) tables(inputs []input) []table {
	some := slices.DeleteFunc(slices.Clone(inputs), func(in input) bool { return !in.isTypical })
	return []table{
		{"Checks in `assay run --output -`", inputs, b.checksInRun()},
		{"Checks in Node", some, b.checksInNode()},
		{"Formats", inputs, b.formatLines()},
		{"Interfaces", inputs, b.interfaceLines()},
		{"The gateway, whole replies", some, b.gatewayLines(false)},
		{"The gateway, streams", some, b.gatewayLines(true)},
	}
}

func (t table) print() error {
	fmt.Printf("\n%s: µs of CPU for each further row.\n\n| | One row, ms |", t.title)
	for _, in := range t.inputs {
		fmt.Printf(" %s |", in.name)
	}
	fmt.Printf("\n|---|--:|%s\n", strings.Repeat("--:|", len(t.inputs)))
	var floors []float64
	var gaps []gap
	for _, l := range t.lines {
		start, cells, err := l.measure(t.inputs)
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		if floors == nil {
			floors = cells
		}
		fmt.Printf("| %s | %s |", l.name, figure(start.Seconds()*1000))
		worst := gap{}
		for i, micros := range cells {
			fmt.Printf(" %s |", figure(micros))
			if times := micros / floors[i]; times > worst.times {
				worst = gap{l.name + " on " + t.inputs[i].name, micros, times}
			}
		}
		fmt.Println()
		gaps = append(gaps, worst)
	}
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(b.times, a.times) })
	fmt.Println("\nFurthest above the first line:")
	for _, g := range gaps[:min(len(gaps)-1, 8)] {
		fmt.Printf("- %s: %s times, %s µs\n", g.where, figure(g.times), figure(g.micros))
	}
	return nil
}

// measure returns the time for one row of the first input, and each input's µs for a further row, which is 0 if it has no figure.
func (l line) measure(inputs []input) (start time.Duration, cells []float64, err error) {
	timeOf, stop, err := l.start()
	if err != nil {
		return 0, nil, err
	}
	defer stop()
	start, err = timeOf.least(inputs[0], 1)
	if err != nil && !errors.Is(err, errNoFigure) {
		return 0, nil, err
	}
	for _, in := range inputs {
		micros, err := timeOf.microsPerRow(in, start)
		if err != nil && !errors.Is(err, errNoFigure) {
			return 0, nil, fmt.Errorf("on %s: %w", in.name, err)
		}
		cells = append(cells, micros)
	}
	if slices.Max(cells) == 0 {
		return 0, nil, errors.New("no input gave a figure")
	}
	return start, cells, nil
}

func (timeOf timer) microsPerRow(in input, start time.Duration) (float64, error) {
	rows := in.mostRows()
	tried := max(rows/triedShare, 2)
	took, err := timeOf(in, tried)
	if err != nil {
		return 0, err
	}
	each := (took - start) / time.Duration(tried)
	// Halving lets cells share their files.
	for rows/2 >= tried && each*time.Duration(rows) > cellBudget {
		rows /= 2
	}
	took, err = timeOf.least(in, rows)
	if err != nil {
		return 0, err
	}
	return (took - start).Seconds() * 1e6 / float64(rows), nil
}

// least repeats what is quick, since a process's start varies by as much as such rows take.
func (timeOf timer) least(in input, rows int) (time.Duration, error) {
	least, total := time.Duration(math.MaxInt64), time.Duration(0)
	for round := 0; round < mostRounds && total < cellBudget/2; round++ {
		took, err := timeOf(in, rows)
		if err != nil {
			return took, err
		}
		least = min(least, took)
		total += took
	}
	return least, nil
}

// figure has at least two digits, and commas between thousands. It is empty for 0.
func figure(value float64) string {
	switch {
	case value == 0:
		return ""
	case value < 9.95:
		return fmt.Sprintf("%.1f", value)
	}
	digits := fmt.Sprintf("%.0f", value)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// simply is a line that keeps no process running.
func simply(name string, timeOf timer) line {
	return line{name, func() (timer, func(), error) { return timeOf, func() {}, nil }}
}
