package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/results/shown"
)

// Inert makes text safe to print on one line: nothing in it can move the cursor,
// reorder the line, or be taken by a CI runner for one of its own commands.
func Inert(s string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(s, "\ufffd") {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`, "##teamcity[", `##teamcity\[`).Replace(out.String())
}

// A Terminal writes reports as text.
type Terminal struct {
	Out    io.Writer
	Colour bool
}

const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	marker = "1;4;31"
)

func (t Terminal) paint(style, s string) string {
	if !t.Colour || s == "" {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

// Write prints the table, the first failures, the errors by cause, and the verdict.
func (t Terminal) Write(r *Report) error {
	var out strings.Builder
	if rows := rateRows(r.Summary); len(rows) > 0 {
		out.WriteString(t.rates("check", rows, hasRate(r.Summary.Counts)))
	}
	t.groups(&out, r)
	for _, sheet := range r.metricSheets() {
		if out.Len() > 0 {
			out.WriteString("\n")
		}
		out.WriteString(t.paint(bold, Inert(sheet.Title)) + "\n" + t.Sheet(sheet.Rows))
	}
	out.WriteString(unansweredLine(r.Summary))
	t.calls(&out, r.Summary)
	t.failures(&out, r)
	t.errors(&out, r)
	out.WriteString("\n" + t.Verdict(r.Summary.State, shown.Headline(&r.Summary)))
	if r.Folder != "" {
		fmt.Fprintf(&out, "Results are in %s\n", Inert(r.Folder))
	}
	if r.Folder != "" && (r.Summary.Failed > 0 || r.Summary.Errors > 0 || r.Summary.Variants != nil) {
		fmt.Fprintf(&out, "To read every case: assay view %s\n", asArgument(r.Folder))
	}
	_, err := io.WriteString(t.Out, out.String())
	return err
}

// asArgument leaves it to the reader to quote a folder that a shell could take for anything else.
func asArgument(folder string) string {
	isSpecial := func(r rune) bool { return !text.IsWord(r) && !strings.ContainsRune("./-", r) }
	if strings.HasPrefix(folder, "-") || strings.ContainsFunc(folder, isSpecial) {
		return "FOLDER"
	}
	return folder
}

// WriteErrors prints only the errors by cause.
func (t Terminal) WriteErrors(r *Report) error {
	var out strings.Builder
	t.errors(&out, r)
	_, err := io.WriteString(t.Out, strings.TrimPrefix(out.String(), "\n"))
	return err
}

func countCells(c engine.Counts) []string {
	return []string{
		strconv.Itoa(c.Passed), strconv.Itoa(c.Failed), strconv.Itoa(c.Errors),
		Percent(c.PassRate), Percent(c.Interval[0]) + " to " + Percent(c.Interval[1]),
	}
}

func (t Terminal) rates(title string, counts []engine.NamedCounts, endsInTotal bool) string {
	const failedColumn, errorsColumn = 2, 3
	header := []string{title, "passed", "failed", "errors", "pass rate", "95% interval"}
	anySkipped := slices.ContainsFunc(counts, func(c engine.NamedCounts) bool { return c.Skipped > 0 })
	if anySkipped {
		header = append(header, "skipped")
	}
	rows := [][]string{header}
	for _, c := range counts {
		row := append([]string{Inert(shown.Head(c.Name, 80))}, countCells(c.Counts)...)
		if anySkipped {
			row = append(row, strconv.Itoa(c.Skipped))
		}
		rows = append(rows, row)
	}
	return t.Table(rows, func(row, column int) string {
		switch {
		case column == failedColumn && rows[row][column] != "0":
			return red
		case column == errorsColumn && rows[row][column] != "0":
			return yellow
		case endsInTotal && row == len(rows)-1:
			return bold
		}
		return ""
	})
}

const maxGroupRows = 50

func (t Terminal) groups(out *strings.Builder, r *Report) {
	groups := groupRows(r.Summary)
	if len(groups) > 0 {
		out.WriteString("\n" + t.rates(Inert(r.groupTitle()), groups[:min(len(groups), maxGroupRows)], false))
	}
	if len(groups) > maxGroupRows {
		fmt.Fprintf(out, "and %d more, in summary.json\n", len(groups)-maxGroupRows)
	}
}

// Some lists the first few items.
func Some(items []string) string {
	const most = 10
	var listed []string
	for _, item := range items[:min(len(items), most)] {
		listed = append(listed, Inert(shown.Head(item, 80)))
	}
	if len(items) > most {
		listed = append(listed, "…")
	}
	return strings.Join(listed, ", ")
}

// unansweredLine counts the replies that were not answers. It is empty if all were.
func unansweredLine(s engine.Summary) string {
	var counts []string
	if s.CutOff > 0 {
		counts = append(counts, fmt.Sprintf("%d cut off or filtered", s.CutOff))
	}
	if s.Empty > 0 {
		counts = append(counts, fmt.Sprintf("%d empty", s.Empty))
	}
	if counts == nil {
		return ""
	}
	return "\nReplies: " + strings.Join(counts, ", ") + ".\n"
}

func (t Terminal) calls(out *strings.Builder, s engine.Summary) {
	if k := len(s.PassAtK); k == 1 {
		fmt.Fprintf(out, "\npass@1 %s\n", Percent(s.PassAtK[1]))
	} else if k > 1 {
		fmt.Fprintf(out, "\npass@1 %s, pass@%d %s, pass^%d %s\n", Percent(s.PassAtK[1]), k, Percent(s.PassAtK[k]), k, Percent(s.PassHatK[k]))
	}
	if s.Attempts != nil {
		fmt.Fprintf(out, "Cases have from %d to %d attempts, so k stops at %[1]d. With repeats: %[2]d, a case that lacks one is an error.\n", s.Attempts[0], s.Attempts[1])
	}
	if s.Spent == nil {
		return
	}
	describe := func(w engine.Work) string {
		user := ""
		if w.UserTurns > 0 {
			user = fmt.Sprintf(" %d from the simulated user,", w.UserTurns)
		}
		return fmt.Sprintf("%d from the target,%s %d from judges (%d tokens in, %d out)", w.Replies, user, w.Answers, w.InputTokens, w.OutputTokens)
	}
	fmt.Fprintf(out, "\nNew answers: %s.\n", describe(*s.Spent))
	if s.Spent.Cost != nil || s.Expense != nil {
		fmt.Fprintf(out, "Cost of the new answers: %s.\n", money(s.Spent.Cost))
	}
	if s.Reused != nil && *s.Reused != (engine.Work{}) {
		fmt.Fprintf(out, "Earlier answers reused: %s. --fresh would ask again.\n", describe(*s.Reused))
	}
}

// Percent shows 0% or 100% only where that is exact.
func Percent(rate float64) string {
	switch {
	case rate > 0 && rate < 0.0005:
		return "<0.1%"
	case rate >= 0.9995 && rate < 1:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", math.Round(rate*1000)/10)
}

func (t Terminal) failures(out *strings.Builder, r *Report) {
	if len(r.failures) == 0 {
		return
	}
	title := "Failures"
	if r.Summary.Failed > len(r.failures) {
		title = fmt.Sprintf("First %d of %d failures", len(r.failures), r.Summary.Failed)
	}
	fmt.Fprintf(out, "\n%s\n", t.paint(bold, title))
	for _, f := range r.failures {
		fmt.Fprintf(out, "  case %s %s\n", Inert(shown.Head(f.id, 80)), t.paint(dim, "at "+Inert(f.where)))
		for _, c := range f.checks {
			fmt.Fprintf(out, "    %s: %s\n", t.paint(red, Inert(c.name)), Inert(c.rationale))
			if !c.excerpt.unknown {
				fmt.Fprintf(out, "      %s\n", t.Quote(c.excerpt))
			}
			if c.expected != "" {
				fmt.Fprintf(out, "      %s%s\n", t.paint(dim, "expected: "), Inert(c.expected))
			}
		}
		if f.more > 0 {
			fmt.Fprintf(out, "    and %d more\n", f.more)
		}
	}
}

// Quote shows an excerpt on one line.
func (t Terminal) Quote(e Excerpt) string {
	marked := t.paint(marker, Inert(e.marked))
	if !t.Colour && marked != "" && e.before+e.after != "" {
		marked = "»" + marked + "«"
	}
	quoted := cmp.Or(Inert(e.before)+marked+Inert(e.after), t.paint(dim, "(empty)"))
	return t.paint(dim, cmp.Or(e.part, "output")+": ") + quoted
}

func (t Terminal) errors(out *strings.Builder, r *Report) {
	causes, others := r.tally.Causes.Listed()
	if len(causes) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", t.paint(bold, "Errors by cause"))
	for _, c := range causes {
		text := c.Text
		if c.Check != "" {
			text = c.Check + ": " + text
		}
		fmt.Fprintf(out, "  %s %s\n    %s\n", t.paint(yellow, fmt.Sprintf("%d ×", c.Count)), Inert(text), t.paint(dim, "first in "+Inert(c.Example)))
		// A result line must not change with its advice, so that is given here.
		if c.Lacking != "" && c.Count == r.Summary.Cases {
			fmt.Fprintf(out, "    no case has it; name its column in the suite with fields: {%s: COLUMN}, or remove the check\n", Inert(c.Lacking))
		}
	}
	if others > 0 {
		fmt.Fprintf(out, "  and %d with other causes\n", others)
	}
}

// Problem returns a line that says why there is no verdict.
func (t Terminal) Problem(problem string) string {
	return fmt.Sprintf("%s %s\n", t.paint(yellow, "Problem:"), Inert(problem))
}

// Verdict returns the line that ends a command's output.
func (t Terminal) Verdict(state engine.State, detail string) string {
	colour := yellow
	switch state {
	case engine.StatePassed:
		colour = green
	case engine.StateFailed:
		colour = red
	}
	return fmt.Sprintf("%s: %s.\n", t.paint(bold+";"+colour, Inert(string(state))), detail)
}
