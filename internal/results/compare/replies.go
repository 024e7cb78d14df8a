package compare

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
)

const (
	maxRegressionsShown  = 10
	maxImprovementsShown = 3
	shownRunes           = 300
	// leadRunes is how much of what two replies share is shown before they part.
	leadRunes = 40
)

// An Example is a case whose verdicts changed, as each run had it.
type Example struct {
	ID        string `json:"id"`
	Regressed bool   `json:"regressed"`
	A         Quote  `json:"a"`
	B         Quote  `json:"b"`
}

// A Quote is one run's result for a case.
type Quote struct {
	// Reply is nil where the results do not hold it, as those of stored outputs do not.
	Reply *string `json:"reply"`
	// Failures has the reason of each check that failed.
	Failures []string `json:"failures"`
}

// findExamples reads the results again, since keeping every reply would grow with the runs.
func (c *Comparison) findExamples(a, b *run) error {
	regressed, improved := slices.Clone(c.Regressed), slices.Clone(c.Improved)
	for _, check := range c.checks {
		regressed = append(regressed, c.Checks[check.name].Regressed...)
	}
	choose := func(ids []string, most int, isWorse bool) {
		most += len(c.Examples)
		for _, id := range ids {
			if len(c.Examples) == most {
				return
			}
			if !slices.ContainsFunc(c.Examples, func(e *Example) bool { return e.ID == id }) {
				c.Examples = append(c.Examples, &Example{ID: id, Regressed: isWorse})
			}
		}
	}
	choose(regressed, maxRegressionsShown, true)
	choose(improved, maxImprovementsShown, false)
	if err := a.quote(c.Examples, func(e *Example) *Quote { return &e.A }); err != nil {
		return err
	}
	return b.quote(c.Examples, func(e *Example) *Quote { return &e.B })
}

func (r *run) quote(examples []*Example, side func(*Example) *Quote) error {
	if info, err := os.Stat(r.Path); err != nil || !info.Mode().IsRegular() {
		return err // a pipe cannot be read again
	}
	wanted := map[int]*Example{}
	for _, e := range examples {
		wanted[r.byID[e.ID].line] = e
	}
	return r.Each(func(line *runfolder.Line) error {
		if e := wanted[line.Number]; e != nil {
			*side(e) = quoteOf(&line.Result)
			delete(wanted, line.Number)
		}
		if len(wanted) == 0 {
			return runfolder.ErrStop
		}
		return nil
	})
}

func quoteOf(r *engine.Result) Quote {
	side := Quote{Failures: []string{}}
	for _, v := range outcomes.Reasons(r) {
		if v.Status == engine.Fail {
			side.Failures = append(side.Failures, v.Check+": "+v.Rationale)
		}
	}
	if r.Reply == nil {
		return side
	}
	parts := []string{r.Reply.Output, r.Reply.Refusal}
	for _, call := range r.Reply.ToolCalls {
		parts = append(parts, call.Name+"("+call.Arguments+")")
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	side.Reply = new(strings.Clone(strings.Join(parts, " ")))
	return side
}

// examplesText is empty where neither run kept its replies.
func (c *Comparison) examplesText() string {
	var out strings.Builder
	for _, e := range c.Examples {
		if e.A.Reply == nil && e.B.Reply == nil {
			continue
		}
		title := "Improved"
		if e.Regressed {
			title = "Regressed"
		}
		fmt.Fprintf(&out, "%s: case %s\n", title, report.Some([]string{e.ID}))
		from := e.firstShown()
		e.A.write(&out, "A", from)
		e.B.write(&out, "B", from)
	}
	return out.String()
}

// firstShown skips a long start that the two replies share, so that their difference is in view.
func (e *Example) firstShown() int {
	if e.A.Reply == nil || e.B.Reply == nil {
		return 0
	}
	a, b := []rune(*e.A.Reply), []rune(*e.B.Reply)
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < shownRunes/2 {
		return 0
	}
	return shared - leadRunes
}

func (s Quote) write(out *strings.Builder, run string, from int) {
	shown := "(not in the results)"
	if s.Reply != nil {
		shown = window(*s.Reply, from)
	}
	fmt.Fprintf(out, "  %s: %s\n", run, report.Inert(shown))
	for _, failure := range s.Failures {
		fmt.Fprintf(out, "     fails %s\n", report.Inert(window(failure, 0)))
	}
}

func window(text string, from int) string {
	if text == "" {
		return "(empty)"
	}
	runes := []rune(text)
	end := min(from+shownRunes, len(runes))
	shown := string(runes[from:end])
	if from > 0 {
		shown = "…" + shown
	}
	if end < len(runes) {
		shown += "…"
	}
	return shown
}
