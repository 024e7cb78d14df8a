package cases

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/scorers"
)

// readInput fills in what the model was given.
func (d *Decoder) readInput(c *scorers.Case, input, inputs value) error {
	if input.kind == isJSON || input.kind == isCell && isConversationCell(input.text) {
		c.InputJSON = json.RawMessage(input.text)
	}
	c.Input = input.text
	if c.InputJSON != nil && isConversation(input.text) {
		request, err := d.wire.Request(d.wire.AsRequest(input.text))
		if err != nil {
			return fmt.Errorf("cannot read the input's messages: %w", err)
		}
		c.Input = ""
		c.Messages = request.Messages()
	}
	set := func(name string, v value) {
		if c.Inputs == nil {
			c.Inputs = map[string]any{}
		}
		c.Inputs[name] = v.any()
	}
	if object, ok := inputs.json(); ok && jsonscan.First(object) == '{' {
		for name, raw := range jsonscan.Items(object) {
			set(name, jsonValue(raw))
		}
	} else if !input.isSet() && inputs.isSet() {
		return d.readInput(c, inputs, value{})
	}
	for name, v := range d.flattenedInputs() {
		set(name, v)
	}
	for i := range d.mapping.inputs {
		v, err := d.field(&d.mapping.inputs[i])
		if err != nil {
			return err
		}
		if v.kind != absent {
			set(strings.TrimPrefix(d.mapping.inputs[i].name, fieldmap.InputsPrefix), v)
		}
	}
	return nil
}

// flattenedInputs yields each column or key that is named inputs.NAME.
func (d *Decoder) flattenedInputs() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if !d.flattened {
			return
		}
		for key, v := range d.everyValue() {
			if name, flattened := strings.CutPrefix(key, fieldmap.InputsPrefix); flattened && !yield(name, v) {
				return
			}
		}
	}
}

func isFlattened(key string) bool { return strings.HasPrefix(key, fieldmap.InputsPrefix) }

func isConversationCell(cell string) bool {
	return strings.Contains(cell, `"role"`) && jsonscan.First(cell) == '[' && jsonscan.Valid(cell)
}

func isConversation(list string) bool {
	if jsonscan.First(list) != '[' {
		return false
	}
	for _, item := range jsonscan.Items(list) {
		if item[0] != '{' {
			return false
		}
	}
	return true
}

// everyValue yields each top-level key or column of the current row.
func (d *Decoder) everyValue() iter.Seq2[string, value] {
	return d.valuesExcept(func(string) bool { return false })
}

// valuesExcept spends nothing on decoding the values that it leaves out.
func (d *Decoder) valuesExcept(isLeftOut func(key string) bool) iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if d.table == nil {
			for key, raw := range jsonscan.Items(d.object()) {
				if !isLeftOut(key) && !yield(key, jsonValue(raw)) {
					return
				}
			}
			return
		}
		for i, name := range d.table.header {
			if !isLeftOut(name) && !yield(name, value{text: string(d.table.appendCell(nil, d.row, i)), kind: isCell}) {
				return
			}
		}
	}
}

// readEveryExpectation adds all that a user's own scorer could ask for by name.
func (d *Decoder) readEveryExpectation(c *scorers.Case, object string) {
	add := func(key string, v value) {
		if _, taken := c.Expectations[key]; !taken && v.isSet() {
			c.Expectations[key] = v.any()
		}
	}
	if object != "" {
		for key, raw := range jsonscan.Items(object) {
			add(key, jsonValue(raw))
		}
	}
	for key, v := range d.valuesExcept(d.isField) {
		add(strings.TrimPrefix(key, "expectations."), v)
	}
}

// isField is [Mapping.isField] for a key that comes again in row after row.
func (d *Decoder) isField(key string) bool {
	columns := d.columnsOf(key)
	for i := range d.mapping.fields {
		if slices.ContainsFunc(d.mapping.fields[i].places, func(p place) bool { return slices.Contains(columns, p.column) }) {
			return true
		}
	}
	return false
}
