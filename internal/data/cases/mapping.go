package cases

import (
	"slices"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonpath"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/scorers"
)

// A Mapping says where in a row each field of a case is. It is immutable.
type Mapping struct {
	columns []column
	fields  [fieldCount]field
	// expectations are the keys that the suite reads.
	expectations []field
	inputs       []field // each inputs.NAME that the suite maps
	needs        Needs
	group        field
	attempt      field
	variant      field
	identity     []field // all that makes up the input
	facts        [fieldmap.FactCount]field
	checks       field
	endings      endingPlaces
	readsFacts   bool
	numbersRows  bool
	// written is the suite's fields.
	written map[string]string
	// isWhole is set where cases are read to be shown.
	isWhole bool
}

// Needs says what must be read from each row.
type Needs struct {
	Expectations []string
	// Anywhere lists those of them that may also be at a path, or in the row's metadata.
	Anywhere []string
	// Facts says which of a reply's contexts, usage, latency and cost are read.
	Facts scorers.Needs
	// FactsAlsoIn names an object that may hold those too.
	FactsAlsoIn string
	// EveryExpectation reads all the others too, for scorers that do not declare theirs.
	EveryExpectation bool
	// Input reads what the model was given.
	Input bool
	// NoReply is set where a target produces the reply, so that a row must not hold one.
	NoReply bool
	// IgnoreReply, with NoReply, passes over any reply that a row holds.
	IgnoreReply bool
	// Group names the field that becomes each case's Group.
	Group string
	// Identity prepares for [Decoder.AppendInput].
	Identity bool
	// PlaysUser is set where a case's goal is part of its input.
	PlaysUser bool
	// Joined is for a file that is joined with another by id: of cases with NoReply, and else of replies.
	Joined bool
	// Then, if set, completes each case that has been read, or says why it cannot be graded.
	Then func(*scorers.Case) error
	// AnyHeader accepts a table that lacks a field, for a caller that only converts it.
	AnyHeader bool
	// Rows is the path of the list of cases inside one JSON document, if the suite gives one.
	Rows string
	// OutputAsWritten never reads an output as a message.
	OutputAsWritten bool
	// AssumeNoCalls takes a row that does not say what was called to have called nothing.
	AssumeNoCalls bool
	// AnyLastWord lets a transcript end on the user or a tool.
	AnyLastWord bool
	// GradeCutOff takes any finish reason, since none can change a verdict.
	GradeCutOff bool
	// Calls is set where a check grades the tool calls, so that a row must say what they were.
	Calls bool
	// FromTarget is for a target's reply, of which only the fields that a model produces are read.
	FromTarget bool
}

const (
	fieldID           = fieldmap.ID
	fieldExpectations = fieldmap.Expectations
	fieldInput        = fieldmap.Input
	fieldInputs       = fieldmap.Inputs
	fieldTraffic      = fieldmap.Traffic
	fieldCall         = fieldmap.Call
	fieldReading      = fieldmap.Reading
	fieldMessages     = fieldmap.Messages
	fieldOutput       = fieldmap.Output
	fieldRefusal      = fieldmap.Refusal
	fieldReasoning    = fieldmap.Reasoning
	fieldToolCalls    = fieldmap.ToolCalls
	fieldOther        = fieldmap.Other
	fieldFinishReason = fieldmap.FinishReason
	fieldCount        = fieldmap.Count
)

// A column is a top-level key, or a column of a table, that some field is read from.
type column struct {
	name string
	bare []string
	// chosen is set where the suite wrote the name, whose exact spelling then wins over others.
	chosen bool
}

type field struct {
	name   string
	mapped string // what the suite's fields say, if anything
	places []place
}

// A place is a column, or a path within one.
type place struct {
	column int
	path   jsonpath.Path
}

// wholeRow stands for the column of a path that starts with a query.
const wholeRow = -1

// NewMapping combines a suite's fields with what its run needs.
func NewMapping(fields map[string]string, needs Needs) (*Mapping, problem.List) {
	expectations := needs.Expectations
	if needs.EveryExpectation && !slices.Contains(expectations, scorers.Reference) {
		expectations = append(slices.Clip(expectations), scorers.Reference)
	}
	where, problems := fieldmap.New(fields, fieldmap.Wanted{Expectations: expectations, Anywhere: needs.Anywhere, Group: needs.Group})
	m := &Mapping{needs: needs, written: fields}
	for i, f := range where.Fields {
		if needs.reads(i) {
			m.fields[i] = m.field(f)
		}
	}
	if needs.Input {
		m.inputs = m.fieldList(where.Inputs...)
	}
	if needs.Identity {
		m.mapIdentity(where)
	}
	m.mapFacts(where)
	m.mapChecks()
	m.mapEndings()
	m.group = m.field(where.Group)
	m.attempt = m.field(where.Attempt)
	m.variant = m.field(where.Variant)
	m.expectations = m.fieldList(where.Expectations...)
	m.numbersRows = m.fields[fieldID].mapped == fieldmap.RowNumber
	if m.numbersRows {
		m.fields[fieldID] = field{name: "id"}
	}
	if needs.Joined {
		// The two files need not have the same name for the id.
		m.fields[fieldID].places = append(m.fields[fieldID].places, m.places(fieldmap.PlacesNamed("id", "custom_id"))...)
	}
	return m, problems
}

// reads reports whether a field is wanted at all.
func (n *Needs) reads(field int) bool {
	switch field {
	case fieldInput, fieldInputs:
		return n.Input
	case fieldID, fieldExpectations, fieldTraffic, fieldCall, fieldReading:
		// An agent can never set what it is graded against, nor how it is graded.
		return !n.FromTarget
	}
	return true
}

// mapIdentity shares the input's columns, if those are read anyway.
func (m *Mapping) mapIdentity(where *fieldmap.Map) {
	if m.needs.Input {
		m.identity = append([]field{m.fields[fieldInput], m.fields[fieldInputs]}, m.inputs...)
	} else {
		m.identity = m.fieldList(append([]fieldmap.Field{where.Fields[fieldInput], where.Fields[fieldInputs]}, where.Inputs...)...)
	}
}

func (m *Mapping) fieldList(wanted ...fieldmap.Field) (fields []field) {
	for _, f := range wanted {
		fields = append(fields, m.field(f))
	}
	return fields
}

func (m *Mapping) field(f fieldmap.Field) field {
	return field{name: f.Name, mapped: f.Mapped, places: m.places(f.Places)}
}

// places gives each place a column of its own.
func (m *Mapping) places(wanted []fieldmap.Place) (places []place) {
	for _, p := range wanted {
		if p.Names == nil {
			places = append(places, place{wholeRow, p.Path})
			continue
		}
		c := column{name: p.Names[0], chosen: p.Chosen}
		for _, name := range p.Names {
			c.bare = append(c.bare, text.Bare(name))
		}
		places = append(places, place{len(m.columns), p.Path})
		m.columns = append(m.columns, c)
	}
	return places
}

// columnsNamed returns the columns that a key or a header stands for.
func (m *Mapping) columnsNamed(name string) []int {
	var found []int
	bare := text.Bare(name)
	for i, c := range m.columns {
		if slices.Contains(c.bare, bare) {
			found = append(found, i)
		}
	}
	return found
}

// isRequired reports whether some row must have a field that the suite maps.
func (m *Mapping) isRequired(i int) bool {
	switch {
	case m.fields[i].mapped == "":
		return false
	case !m.needs.Joined:
		return true
	case i == fieldID || i == fieldMessages:
		return false // either file may have it
	}
	isReply := i >= fieldOutput
	return isReply != m.needs.NoReply
}

// hasPlace reports whether one of the names could hold the field.
func (m *Mapping) hasPlace(f field, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		columns := m.columnsNamed(name)
		return slices.ContainsFunc(f.places, func(p place) bool { return slices.Contains(columns, p.column) })
	})
}

// isField reports whether a key or a header is one of a case's own fields.
func (m *Mapping) isField(name string) bool {
	return slices.ContainsFunc(m.fields[:], func(f field) bool { return m.hasPlace(f, []string{name}) })
}

// namesCase reports whether the names include the field that no case can lack.
func (m *Mapping) namesCase(names []string) bool {
	if m.hasPlace(m.fields[fieldMessages], names) {
		return true
	}
	if m.needs.NoReply && m.needs.Joined {
		return m.hasPlace(m.fields[fieldID], names)
	}
	if m.needs.NoReply {
		opensConversation := slices.ContainsFunc(m.expectations, func(f field) bool {
			return (f.name == fieldmap.Turns || f.name == fieldmap.Goal && m.needs.PlaysUser) && m.hasPlace(f, names)
		})
		return opensConversation || m.hasPlace(m.fields[fieldInput], names) || m.hasPlace(m.fields[fieldInputs], names)
	}
	return m.hasPlace(m.fields[fieldOutput], names)
}
