package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
)

const (
	unknown = "unknown"
	// maxVariantChecks is as many columns as fit a screen. summary.json has them all.
	maxVariantChecks = 12
)

// variantSheets returns the table of variants against checks, and what each one's replies took.
func (r *Report) variantSheets() []Sheet {
	s := &r.Summary
	header := []string{"variant", "tokens in", "tokens out", "cost", "p50 ms", "p95 ms"}
	if len(s.Variants) == 0 {
		if s.Expense == nil {
			return nil
		}
		header[0] = "replies"
		return []Sheet{{Title: "What the replies took", Rows: [][]string{header, expenseRow("all", s.Expense)}}}
	}
	outcomes, expenses := [][]string{outcomeHeader(s)}, [][]string{header}
	knowsAny := !r.StoredVariants
	for _, name := range rankVariants(s.Variants) {
		knowsAny = knowsAny || s.Variants[name].Expense != engine.Expense{}
		outcomes = append(outcomes, outcomeRow(name, s.Variants[name]))
		expenses = append(expenses, expenseRow(name, &s.Variants[name].Expense))
	}
	sheets := []Sheet{{Title: "Variants (* differs from the best, at p < 0.05)", Rows: outcomes, OfCases: r.StoredVariants}}
	if knowsAny {
		sheets = append(sheets, Sheet{Title: "What the replies took", Rows: expenses, OfCases: r.StoredVariants})
	}
	return sheets
}

func rankVariants(variants map[string]*engine.Variant) []string {
	return slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(variants))), func(a, b string) int {
		return cmp.Compare(variants[b].PassRate, variants[a].PassRate)
	})
}

func shownChecks(checks engine.CheckCounts) engine.CheckCounts {
	return checks[:min(len(checks), maxVariantChecks)]
}

func outcomeHeader(s *engine.Summary) []string {
	header := []string{"variant", "cases", "errors"}
	for _, check := range shownChecks(s.Checks) {
		header = append(header, check.Name)
	}
	return append(header, "whole case", "against the best", "gate")
}

func outcomeRow(name string, v *engine.Variant) []string {
	against := cmp.Or(v.AgainstBest, &engine.Difference{})
	row := []string{name, strconv.Itoa(v.Cases), strconv.Itoa(v.Errors)}
	for _, check := range shownChecks(v.Checks) {
		row = append(row, outcomeCell(check.Counts, against.Checks[check.Name]))
	}
	standing := noFigure
	switch {
	case v.Best:
		standing = "best"
	case against.Significant:
		standing = fmt.Sprintf("%+.1f, significant (p %.2g)", 100*against.Difference, against.PValue)
	case against.Pairs > 0:
		standing = fmt.Sprintf("%+.1f, not significant (p %.2g)", 100*against.Difference, against.PValue)
	}
	return append(row, outcomeCell(v.Counts, against), standing, string(v.State))
}

// outcomeCell has a pass rate, a mean score, or both.
func outcomeCell(c engine.Counts, against *engine.Difference) string {
	var cell string
	if hasRate(c) && c.Passed+c.Failed+c.Errors > 0 {
		cell = Percent(c.PassRate)
	}
	if against != nil && against.Significant {
		cell += "*"
	}
	if c.Metrics == nil || c.Metrics.Mean == nil {
		return cmp.Or(cell, noFigure)
	}
	mean := "mean " + Score(*c.Metrics.Mean)
	if cell == "" {
		return mean
	}
	return cell + ", " + mean
}

func expenseRow(name string, e *engine.Expense) []string {
	tokens, latency := []string{unknown, unknown}, []string{unknown, unknown}
	if e.Usage != nil {
		tokens = []string{strconv.Itoa(e.Usage.InputTokens), strconv.Itoa(e.Usage.OutputTokens)}
	}
	if e.LatencyMS != nil {
		latency = []string{fmt.Sprintf("%.0f", e.LatencyMS.P50), fmt.Sprintf("%.0f", e.LatencyMS.P95)}
	}
	return slices.Concat([]string{name}, tokens, []string{money(e.Cost)}, latency)
}

func money(amount *float64) string {
	if amount == nil {
		return unknown
	}
	// Four decimals, or as many more as show four figures.
	decimals := 4
	if *amount > 0 {
		decimals = max(decimals, 3-int(math.Floor(math.Log10(*amount))))
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(*amount, 'f', decimals, 64), "0"), ".")
}
