// Package dataset turns a file of cases into a dataset's rows, which need no `fields`.
package dataset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/format"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/scorers"
)

// The limits of one dataset.
const (
	MaxRows  = 1_000_000
	MaxBytes = 1 << 30
)

// ErrTooLarge is the error for a file past the limits.
var ErrTooLarge = fmt.Errorf("a dataset may have at most %d records and %d GiB; split it", MaxRows, MaxBytes>>30)

var errNoInput = errors.New(`the record has no "input"`)

const (
	statusKey = "status"
	archived  = "archived"

	// maxKeys bounds how many of a file's keys are remembered for a hint.
	maxKeys = 100
)

// ownKeys are a record's, and are no expectations.
var ownKeys = []string{
	"id", "input", "inputs", "messages", "metadata", statusKey,
	"output", "refusal", "reasoning", "tool_calls", "other_text", "finish_reason",
	"assay_traffic", "assay_call", "assay_reading",
}

func isExpectation(key string) bool {
	return !slices.Contains(ownKeys, key) && !strings.HasPrefix(key, "inputs.") && !strings.HasPrefix(key, "metadata.")
}

// A Row is one record as a dataset keeps it.
type Row struct {
	// Line is a JSON object whose first member is the id. The next row overwrites it.
	Line     []byte
	Archived bool
	// HasReference is set where it has an expected_output.
	HasReference bool
}

// NewDecoder returns one for a dataset's rows. It passes over any replies in them.
func NewDecoder(needs cases.Needs) *cases.Decoder { return mappingOf(needs).NewDecoder() }

// NewWholeDecoder returns one for rows that are to be shown, with all their values. Some may be named by paths.
func NewWholeDecoder(expectations []string) *cases.Decoder {
	return mappingOf(cases.Needs{Expectations: expectations}).NewWholeDecoder(true)
}

func mappingOf(needs cases.Needs) *cases.Mapping {
	needs.NoReply = true
	needs.IgnoreReply = true
	mapping, _ := cases.NewMapping(nil, needs) // there are no fields to be wrong
	return mapping
}

// Read gives add each row. After an error, what it was given must be dropped.
func Read(name string, source io.Reader, fields map[string]string, add func(Row)) error {
	mapping, mistakes := cases.NewMapping(fields, needsOf(fields))
	if err := mistakes.Err(); err != nil {
		return err
	}
	reader, err := cases.Open(name, source, mapping, format.All())
	if err != nil {
		return err
	}
	defer reader.Close()
	decoder := reader.NewDecoder()
	problems := &Problems{Outcome: "nothing was imported"}
	unused := newUnusedFields(fields)
	var row Row
	var tooLarge error
	size := 0
	err = suiterows.Each(decoder, func(at cases.Row, c *engine.Case, err error) bool {
		problems.Total++
		if err == nil {
			members := decoder.Record()
			unused.see(members)
			row, err = rowOf(row.Line[:0], c, members)
			size += len(row.Line)
		}
		switch {
		case problems.Total > MaxRows || size > MaxBytes:
			tooLarge = fmt.Errorf("%s: %w", name, ErrTooLarge)
		case err != nil:
			problems.LacksInput = problems.LacksInput || errors.Is(err, errNoInput)
			problems.add(suiterows.Rejected(c, name, at, err).Error)
		default:
			add(row)
		}
		return tooLarge == nil
	})
	if err := cmp.Or(err, tooLarge); err != nil {
		return err
	}
	if problems.Total == 0 {
		return fmt.Errorf("%s has no records", name)
	}
	// A wrong column comes first, since it is often why every record has a problem.
	return cmp.Or(unused.err(name), problems.err())
}

func needsOf(fields map[string]string) cases.Needs {
	needs := cases.Needs{Input: true, NoReply: true, IgnoreReply: true, Expectations: []string{scorers.Reference, "metadata", statusKey, fieldmap.Turns, fieldmap.Goal}}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if key := keyOf(field); isExpectation(key) && !slices.Contains(needs.Expectations, key) || strings.HasPrefix(key, "metadata.") {
			needs.Expectations = append(needs.Expectations, key)
		}
	}
	return needs
}

// keyOf returns the key under which a record keeps a mapped field.
func keyOf(field string) string {
	if field == "outputs" {
		return "output"
	}
	return fieldmap.ExpectationKey(strings.TrimPrefix(field, "expectations."))
}

// unusedFields finds the mappings that give no record a value, as a misspelt column does.
type unusedFields struct {
	columns map[string]string // by key, of those that no record has had so far
	keys    []string          // some that records do have
}

func newUnusedFields(fields map[string]string) *unusedFields {
	u := &unusedFields{columns: map[string]string{}}
	for field, column := range fields {
		if column != fieldmap.RowNumber {
			u.columns[keyOf(field)] = column
		}
	}
	return u
}

func (u *unusedFields) see(members []cases.Member) {
	for _, m := range members {
		delete(u.columns, m.Key)
		if len(u.columns) > 0 && len(u.keys) < maxKeys && !slices.Contains(u.keys, m.Key) {
			u.keys = append(u.keys, strings.Clone(m.Key))
		}
	}
}

func (u *unusedFields) err(file string) error {
	if len(u.keys) == 0 {
		return nil // every field is used, or no record could be read
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(u.columns)) {
		column := u.columns[key]
		errs = append(errs, fmt.Errorf("%s: no record has a value in %q, to which %s is mapped; %s", file, column, key, problem.Suggest(column, u.keys)))
	}
	return errors.Join(errs...)
}

// rowOf appends the record to dst, which becomes the row's Line.
func rowOf(dst []byte, c *engine.Case, found []cases.Member) (row Row, err error) {
	members := []cases.Member{{Key: "id", Value: c.ID}}
	expects := false
	for _, m := range found {
		switch m.Key {
		case "id":
		case statusKey:
			if row.Archived, err = isArchived(m.Value); err != nil {
				return Row{}, err
			}
		default:
			m = compact(m)
			members = append(members, m)
			expects = expects || isExpectation(m.Key) && text.Strip(m.Value) != "" && m.Value != "{}"
		}
	}
	holdsConversation := cases.TurnsOf(c) != "" || cases.GoalOf(c) != ""
	switch {
	case text.Strip(c.Input) == "" && c.Messages == nil && c.Inputs == nil && !holdsConversation:
		return Row{}, errNoInput
	case row.Archived:
		members = append(members, cases.Member{Key: statusKey, Value: archived})
	case !expects:
		return Row{}, errors.New(`the record has no "expected_output", nor any other expectation`)
	}
	row.HasReference = text.Strip(suiterows.Expected{Expectation: scorers.Reference}.In(c)) != ""
	row.Line = cases.AppendObject(dst, members)
	return row, nil
}

func isArchived(status string) (bool, error) {
	switch text.Fold(text.Strip(status)) {
	case archived:
		return true, nil
	case "active", "":
		return false, nil
	}
	return false, errors.New(`"status" must be active or archived`)
}

// compact gives a version the same hash however its file was laid out. An output is graded as
// it is written, so that stays, as does a value that nests too deep for the encoder.
func compact(m cases.Member) cases.Member {
	var compacted bytes.Buffer
	if m.IsJSON && m.Key != "output" && json.Compact(&compacted, []byte(m.Value)) == nil {
		m.Value = compacted.String()
	}
	return m
}
