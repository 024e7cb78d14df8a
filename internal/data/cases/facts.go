package cases

import (
	"cmp"
	"math"
	"strconv"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/scorers"
)

// This file reads what a reply drew on and what it took. A figure that cannot be read stays
// unknown, which is an error for the checks that need it and for no other.

func (m *Mapping) mapFacts(where *fieldmap.Map) {
	reads := m.needs.Facts
	if m.needs.NoReply {
		// A case may bring its own passages, but what an earlier reply took says nothing of the next.
		reads = scorers.Needs{Contexts: reads.Contexts}
	}
	wanted := [fieldmap.FactCount]bool{
		fieldmap.Contexts:     reads.Contexts,
		fieldmap.Usage:        reads.Usage || reads.Cost,
		fieldmap.InputTokens:  reads.Usage,
		fieldmap.OutputTokens: reads.Usage,
		fieldmap.LatencyMS:    reads.LatencyMS,
		fieldmap.Cost:         reads.Cost,
	}
	for i, f := range where.Facts {
		if !wanted[i] {
			continue
		}
		m.readsFacts = true
		m.facts[i] = m.field(f)
		if holder := m.needs.FactsAlsoIn; holder != "" {
			m.facts[i].places = append(m.facts[i].places, m.places(fieldmap.PlacesAt(holder+"."+f.Name))...)
		}
	}
}

func (d *Decoder) readFacts(c *scorers.Case) {
	var facts [fieldmap.FactCount]value
	for i := range facts {
		if v, err := d.field(&d.mapping.facts[i]); err == nil {
			facts[i] = v
		}
	}
	c.Contexts = passages(facts[fieldmap.Contexts])
	if d.mapping.needs.NoReply {
		return
	}
	usage, isJSON := facts[fieldmap.Usage].json()
	if !isJSON || jsonscan.First(usage) != '{' {
		usage = "{}"
	}
	c.LatencyMS = amount(facts[fieldmap.LatencyMS])
	if d.mapping.needs.Facts.Cost {
		// OpenRouter and others keep it there.
		billed, _ := member(usage, "cost")
		c.Cost = amount(cmp.Or(facts[fieldmap.Cost].ifFilled(), billed))
	}
	if d.mapping.needs.Facts.Usage {
		counted := d.reply.usage
		if usage != "{}" {
			counted = cmp.Or(d.wire.StoredUsage(usage), counted)
		}
		c.Usage = tokens(facts[fieldmap.InputTokens], facts[fieldmap.OutputTokens], counted)
	}
}

func (v value) ifFilled() value {
	if v.isFilled() {
		return v
	}
	return value{}
}

// passages reads a list or one text. An item that is no text, such as a document with its source, is read as written.
func passages(v value) []string {
	if !v.isFilled() {
		return nil
	}
	list, isJSON := v.json()
	if !isJSON || jsonscan.First(list) != '[' {
		return []string{v.text}
	}
	texts := []string{}
	for _, item := range jsonscan.Items(list) {
		if item != "null" {
			texts = append(texts, jsonscan.Text(item))
		}
	}
	return texts
}

// amount returns a finite number of 0 or more, or nil.
func amount(v value) *float64 {
	if v.text == "" {
		return nil
	}
	number, err := strconv.ParseFloat(text.Strip(v.text), 64)
	if err != nil || !(number >= 0) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

// tokens prefers the row's own counts to those in a provider's words. It is nil unless the output's is known.
func tokens(input, output value, counted transcript.Usage) *scorers.Usage {
	usage := &scorers.Usage{InputTokens: counted.Input, OutputTokens: counted.Output, CachedTokens: counted.Cached}
	if n, ok := wholeAmount(input); ok {
		usage.InputTokens = n
	}
	usage.InputTokens += counted.Apart
	n, ok := wholeAmount(output)
	switch {
	case ok:
		usage.OutputTokens = n
	case output.isFilled(), counted.Output == 0:
		return nil
	}
	return usage
}

func wholeAmount(v value) (n int, ok bool) {
	number := amount(v)
	if number == nil || *number != math.Trunc(*number) || *number > math.MaxInt32 {
		return 0, false
	}
	return int(*number), true
}
