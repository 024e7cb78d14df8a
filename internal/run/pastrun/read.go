package pastrun

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
)

// ErrNoCase is the error for a number that is no case's.
var ErrNoCase = errors.New("the run has no such case")

// A reader reads one case at a time, into memory that the next overwrites. Each goroutine needs its own.
type reader struct {
	run     *Run
	builder shown.Builder
	results window
	line    runfolder.Line
	// held has one for each of the case's rows, and may have more.
	held []*heldRow
}

// A heldRow is one row, decoded.
type heldRow struct {
	rows     window
	decoders map[*rowFile]*cases.Decoder

	file    *rowFile
	row     cases.Row
	at      place
	decoded *engine.Case
	attempt string
}

// A wholeCase is a result, with the rows that it is about. Any of them may be nil.
type wholeCase struct {
	shown.Source
	row      *heldRow
	attempts []*heldRow
}

func (r *Run) newReader() *reader {
	return &reader{run: r, builder: shown.Builder{Expected: r.suite.expected, Private: true}}
}

// withReader lends one.
func (r *Run) withReader(use func(*reader) error) error {
	lent := r.readers.Get().(*reader)
	defer r.readers.Put(lent)
	return use(lent)
}

func (r *reader) shown(number int) (shown.Case, error) {
	whole, err := r.read(number)
	if err != nil {
		return shown.Case{}, err
	}
	return r.builder.Case(whole.Source), nil
}

func (r *reader) read(number int) (whole wholeCase, err error) {
	at, found := r.run.line(number)
	if !found {
		return whole, ErrNoCase
	}
	written, err := r.results.read(r.run.folder.results, at)
	if err == nil {
		err = r.line.Set(text.View(written))
	}
	if err != nil || r.line.Text == "" {
		return whole, fmt.Errorf("%s has changed; load the page again", r.run.folder.Path)
	}
	whole.Key = strconv.Itoa(number)
	whole.Result = &r.line.Result
	keys := r.run.rows.keysOf(number)
	if len(keys) == 0 && whole.Result.Error == "" {
		whole.Note = "The results do not hold all of this case's text, and do not say where it is."
	}
	found = r.addRows(&whole, keys)
	if !found && whole.Note == "" {
		whole.Note = fmt.Sprintf("This case is not in %s as it was when it was graded, so that text is not shown.", r.run.rows.names())
	}
	return whole, nil
}

// addRows reports whether all of them are at hand.
func (r *reader) addRows(whole *wholeCase, keys []uint64) bool {
	var rows []*heldRow
	var reply *heldRow
	found := 0
	for _, key := range keys {
		if found == len(r.held) {
			r.held = append(r.held, &heldRow{rows: window{ahead: r.results.ahead}, decoders: map[*rowFile]*cases.Decoder{}})
		}
		row := r.held[found]
		if !row.read(r.run.rows, key) {
			continue
		}
		found++
		row.decoded.ID = whole.Result.ID
		if row.file.HoldsOnlyReplies() {
			reply = row
		} else {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 || rows[0].file.NoReply && found < len(keys) {
		return len(keys) == 0
	}
	if reply != nil {
		replies.Set(rows[0].decoded, reply.decoded.Reply())
		rows[0].decoded.StepsJSON = reply.decoded.StepsJSON
	}
	areAll := r.assign(whole, rows)
	return areAll && found == len(keys)
}

// assign gives the case, or each of its stored attempts, its own row. It reports whether each has one.
func (r *reader) assign(whole *wholeCase, rows []*heldRow) bool {
	attempts := whole.Result.Attempts
	if len(attempts) == 0 || attempts[0].Attempt == "" {
		if r.isOf(rows[0], whole.Result, whole) {
			whole.take(rows[0])
		}
		return whole.row != nil
	}
	byName := map[string]*heldRow{}
	for _, row := range rows {
		byName[row.attempt] = row
	}
	whole.attempts = make([]*heldRow, len(attempts))
	whole.Attempts = make([]*engine.Case, len(attempts))
	for i := range attempts {
		if row := byName[attempts[i].Attempt]; row != nil && r.isOf(row, &attempts[i], whole) {
			whole.attempts[i], whole.Attempts[i] = row, row.decoded
		}
	}
	if first := whole.attempts[0]; first != nil {
		whole.take(first)
	}
	return !slices.Contains(whole.attempts, nil)
}

func (c *wholeCase) take(row *heldRow) {
	c.row, c.Case = row, row.decoded
	c.Where = row.file.name + ":" + strconv.Itoa(int(row.at.line))
}

// isOf reports whether a row is the one that a result is about, which its hash has shown if it has one.
func (r *reader) isOf(row *heldRow, result *engine.Result, whole *wholeCase) bool {
	if !r.run.rows.byID || row.file.IsOfTarget() || r.run.suite.agrees(row.decoded, result) {
		return true
	}
	if r.run.rows.areNewer {
		whole.Note = "Its file was written after the run, and the reply there gets another verdict, so that text is not shown."
		return false
	}
	whole.Note = "This version of assay grades the reply differently. Its file is older than the results, so it is taken to be the reply that was graded."
	return true
}

// read reports whether the row is at hand.
func (h *heldRow) read(rows *rows, key uint64) bool {
	at, in := rows.locate(key)
	if in == nil {
		return false
	}
	var from io.ReaderAt = in.file
	if at.isSpooled {
		from = rows.spool
	}
	written, err := h.rows.read(from, extent{at.offset, int(at.size)})
	switch {
	case err != nil:
		return false
	case at.isSpooled:
		h.row = cases.UnpackRow(written)
	case in.hasher.Of(text.View(written)) == key:
		h.row = cases.RowOf(text.View(written))
	default:
		return false // the file was edited after it was scanned
	}
	if h.decoders[in] == nil {
		h.decoders[in] = in.reader.NewWholeDecoder(true)
	}
	h.file, h.at = in, at
	h.decoded, err = h.decoders[in].Decode(h.row)
	if c := h.decoded; at.flaws.Unreadable || err != nil && c.Input == "" && c.Output == "" && c.Messages == nil && c.StepsJSON == nil {
		// Its result has the error, and this shows what that is about.
		h.decoded = &engine.Case{Expectations: map[string]any{"the row, as written": h.row.Text()}}
	}
	h.attempt, _ = h.decoders[in].Attempt()
	return true
}
