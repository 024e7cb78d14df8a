package runner

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/packed"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
)

// heldAttempts keeps attempts in a store, each with a link to its case's previous one.
// So memory grows only with the number of cases.
type heldAttempts struct {
	store  Store
	writer *bufio.Writer
	size   int
	// numbers has each id's index in latest.
	numbers *suiterows.IDs
	latest  []extent
	// rows decodes the rows that have been kept. A run has one file of cases.
	rows fileRows
}

// An extent is a stretch of the store. The zero value is none.
type extent struct{ offset, size int }

func (h *heldAttempts) open(rules *Attempts) error {
	h.store = &memoryStore{}
	if rules.NewStore != nil {
		var err error
		h.store, err = rules.NewStore()
		if err != nil {
			return err
		}
	}
	h.writer = bufio.NewWriterSize(h.store, 64<<10)
	h.numbers = suiterows.NewIDs()
	return nil
}

func (h *heldAttempts) add(rules *Attempts, record *Record) error {
	if h.writer == nil {
		if err := h.open(rules); err != nil {
			return err
		}
	}
	number, known := h.numbers.Add(caseKey(record.ID, record.Variant), len(h.latest))
	if !known {
		number = len(h.latest)
		h.latest = append(h.latest, extent{})
	}
	var row extent
	if from, inFile := record.origin.(*fileRows); inFile && rules.KeepCases {
		h.rows.file = from.file
		row = h.write(from.row(record.number).AppendPacked(h.writer.AvailableBuffer()))
	}
	var cause, calls string
	if record.Cause != nil {
		cause = record.Cause.Error()
	}
	if record.Calls != nil {
		calls = jsonscan.Encode(record.Calls)
	}
	previous := h.latest[number]
	entry := packed.AppendNumbers(h.writer.AvailableBuffer(), previous.offset, previous.size, row.offset, row.size, record.Line)
	entry = packed.AppendTexts(entry, record.File, text.View(record.Hashes), text.View(record.JSON), cause, calls)
	h.latest[number] = h.write(entry)
	return nil
}

// unpack reads what add wrote.
func (h *heldAttempts) unpack(entry packed.Reader) (record *Record, previous extent, err error) {
	previous = extent{entry.Number(), entry.Number()}
	row := extent{entry.Number(), entry.Number()}
	record = &Record{}
	if row.size > 0 {
		record.origin = heldRow{h, row}
	}
	record.Line = entry.Number()
	record.File = entry.Text()
	record.Hashes = []byte(entry.Text())
	err = record.Parse(entry.Text())
	if cause := entry.Text(); cause != "" {
		record.Cause = errors.New(cause)
	}
	if calls := entry.Text(); calls != "" {
		err = errors.Join(err, json.Unmarshal([]byte(calls), &record.Calls))
	}
	return record, previous, err
}

func (h *heldAttempts) write(content []byte) extent {
	at := extent{h.size, len(content)}
	_, _ = h.writer.Write(content) // Flush reports any error
	h.size += at.size
	return at
}

func (h *heldAttempts) read(at extent) ([]byte, error) {
	content := make([]byte, at.size)
	_, err := h.store.ReadAt(content, int64(at.offset))
	return content, err
}

// each visits one record for each case.
func (h *heldAttempts) each(rules *Attempts, visit func(*Record) error) error {
	if h.writer == nil {
		return nil
	}
	if err := h.writer.Flush(); err != nil {
		return fmt.Errorf("cannot hold the attempts: %w", err)
	}
	for _, latest := range h.latest {
		attempts, err := h.load(latest)
		if err != nil {
			return fmt.Errorf("cannot read the attempts back: %w", err)
		}
		if err := visit(rules.combine(attempts)); err != nil {
			return err
		}
	}
	return nil
}

// load returns a case's attempts, in the order of their rows. It stops once it is past the limit.
func (h *heldAttempts) load(at extent) (attempts []*Record, _ error) {
	for at.size > 0 && len(attempts) <= MaxAttempts {
		entry, err := h.read(at)
		if err != nil {
			return nil, err
		}
		var record *Record
		record, at, err = h.unpack(entry)
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, record)
	}
	slices.Reverse(attempts)
	return attempts, nil
}

// A heldRow is the origin of an attempt that has been read back.
type heldRow struct {
	held *heldAttempts
	at   extent
}

func (h heldRow) caseOf(_ int, why purpose) *engine.Case {
	content, err := h.held.read(h.at)
	if err != nil {
		return nil
	}
	return h.held.rows.decode(cases.UnpackRow(content), why)
}

type memoryStore struct{ content []byte }

func (m *memoryStore) Write(p []byte) (int, error) {
	m.content = append(m.content, p...)
	return len(p), nil
}

func (m *memoryStore) ReadAt(p []byte, offset int64) (int, error) {
	return copy(p, m.content[offset:]), nil
}
