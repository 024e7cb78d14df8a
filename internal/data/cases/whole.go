package cases

import (
	"encoding/json"

	"github.com/assay/assay/scorers"
)

// NewWholeDecoder returns a decoder for cases that are to be shown. Beyond what the suite needs, it reads
// the input, an agent's steps, the contexts and what the reply took. With otherFields, it reads the
// row's other values too, as expectations. It is slow to make, and its errors are of no account.
func (r *Reader) NewWholeDecoder(otherFields bool) *Decoder {
	whole := &Reader{name: r.name, mapping: r.mapping.whole(otherFields), layout: r.layout}
	if r.table == nil {
		return whole.NewDecoder()
	}
	var err error
	whole.table, err = newTable(r.layout, whole.mapping)
	if err != nil {
		// The header leaves in doubt some column that the suite does not need.
		return r.NewDecoder()
	}
	return whole.NewDecoder()
}

// NewWholeDecoder is [Reader.NewWholeDecoder] for cases that come from no file.
func (m *Mapping) NewWholeDecoder(otherFields bool) *Decoder {
	return m.whole(otherFields).NewDecoder()
}

func (m *Mapping) whole(otherFields bool) *Mapping {
	needs := m.needs
	needs.Input = true
	needs.Identity = true
	needs.AnyHeader = true
	needs.EveryExpectation = needs.EveryExpectation || otherFields
	needs.Facts = scorers.Needs{Contexts: true, Usage: true, LatencyMS: true, Cost: true}
	whole, _ := NewMapping(m.written, needs) // its fields have been checked
	whole.isWhole = true
	return whole
}

// complete adds what only a case that is shown has.
func (d *Decoder) complete(c *scorers.Case) {
	if c.Input == "" && c.Messages == nil && c.Inputs == nil {
		c.Input = d.inputText()
	}
	if d.steps != "" && !d.mapping.needs.NoReply {
		c.StepsJSON = json.RawMessage(d.steps)
	}
}

// inputText returns the last row's input as it was written.
func (d *Decoder) inputText() string {
	for i := 0; i < len(d.mapping.identity) && d.isSplit; i++ {
		if v, _ := d.field(&d.mapping.identity[i]); v.text != "" {
			return v.text
		}
	}
	return d.input.text
}
