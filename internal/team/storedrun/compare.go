package storedrun

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/contract"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/scorers"
)

// suiteSetting is what changed where two jobs' own checks may differ. The store has only a digest of each whole suite.
const suiteSetting = "the suite"

// A NoVerdictError is for a run that failed as a whole, so that its cases say nothing.
type NoVerdictError struct{ run *Run }

func (e NoVerdictError) Error() string {
	return fmt.Sprintf("%s has no verdict to compare: %s", e.run.name(), strings.Join(e.run.stored.Outcome.Problems, "; "))
}

func (r *Run) name() string {
	return fmt.Sprintf("the run of %q in session %s", r.stored.Outcome.Name, r.stored.SessionID)
}

// Compare pairs run B's cases with run A's, by the rules of `assay compare`.
func Compare(ctx context.Context, a, b *Run) (*compare.Comparison, error) {
	sideA, err := a.sideAgainst(ctx, b)
	if err != nil {
		return nil, err
	}
	sideB, err := b.sideAgainst(ctx, a)
	if err != nil {
		return nil, err
	}
	c, err := compare.Sides(sideA, sideB, compare.Options{ListCases: true})
	if err == nil && (a.version == nil || b.version == nil) {
		c.Notes = append(c.Notes, "the store has only the ids of an inline test's cases, so a changed input or expectation would not show")
	}
	return c, err
}

func (r *Run) sideAgainst(ctx context.Context, other *Run) (compare.Side, error) {
	part := &runfolder.Part{Path: r.name(), Summary: &r.Overview.Summary, Run: r.describeAgainst(other)}
	if r.cases == 0 || part.Fault() != nil {
		return compare.Side{}, NoVerdictError{r}
	}
	var hashes []string
	if r.version != nil && other.version != nil && r.version.Rows != other.version.Rows {
		part.Run.Expectations = slices.Concat(r.readKeys(), other.readKeys())
		slices.Sort(part.Run.Expectations)
		part.Run.Expectations = slices.Compact(part.Run.Expectations)
		var err error
		hashes, err = r.hashRows(ctx, part.Run.Expectations)
		if err != nil {
			return compare.Side{}, err
		}
	}
	each := func(visit func(*runfolder.Line) error) error {
		var line runfolder.Line
		return r.eachResult(ctx, func(number int, result *engine.Result) error {
			line = runfolder.Line{Result: *result, Number: number + 1}
			if hashes != nil && result.Row != nil {
				line.Hashes = hashes[*result.Row]
			}
			return visit(&line)
		})
	}
	return compare.Side{Part: part, Each: each}, nil
}

// describeAgainst says what the run held its cases to, as far as that is known of both runs.
func (r *Run) describeAgainst(other *Run) *runfolder.Run {
	run := &runfolder.Run{MinPassRate: r.stored.Outcome.MinPassRate, Expectations: []string{}, Settings: map[string]string{}}
	var hashes contract.Hashes
	if r.pinned != nil && other.pinned != nil {
		run.Settings = runfolder.SettingsOf(r.pinned)
		// A module's own hash changes whenever its content does.
		hashes = contract.HashesOf(r.pinned, func(path string) ([]byte, error) { return []byte(r.version.Pinned.Modules[path]), nil })
	}
	for name, own := range r.stored.Outcome.Checks {
		theirs, isShared := other.stored.Outcome.Checks[name]
		switch {
		case own.Pinned && theirs.Pinned && hashes.Checks != nil:
			run.Checks = append(run.Checks, runfolder.Check{Name: name, Hash: hashes.Checks[name]})
		case isShared:
			run.Settings[suiteSetting] = r.stored.Outcome.SuiteDigest
		}
	}
	return run
}

// readKeys lists the rows' values that the run's checks are known to read.
func (r *Run) readKeys() []string {
	keys := []string{scorers.Reference}
	for _, expected := range r.stored.Expected {
		if expected.Expectation != "" {
			keys = append(keys, expected.Expectation)
		}
	}
	if r.pinned != nil {
		keys = append(keys, runfolder.HashedExpectations(r.pinned)...)
	}
	return keys
}

// hashRows returns a line of [runfolder.InputsFile] for each of the version's rows.
func (r *Run) hashRows(ctx context.Context, keys []string) ([]string, error) {
	named := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == runfolder.OtherFields })
	decoder := dataset.NewDecoder(cases.Needs{Expectations: named, EveryExpectation: len(named) < len(keys), Identity: true, PlaysUser: true})
	hasher := runfolder.NewHasherOf(keys)
	hashes := make([]string, r.version.Records)
	var input, line []byte
	err := eachLine(ctx, r.store, r.version.Rows, func(number int, row string) error {
		// A row that cannot be read has no verdict either.
		if c, err := decoder.DecodeObject(row); err == nil {
			input = decoder.AppendInput(input[:0])
			line = strconv.AppendUint(line[:0], xxhash.Sum64(input), 16)
			line = hasher.Append(line, c)
			hashes[number] = string(line)
		}
		return nil
	})
	return hashes, err
}
