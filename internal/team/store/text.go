package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"hash"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/system/scratch"
)

const chunkBytes = 256 << 10

// Each stored line starts with one of these.
const (
	plainMark   = ' '
	flaggedMark = '!'
)

// Neither fails with these options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// A Text gathers lines in a temporary file, so that storing them is one short transaction.
// A flagged line is an archived row, or a record that did not pass.
type Text struct {
	Lines, Flagged int

	file            *os.File
	dispose         func()
	hash            hash.Hash
	chunks          []chunk
	open            chunk
	pending, packed []byte
	err             error
}

type chunk struct{ first, lines, flagged, size int }

// NewText returns an empty text, which the caller must close.
func NewText() *Text { return &Text{hash: sha256.New(), dispose: func() {}} }

// Close removes the temporary file.
func (t *Text) Close() { t.dispose() }

// Add takes a line without its break. Storing the text reports any error.
func (t *Text) Add(line []byte, flagged bool) {
	t.Lines++
	t.open.lines++
	mark := byte(plainMark)
	if flagged {
		mark = flaggedMark
		t.Flagged++
		t.open.flagged++
	}
	t.pending = append(t.pending, mark)
	t.pending = append(t.pending, line...)
	t.pending = append(t.pending, '\n')
	if len(t.pending) >= chunkBytes {
		t.flush()
	}
}

func (t *Text) flush() {
	if t.file == nil && t.err == nil {
		var dispose func()
		t.file, dispose, t.err = scratch.New()
		if t.err == nil {
			t.dispose = dispose
		}
	}
	if t.err == nil {
		t.pack()
		_, t.err = t.file.Write(t.packed)
	}
	t.chunks = append(t.chunks, t.open)
	t.open = chunk{first: t.Lines}
	t.pending = t.pending[:0]
}

func (t *Text) pack() {
	t.hash.Write(t.pending)
	t.packed = compressor().EncodeAll(t.pending, t.packed[:0])
	t.open.size = len(t.packed)
}

// insert may be called once. A stored text never changes, so one with the same content is used again.
func (t *Text) insert(tx *sql.Tx) (id int64, err error) {
	t.pack()
	if t.err != nil {
		return 0, t.err
	}
	hash := fmt.Sprintf("%x", t.hash.Sum(nil))
	err = tx.QueryRow("SELECT id FROM texts WHERE hash = ? ORDER BY id LIMIT 1", hash).Scan(&id)
	if !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	err = tx.QueryRow("INSERT INTO texts (lines, flagged, hash) VALUES (?, ?, ?) RETURNING id", t.Lines, t.Flagged, hash).Scan(&id)
	if err != nil {
		return 0, err
	}
	insert := func(c chunk, content []byte) error {
		_, err := tx.Exec("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)", id, c.first, c.lines, c.flagged, content)
		return err
	}
	var content []byte
	var offset int64
	for _, c := range t.chunks {
		content = slices.Grow(content[:0], c.size)[:c.size]
		if _, err := t.file.ReadAt(content, offset); err != nil {
			return 0, err
		}
		if err := insert(c, content); err != nil {
			return 0, err
		}
		offset += int64(c.size)
	}
	if t.open.lines > 0 {
		err = insert(t.open, t.packed)
	}
	return id, err
}

// A TextID names a stored text.
type TextID int64

// A Line is one of a stored text. Its Text stays valid after the visit.
type Line struct {
	Number  int // from 0
	Text    string
	Flagged bool
}

// Lines visits a text's lines from a number on, until visit returns false.
//
// No query is open during a visit. One that waited for a slow client would keep
// SQLite from emptying its write-ahead log, which would grow with every change.
func (s *Store) Lines(ctx context.Context, id TextID, from int, onlyFlagged bool, visit func(Line) bool) error {
	var total int
	if err := s.db.QueryRowContext(ctx, "SELECT lines FROM texts WHERE id = ?", id).Scan(&total); err != nil {
		return err
	}
	for from < total {
		first, content, err := s.chunkAt(ctx, id, from, onlyFlagged)
		if errors.Is(err, sql.ErrNoRows) && onlyFlagged {
			return nil
		} else if err != nil {
			return err
		}
		number := first
		for stored := range bytes.Lines(content) {
			line := Line{Number: number, Text: textOf(stored), Flagged: stored[0] == flaggedMark}
			wanted := number >= from && (line.Flagged || !onlyFlagged)
			if wanted && !visit(line) {
				return nil
			}
			number++
		}
		if number <= from || first > from && !onlyFlagged {
			return missingLine(id, from)
		}
		from = number
	}
	return nil
}

// Pick visits the lines that have these numbers, which are in rising order and may repeat.
// It reads each chunk once, and gives visit the number's place in the list.
func (s *Store) Pick(ctx context.Context, id TextID, numbers []int, visit func(place int, line string) error) error {
	var first int
	var lines [][]byte
	for place, number := range numbers {
		if number >= first+len(lines) {
			var content []byte
			var err error
			first, content, err = s.chunkAt(ctx, id, number, false)
			if err != nil {
				return err
			}
			lines = slices.AppendSeq(lines[:0], bytes.Lines(content))
		}
		if number < first || number >= first+len(lines) {
			return missingLine(id, number)
		}
		if err := visit(place, textOf(lines[number-first])); err != nil {
			return err
		}
	}
	return nil
}

// textOf leaves out a stored line's mark and its break.
func textOf(stored []byte) string { return text.View(stored[1 : len(stored)-1]) }

func missingLine(id TextID, number int) error {
	return fmt.Errorf("line %d of text %d is missing; restore the store from a backup", number, id)
}

// chunkAt returns the chunk that holds a line. With onlyFlagged, it is the first from there on with a flagged line.
func (s *Store) chunkAt(ctx context.Context, id TextID, line int, onlyFlagged bool) (first int, content []byte, err error) {
	var packed []byte
	err = s.db.QueryRowContext(ctx, `SELECT first, content FROM chunks
		WHERE text = ?1 AND first >= (SELECT max(first) FROM chunks WHERE text = ?1 AND first <= ?2) AND (flagged > 0 OR NOT ?3)
		ORDER BY first LIMIT 1`, id, line, onlyFlagged).Scan(&first, &packed)
	if err != nil {
		return 0, nil, err
	}
	content, err = decompressor().DecodeAll(packed, nil)
	return first, content, err
}
