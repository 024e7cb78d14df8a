package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/scorers"
)

// A run is one side of a comparison.
type run struct {
	*runfolder.Part
	only     string // the variant to take, if not all
	variants map[string]bool
	checks   []string
	outcomes []*outcome
	byID     map[string]*outcome
	results  int // read so far, of any variant
	partial  bool
	relaxed  int // cases that passed only thanks to the case_gate
	unhashed int // graded cases without a hash of each expectation
}

// An outcome is all that is kept of a result.
type outcome struct {
	id       string // with its variant, if it has one
	variant  string
	line     int
	number   int32 // among the run's results, from 0
	status   scorers.Status
	verdicts []scorers.Status // none where the case could not be graded
	scores   []*float64       // beside verdicts, or none if no check has one
	hashes   string           // its line of runfolder.InputsFile
}

func (o *outcome) score(check int) *float64 {
	if o.scores == nil {
		return nil
	}
	return o.scores[check]
}

func load(from Side) (*run, error) {
	part := from.Part
	r := &run{Part: part, only: from.Variant, variants: map[string]bool{}, byID: map[string]*outcome{}}
	if err := cmp.Or(from.Each(r.add), part.Fault()); err != nil {
		return nil, err
	}
	if r.only != "" && !r.variants[r.only] {
		return nil, r.noSuchVariant()
	}
	if len(r.outcomes) == 0 {
		return nil, fmt.Errorf("%s has no results", part.Path)
	}
	return r, nil
}

func (r *run) add(line *runfolder.Line) error {
	number := int32(r.results)
	r.results++
	variant := strings.Clone(line.Variant)
	if variant != "" {
		r.variants[variant] = true
	}
	if r.only != "" {
		// A row too broken to say whose it is may be this variant's.
		if variant != r.only && variant != "" {
			return nil
		}
		variant = ""
	}
	id := report.CaseName(line.ID, variant)
	if first := r.byID[id]; first != nil {
		first.status = engine.Error
		first.verdicts = nil
		return nil
	}
	o := &outcome{id: strings.Clone(id), variant: variant, line: line.Number, number: number, status: line.Status, hashes: strings.Clone(line.Hashes)}
	r.outcomes = append(r.outcomes, o)
	r.byID[o.id] = o
	r.partial = r.partial || line.Partial
	if line.Relaxed {
		r.relaxed++
	}
	if len(line.Verdicts) == 0 {
		return nil
	}
	if strings.Count(o.hashes, " ") != len(r.expectations()) {
		r.unhashed++
	}
	o.verdicts = make([]scorers.Status, len(line.Verdicts))
	for i, v := range line.Verdicts {
		o.verdicts[i] = v.Status
		if v.Score != nil && o.scores == nil {
			o.scores = make([]*float64, len(line.Verdicts))
		}
		if v.Score != nil {
			o.scores[i] = v.Score
		}
	}
	return r.matchChecks(line)
}

// matchChecks takes the checks' names from the first result, and holds the rest to them.
func (r *run) matchChecks(line *runfolder.Line) error {
	if r.checks == nil {
		for _, v := range line.Verdicts {
			r.checks = append(r.checks, strings.Clone(v.Check))
		}
	}
	if !slices.EqualFunc(line.Verdicts, r.checks, func(v scorers.Verdict, name string) bool { return v.Check == name }) {
		return fmt.Errorf("%s:%d: the result has other checks than the lines before it", r.Path, line.Number)
	}
	return nil
}

func (r *run) checkHash(name string) string {
	for _, check := range r.Run.Checks {
		if check.Name == name {
			return check.Hash
		}
	}
	return ""
}

// expectations lists those that the run has hashes of.
func (r *run) expectations() []string {
	if r.Run == nil {
		return nil
	}
	return r.Run.Expectations
}

// hashesOf returns no expectations' hashes unless the case has them all.
func (r *run) hashesOf(o *outcome) (input string, expectations []string) {
	input, expectations = runfolder.SplitHashes(o.hashes)
	if len(expectations) != len(r.expectations()) {
		return input, nil
	}
	return input, expectations
}
