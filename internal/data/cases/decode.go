package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/source"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// A Decoder turns rows into cases. Each goroutine needs its own.
type Decoder struct {
	*Reader
	row       Row
	wire      wire.Decoder
	values    []value // by column
	buffer    []byte
	columns   map[string][]int
	groups    map[string]string
	current   scorers.Case
	steps     string   // the last row's messages before its answer, if it is read whole
	input     value    // the last row's, where it was in no field of its own
	reply     rowReply // the last row's
	listed    rowReply // what the row's own fields, other than its output, say of that
	isHeld    bool     // its output was picked out of a message, which gave the rest of its reply
	attempt   string   // the last row's
	isAttempt bool
	variant   string // the last row's
	isSplit   bool   // the last row had fields
	flattened bool   // some row had a key such as inputs.NAME
}

// A value is what a row has in one place.
type value struct {
	text string
	kind valueKind
	key  string
	// clash is set once a second, different value has turned up under another spelling.
	clash string
}

type valueKind uint8

const (
	absent valueKind = iota
	null
	isString
	isJSON // any other JSON value, as written
	isCell
)

func jsonValue(raw string) value {
	switch {
	case raw == "":
		return value{}
	case raw == "null":
		return value{kind: null}
	case raw[0] == '"':
		return value{text: jsonscan.Text(raw), kind: isString}
	}
	return value{text: raw, kind: isJSON}
}

// isSet reports whether the value is there, and is not null.
func (v value) isSet() bool { return v.kind != absent && v.kind != null }

// json returns the JSON that a value is, or that its text holds.
func (v value) json() (string, bool) {
	return v.text, v.kind == isJSON || v.isSet() && jsonscan.Valid(v.text)
}

// any returns text as a string, and anything else as JSON.
func (v value) any() any {
	switch {
	case v.kind == null:
		return nil
	case v.kind == isJSON || v.kind == isCell && isListOfStrings(v.text):
		return json.RawMessage(v.text)
	}
	return v.text
}

// NewDecoder returns a decoder for the reader's rows.
func (r *Reader) NewDecoder() *Decoder {
	return &Decoder{
		Reader: r, values: make([]value, len(r.mapping.columns)), columns: map[string][]int{}, groups: map[string]string{},
		flattened: r.table != nil && slices.ContainsFunc(r.table.header, isFlattened),
		current:   scorers.Case{Expectations: map[string]any{}},
	}
}

// Own returns a row's case with memory of its own, to keep.
func (r *Reader) Own(row Row) (*scorers.Case, error) {
	row.text = strings.Clone(row.text)
	return r.NewDecoder().Decode(row)
}

// NewDecoder returns a decoder for cases that come from no file.
func (m *Mapping) NewDecoder() *Decoder { return (&Reader{mapping: m}).NewDecoder() }

// DecodeObject is Decode for one JSON object.
func (d *Decoder) DecodeObject(object string) (*scorers.Case, error) {
	return d.Decode(Row{Number: 1, text: object})
}

// Decode returns a row's case, which has an ID even if there is an error. The
// case is valid until the next call, and no longer than the row.
func (d *Decoder) Decode(row Row) (*scorers.Case, error) {
	c := &d.current
	clear(c.Expectations)
	*c = scorers.Case{Expectations: c.Expectations}
	err := d.decode(row, c)
	if c.ID == "" {
		c.ID = strconv.Itoa(row.Number)
	}
	if d.mapping.isWhole {
		d.complete(c)
	}
	return c, err
}

// split finds the values of the mapping's columns.
func (d *Decoder) split(row Row) error {
	if row.problem != nil {
		return row.problem
	}
	if !text.ValidUTF8(row.text) {
		return source.ErrNotUTF8
	}
	if cap(d.buffer) > 1<<20+2*len(row.text) {
		d.buffer = nil
	}
	// Nothing decoded is longer than its source, so the buffer will not move under the values.
	d.row, d.buffer = row, slices.Grow(text.Recycle(d.buffer), len(row.text))
	clear(d.values)
	switch {
	case d.table != nil:
		return d.splitCells(row)
	case row.members != nil:
		return d.storeMembers()
	}
	return d.splitObject()
}

func (d *Decoder) decode(row Row, c *scorers.Case) error {
	d.input = value{}
	d.steps = ""
	d.attempt, d.isAttempt = "", false
	d.variant = ""
	splitErr := d.split(row)
	_, isNonFinite := errors.AsType[nonFiniteError](splitErr)
	d.isSplit = splitErr == nil || isNonFinite
	if !d.isSplit {
		return splitErr
	}
	var err error
	needs := &d.mapping.needs
	var fields [fieldCount]value
	for i := range fields {
		if d.lacks(&d.mapping.fields[i]) {
			continue
		}
		fields[i], err = d.field(&d.mapping.fields[i])
		// A case that is shown keeps its reply, even if its input is in doubt.
		if err != nil && !d.mapping.isWhole {
			return err
		}
		if fields[i].kind != absent {
			d.see(i)
		}
		if i == fieldID {
			c.ID = fields[i].text
		}
	}
	err = cmp.Or(splitErr, d.readVariant(c), d.readAttempt(c), d.readGroup(c), d.readReply(c, &fields), d.refuseChecks())
	if needs.Joined && c.ID == "" {
		err = errNoID
	}
	// A case that is shown has all that can be read of it, whatever kept it from being graded.
	if err == nil || d.mapping.isWhole {
		err = cmp.Or(err, d.readAroundReply(c, &fields))
	}
	if needs.Then != nil && !errors.Is(err, errNoID) {
		err = cmp.Or(err, needs.Then(c))
	}
	if c.Group != "" {
		d.see(fieldCount)
	} else if err == nil && needs.Group != "" && !d.graded.Load() {
		d.graded.Store(true)
	}
	return err
}

// readAroundReply reads the facts, the input and the expectations.
func (d *Decoder) readAroundReply(c *scorers.Case, fields *[fieldCount]value) error {
	if d.mapping.readsFacts {
		d.readFacts(c)
	}
	if d.mapping.needs.Input {
		err := d.readInput(c, fields[fieldInput], fields[fieldInputs])
		// A case that is shown then has its input as it was written.
		if err != nil && !d.mapping.isWhole {
			return err
		}
	}
	return d.readExpectations(c, fields[fieldExpectations])
}

// see notes that some row has a field. Reading first keeps the cores from contending.
func (r *Reader) see(i int) {
	if !r.seen[i].Load() {
		r.seen[i].Store(true)
	}
}

var errNoID = errors.New("the row has no id, by which cases and their outputs are joined; name its field with fields: {id: NAME}")

// An Elsewhere is a row's error whose cause is in another file.
type Elsewhere struct {
	File string
	Line int
	Err  error
}

func (e *Elsewhere) Error() string { return e.Err.Error() }

func (d *Decoder) splitMembers() error {
	start := jsonscan.SkipSpace(d.row.text, 0)
	if start == len(d.row.text) || d.row.text[start] != '{' {
		if _, fault := jsonscan.Check(d.row.text); fault != "" {
			return fmt.Errorf("%s; each case must be one {…} object, with no comments or code fences between them", fault)
		}
		return errors.New(`not a JSON object; write each case as {"output": "…"}`)
	}
	c := jsonscan.Enter(d.row.text, start)
	for c.Next() {
		columns := d.columnsOf(c.Key)
		var v value
		switch {
		case columns == nil:
			c.Raw()
		case c.AtString():
			from := len(d.buffer)
			d.buffer = c.Decode(d.buffer)
			v = value{text: text.View(d.buffer[from:]), kind: isString}
		default:
			raw := c.Raw()
			if c.Fault == "" {
				v = jsonValue(raw)
			}
		}
		for _, column := range columns {
			d.store(column, c.Key, v)
		}
	}
	if c.Fault == "" && jsonscan.SkipSpace(d.row.text, c.Offset) < len(d.row.text) {
		c.Fault = jsonscan.TrailingText
	}
	if c.Fault != "" {
		return errors.New(string(c.Fault))
	}
	return nil
}

func (d *Decoder) columnsOf(key string) []int {
	columns, known := d.columns[key]
	if !known {
		d.flattened = d.flattened || isFlattened(key)
		columns = d.mapping.columnsNamed(key)
		if len(d.columns) < 4096 && len(key) < 256 {
			d.columns[strings.Clone(key)] = columns
		}
	}
	return columns
}

// store keeps a column's value, and notes where the row leaves it in doubt.
func (d *Decoder) store(column int, key string, v value) {
	v.key = key
	kept, c := &d.values[column], &d.mapping.columns[column]
	switch {
	case kept.kind == absent:
		*kept = v
	case kept.key == key:
		kept.clash = key
	case c.chosen && key == c.name:
		*kept = v
	case c.chosen && kept.key == c.name, v.kind == null, v.text == kept.text:
	case kept.kind == null:
		v.clash = kept.clash
		*kept = v
	default:
		kept.clash = key
	}
}

func clashError(first, second string) error {
	if first == second {
		return fmt.Errorf("%q appears twice; keep one", first)
	}
	return fmt.Errorf("%q and %q name the same field; remove one, or pick one under fields: in the suite", first, second)
}

// lacks is a quick test for a field that has none of its columns in the row, as most have not.
func (d *Decoder) lacks(f *field) bool {
	for i := range f.places {
		if column := f.places[i].column; column == wholeRow || d.values[column].kind != absent || d.values[column].clash != "" {
			return false
		}
	}
	return true
}

func (d *Decoder) field(f *field) (value, error) {
	var found value
	for _, p := range f.places {
		var v value
		if p.column != wholeRow {
			v = d.values[p.column]
		} else if d.table == nil {
			v = value{text: d.object(), kind: isJSON}
		}
		if v.clash != "" {
			return v, clashError(v.key, v.clash)
		}
		if len(p.path) > 0 {
			document, ok := v.json()
			if !ok {
				continue
			}
			raw, _, err := p.path.Select(document)
			if err != nil {
				return v, fmt.Errorf("cannot read %q: %w", f.mapped, err)
			}
			v = jsonValue(raw)
		}
		if v.isSet() {
			return v, nil
		}
		if v.kind == null {
			found.kind = null
		}
	}
	return found, nil
}

func (d *Decoder) readExpectations(c *scorers.Case, nested value) error {
	object, ok := nested.json()
	if !ok || jsonscan.First(object) != '{' {
		object = ""
	}
	for i := range d.mapping.expectations {
		f := &d.mapping.expectations[i]
		var v value
		var err error
		if object != "" && f.mapped == "" {
			v, err = member(object, f.name)
		}
		if err == nil && !v.isSet() {
			v, err = d.field(f)
		}
		if err != nil {
			return err
		}
		if v.isSet() {
			c.Expectations[f.name] = v.any()
		}
	}
	if d.mapping.needs.EveryExpectation {
		d.readEveryExpectation(c, object)
	}
	return nil
}

// member returns an expectation from the row's expectations object.
func member(object, name string) (value, error) {
	var found value
	for key, raw := range jsonscan.Items(object) {
		if key != name && fieldmap.ExpectationKey(key) != name {
			continue
		}
		v := jsonValue(raw)
		if found.key == key || found.isSet() && v.isSet() && v.text != found.text {
			return v, clashError(found.key, key)
		}
		v.key = key
		if !found.isSet() {
			found = v
		}
	}
	return found, nil
}

func isListOfStrings(cell string) bool {
	if jsonscan.First(cell) != '[' || !jsonscan.Valid(cell) {
		return false
	}
	for _, item := range jsonscan.Items(cell) {
		if item[0] != '"' {
			return false
		}
	}
	return true
}
