package report

import (
	"fmt"
	"html"
	"io"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/results/shown"
)

// MaxMarkdownRows keeps within the 1 MiB that GitHub takes from a step.
const MaxMarkdownRows = 500

// InertMarkdown escapes all that Markdown or HTML could give a meaning.
func InertMarkdown(s string) string {
	var out strings.Builder
	// An underscore inside a single word, as in most checks' names, marks nothing.
	keepsUnderscores := !strings.HasPrefix(s, "_") && !strings.Contains(s, " ")
	isNumber := strings.Trim(s, "0123456789.-") == ""
	for _, r := range Inert(shown.Head(s, 200)) {
		isMark := r < unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r))
		if isMark && !isNumber && (r != '_' || !keepsUnderscores) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// WriteMarkdown writes the counts, and nothing that comes from a case, not even an id or a group.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### assay: %s\n\n**%s**: %s.\n", InertMarkdown(r.suite), r.Summary.State, shown.Headline(&r.Summary))
	rows := rateRows(r.Summary)
	if len(rows) > 0 {
		out.WriteString("\n| Check | Passed | Failed | Errors | Pass rate | 95% interval |\n|---|--:|--:|--:|--:|--:|\n")
	}
	for _, c := range rows[max(len(rows)-MaxMarkdownRows, 0):] {
		cells := strings.Join(countCells(c.Counts), " | ")
		fmt.Fprintf(&out, "| %s | %s |\n", InertMarkdown(c.Name), html.EscapeString(cells)) // a rate may be <0.1%
	}
	for _, sheet := range r.metricSheets() {
		if !sheet.OfCases {
			out.WriteString("\n" + MarkdownSheet(sheet.Rows))
		}
	}
	_, err := io.WriteString(w, out.String()+unansweredLine(r.Summary)+"\n")
	return err
}
