package pastrun

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/results/report"
)

// A savedRow keeps all that its file had, under the same names, so that the suite's fields still find it.
type savedRow struct {
	members []cases.Member
	fields  map[string]string
}

// newSavedRow returns nil for a row that was an error, and would not be the same one in the saved file.
func newSavedRow(from *heldRow) *savedRow {
	// The row's own decoder holds a case that is still in use.
	object, err := from.file.reader.NewDecoder().AppendRow(nil, from.row)
	if err != nil || from.at.flaws != (cases.Flaws{}) {
		return nil
	}
	row := &savedRow{fields: from.file.Fields}
	for key, raw := range jsonscan.Items(text.View(object)) {
		row.members = append(row.members, cases.Member{Key: key, Value: raw, IsJSON: true})
	}
	if from.file.IsDataset && from.file.NoReply {
		// A dataset may hold replies that its target replaces, and a file may not.
		row.remove(fieldmap.ProducedNames()...)
	}
	return row
}

// keyOf returns where the suite looks for a field. A key that is spelt like its path comes before that path.
func (r *savedRow) keyOf(field string) string {
	if field == fieldmap.Name(fieldmap.Output) {
		return cmp.Or(r.fields[field], r.fields["outputs"], field)
	}
	return cmp.Or(r.fields[field], field)
}

func (r *savedRow) remove(keys ...string) {
	for _, key := range keys {
		r.members = slices.DeleteFunc(r.members, func(m cases.Member) bool { return text.Bare(m.Key) == text.Bare(key) })
	}
}

// set takes a value as JSON.
func (r *savedRow) set(key, value string) {
	r.remove(key)
	r.members = append(r.members, cases.Member{Key: key, Value: value, IsJSON: true})
}

// setID writes the id first. Without it, a row that was known by its number would get another.
func (r *savedRow) setID(id string) {
	key := r.keyOf(fieldmap.Name(fieldmap.ID))
	if key == fieldmap.RowNumber {
		return
	}
	r.remove(key)
	r.members = slices.Insert(r.members, 0, cases.Member{Key: key, Value: id})
}

// distinctID adds to an id whatever else tells the row from others, unless the suite reads that from the row.
func (r *savedRow) distinctID(id, variant, attempt string) string {
	if r.fields[fieldmap.Variant] == "" {
		id = report.CaseName(id, variant)
	}
	if r.fields[fieldmap.Attempt] == "" && attempt != "" {
		id += " #" + attempt
	}
	return id
}

// setReply adds a reply that came from a target, or from another file.
func (r *savedRow) setReply(from *reply) {
	c := &from.answered
	if from.result.Reply != nil && from.result.Reply.Conversation != nil {
		r.remove(r.keyOf(fieldmap.Name(fieldmap.Messages)))
		r.set(r.keyOf(fieldmap.Name(fieldmap.Input)), jsonscan.Encode(c.Messages))
	}
	if !c.CallsUnsaid {
		// A stored row must say so, where it made no call.
		r.set(r.keyOf(fieldmap.Name(fieldmap.ToolCalls)), "[]")
	}
	for field, value := range jsonscan.Items(jsonscan.Encode(c.Reply())) {
		r.set(r.keyOf(field), value)
	}
}
