package storedrun

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/results/shown"
)

// batchBytes bounds the records that wait for their rows.
const batchBytes = 4 << 20

const inlineNote = "This test has no dataset, so the store keeps only its ids and verdicts. The job's own results have the rest."

// A join makes whole cases of records and the dataset's rows that they name. A job may send its
// records in any order, so they wait in batches, and each batch reads the dataset in order.
type join struct {
	run     *Run
	ctx     context.Context
	marks   bool
	visit   func(number int, c *shown.Case)
	builder shown.Builder
	decoder *cases.Decoder

	waiting []waiting
	bytes   int
}

type waiting struct {
	number int
	result *engine.Result
}

// Placing marks is a good part of the work of making a case, and only a whole case shows them.
const (
	withMarks    = true
	withoutMarks = false
)

// eachOf visits some of the cases, in no set order. Each is valid only during its visit.
func (r *Run) eachOf(ctx context.Context, numbers []int32, marks bool, visit func(number int, c *shown.Case)) error {
	rising := make([]int, len(numbers))
	for i, number := range numbers {
		rising[i] = int(number)
	}
	slices.Sort(rising)
	j := &join{
		run: r, ctx: ctx, marks: marks, visit: visit,
		builder: shown.Builder{Expected: r.expected, Private: true},
		decoder: dataset.NewWholeDecoder(r.readKeys()),
	}
	err := r.store.Pick(ctx, r.stored.Records, rising, func(place int, record string) error { return j.add(rising[place], record) })
	if err != nil {
		return err
	}
	return j.flush()
}

func (j *join) add(number int, record string) error {
	result := &engine.Result{}
	// The copy lets go of the rest of the record's chunk.
	if err := j.run.parse(result, number, strings.Clone(record)); err != nil {
		return err
	}
	if result.Row == nil || j.run.version == nil {
		j.show(number, result, nil)
		return nil
	}
	j.waiting = append(j.waiting, waiting{number, result})
	j.bytes += len(record)
	if j.bytes < batchBytes {
		return nil
	}
	return j.flush()
}

// flush visits the cases that still wait.
func (j *join) flush() error {
	batch := j.waiting
	j.waiting, j.bytes = nil, 0
	if len(batch) == 0 {
		return nil
	}
	slices.SortFunc(batch, func(a, b waiting) int { return cmp.Compare(*a.result.Row, *b.result.Row) })
	rows := make([]int, len(batch))
	for i, w := range batch {
		rows[i] = *w.result.Row
	}
	return j.run.store.Pick(j.ctx, j.run.version.Rows, rows, func(place int, row string) error {
		c, _ := j.decoder.DecodeObject(row) // the result says so if the row cannot be graded
		j.show(batch[place].number, batch[place].result, c)
		return nil
	})
}

func (j *join) show(number int, result *engine.Result, c *engine.Case) {
	if !j.marks {
		for i := range result.Verdicts {
			result.Verdicts[i].Spans = nil
		}
	}
	source := shown.Source{Key: strconv.Itoa(number), Result: result, Case: c}
	if j.run.version == nil {
		source.Note = inlineNote
	}
	whole := j.builder.Case(source)
	j.visit(number, &whole)
}

// ownRow returns a row that keeps no record in memory.
func ownRow(c *shown.Case) shown.Row {
	row := c.Row()
	row.ID = strings.Clone(row.ID)
	for i := range row.Cells {
		row.Cells[i].Check = strings.Clone(row.Cells[i].Check)
		row.Cells[i].Label = strings.Clone(row.Cells[i].Label)
	}
	return row
}
