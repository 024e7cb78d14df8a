// Package compare pairs two runs' cases by id, and says what changed.
//
// A comparison is fair only if both runs asked the same of the same cases. So whatever
// else changed, from a deleted check to an edited reference, leaves it without a verdict.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/runfolder"
)

// Options say what counts against run B.
type Options struct {
	// Alpha, unless it is 0, counts only a drop whose p-value is below it.
	Alpha float64
	// AllowChanges compares runs whose checks, expectations or settings differ, or of which B lacks cases.
	AllowChanges bool
	// ListCases fills in the comparison's Cases, in place of its Examples.
	ListCases bool
}

// A Comparison is of run B with run A. Its own Change is that of whole cases.
type Comparison struct {
	// State is passed, failed where something got worse, error where the runs cannot be fairly
	// compared, or measured where they have only scores.
	State engine.State `json:"state"`
	Change
	Checks map[string]*Change `json:"checks"`
	// Variants has the change in each one's whole cases, where both runs have several.
	Variants map[string]*Change `json:"variants,omitempty"`
	// Examples are the first cases that regressed, and a few that improved.
	Examples []*Example `json:"examples,omitempty"`

	OnlyInA []string `json:"only_in_a"`
	OnlyInB []string `json:"only_in_b"`
	// NewFailures lists the ids that fail in B, and that A lacks or did not decide.
	NewFailures []string `json:"new_failures"`
	// InputChanged lists the ids that stand for different cases in the two runs. They are not paired.
	InputChanged []string `json:"input_changed"`
	// ExpectationsChanged has the ids whose value changed, by the expectation's key.
	ExpectationsChanged map[string][]string `json:"expectations_changed"`
	// NowSkipped lists the ids with a verdict that A has and B skipped.
	NowSkipped []string `json:"now_skipped"`
	// Errors lists the ids that have no verdict in a run, or are repeated in one.
	Errors []string `json:"errors"`

	ChecksChanged []string `json:"checks_changed"`
	ChecksOnlyInA []string `json:"checks_only_in_a"`
	ChecksOnlyInB []string `json:"checks_only_in_b"`
	// SettingsChanged lists the suite's other keys whose change may have let something pass.
	SettingsChanged []string `json:"settings_changed"`
	// GatesLost lists the gates on metrics that A met and B does not.
	GatesLost []string `json:"gates_lost,omitempty"`
	// Notes say what could not be compared, and what changed without making the comparison unfair.
	Notes []string `json:"notes"`

	// Cases has every case of either run, those that regressed first.
	Cases []Case `json:"-"`

	options    Options
	ofVariants map[string][]*Change
	checks     []pair // that both runs have, in A's order
}

// A pair is a check or an expectation that both runs have, with its place in each.
type pair struct {
	name     string
	inA, inB int
}

func pairsOf(a, b []string) (pairs []pair) {
	for inA, name := range a {
		if inB := slices.Index(b, name); inB >= 0 {
			pairs = append(pairs, pair{name, inA, inB})
		}
	}
	return pairs
}

// without returns the names that only the first list has.
func without(names, others []string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return slices.Contains(others, name) })
}

// Runs compares two folders or result files.
func Runs(pathA, pathB string, options Options) (*Comparison, error) {
	a, errA := runfolder.Open(pathA)
	b, errB := runfolder.Open(pathB)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	return Sides(Side{Part: a, Each: a.Each}, Side{Part: b, Each: b.Each}, options)
}

// A Side is one of the two runs.
type Side struct {
	// Part describes it. Its Path is what messages call it.
	Part *runfolder.Part
	// Variant is the one to take, or "" for all.
	Variant string
	// Each visits its results in order.
	Each func(visit func(*runfolder.Line) error) error
}

// Sides compares two runs, wherever their results are.
func Sides(sideA, sideB Side, options Options) (*Comparison, error) {
	var b *run
	loaded := make(chan error)
	go func() {
		var err error
		b, err = load(sideB)
		loaded <- err
	}()
	a, err := load(sideA)
	if err := cmp.Or(err, <-loaded); err != nil {
		return nil, err
	}
	c := &Comparison{
		Change: *newChange(), Checks: map[string]*Change{}, ExpectationsChanged: map[string][]string{},
		OnlyInA: []string{}, OnlyInB: []string{}, NewFailures: []string{}, InputChanged: []string{}, NowSkipped: []string{}, Errors: []string{},
		ChecksChanged: []string{}, SettingsChanged: []string{}, Notes: []string{}, options: options, ofVariants: map[string][]*Change{},
	}
	c.noteLimits(a)
	c.noteLimits(b)
	c.compareChecks(a, b)
	c.compareSettings(a, b)
	c.compareMetricGates(a, b)
	c.compareCases(a, b)
	for _, change := range c.changes() {
		change.measure()
	}
	c.State, _ = c.verdict()
	if options.ListCases {
		c.sortCases()
		return c, nil
	}
	return c, c.findExamples(a, b)
}

func (c *Comparison) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// noteLimits says what a run's files do not tell.
func (c *Comparison) noteLimits(r *run) {
	switch {
	case r.Run == nil:
		c.note("%s has no %s beside it, so a changed input, expectation, check or setting would not show", r.Path, runfolder.RunFile)
	case r.Run.Expectations == nil:
		c.note("%s is from an older assay, so a changed expectation or setting would not show, and the same reply may have another verdict", r.Path)
	case r.unhashed > 0:
		c.note("%s lacks the hashes of %d cases, so a change in their expectations would not show", r.Path, r.unhashed)
	}
	if r.partial {
		c.note("%s is from a run with --limit", r.Path)
	}
}

func (c *Comparison) compareChecks(a, b *run) {
	c.checks = pairsOf(a.checks, b.checks)
	c.ChecksOnlyInA = without(a.checks, b.checks)
	c.ChecksOnlyInB = without(b.checks, a.checks)
	for _, check := range c.checks {
		c.Checks[check.name] = newChange()
		if a.Run != nil && b.Run != nil && a.checkHash(check.name) != b.checkHash(check.name) {
			c.ChecksChanged = append(c.ChecksChanged, check.name)
		}
	}
}

// unfairChanges describes each kind of change that only AllowChanges excuses.
func (c *Comparison) unfairChanges() (changes []string) {
	add := func(count int, change string) {
		if count > 0 {
			changes = append(changes, change)
		}
	}
	add(len(c.ChecksOnlyInA), "a check was removed")
	add(len(c.ChecksChanged), "a check changed")
	add(len(c.ExpectationsChanged), "an expectation changed")
	add(len(c.SettingsChanged), "a setting changed")
	add(len(c.NowSkipped), "a verdict is now skipped")
	add(len(c.OnlyInA), "a case was removed")
	return changes
}

func (c *Comparison) hasDropped() bool {
	return slices.ContainsFunc(c.changes(), func(change *Change) bool { return change.isDrop(c.options.Alpha) })
}
