package dataset

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/format"
	"github.com/assay/assay/internal/data/suiterows"
)

const (
	// sampledRows is how many of a file's rows are looked at for its columns.
	sampledRows = 100
	maxColumns  = 500
	sampleRunes = 200
)

// A Column is one that a field can be mapped to.
type Column struct {
	Name string `json:"name"`
	// Sample is the start of its first value that is not empty.
	Sample string `json:"sample"`
}

// Columns lists those of a file's first rows. One that is read without a mapping has its field's name.
func Columns(name string, source io.Reader) ([]Column, error) {
	needs := needsOf(nil)
	needs.AnyHeader = true
	mapping, _ := cases.NewMapping(nil, needs) // there are no fields to be wrong
	reader, err := cases.Open(name, source, mapping, format.All())
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	decoder := reader.NewDecoder()
	columns := []Column{}
	err = suiterows.Each(decoder, func(row cases.Row, _ *engine.Case, err error) bool {
		if err == nil {
			columns = addColumns(columns, decoder.Record())
		}
		return row.Number < sampledRows
	})
	return columns, err
}

func addColumns(columns []Column, members []cases.Member) []Column {
	for _, member := range members {
		sample := fmt.Sprintf("%.*s", sampleRunes, member.Value)
		at := slices.IndexFunc(columns, func(c Column) bool { return c.Name == member.Key })
		switch {
		case at < 0 && len(columns) < maxColumns:
			columns = append(columns, Column{Name: strings.Clone(member.Key), Sample: sample})
		case at >= 0 && columns[at].Sample == "":
			columns[at].Sample = sample
		}
	}
	return columns
}
