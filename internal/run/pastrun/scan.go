package pastrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/format"
	"github.com/assay/assay/internal/data/rowhash"
	"github.com/assay/assay/internal/results/runfolder"
)

// A rowFile is a file that is read as one of the run's sources.
type rowFile struct {
	*runfolder.Source
	name   string
	file   *file // nil for a suite's own cases
	reader *cases.Reader
	hasher rowhash.Hasher
}

func (f *rowFile) close() {
	if f.reader != nil {
		f.reader.Close()
	}
	f.file.close()
}

// scan notes where a file has any of the rows that are missing.
func (r *rows) scan(ctx context.Context, source *runfolder.Source, path string) {
	f := &rowFile{Source: source, name: source.Name}
	isRecorded := path == source.Path
	if !isRecorded {
		f.name = filepath.Base(path)
	}
	err := r.open(f, path)
	if err == nil {
		r.finding.advance(func() { r.files = append(r.files, f) })
		err = r.scanRows(ctx, f)
	} else {
		f.close()
	}
	switch {
	case err == nil || !isRecorded:
	case errors.Is(err, fs.ErrNotExist):
		r.problems = append(r.problems, fmt.Sprintf("There is no file at %s.", path))
	case r.byID:
		r.problems = append(r.problems, err.Error()+".")
	default:
		// The reason may quote a file that has nothing to do with the run.
		r.problems = append(r.problems, fmt.Sprintf("%s cannot be read as it was in the run.", path))
	}
}

func (r *rows) open(f *rowFile, path string) (err error) {
	var content io.Reader = strings.NewReader(r.inline)
	if path != "" {
		r.folder.watched.add(path)
		if f.file, err = openFile(path); err != nil {
			return err
		}
		content = f.file.reader()
	}
	needs := f.Needs()
	needs.Identity = r.byID
	mapping, problems := cases.NewMapping(f.Fields, needs)
	if err := problems.Err(); err != nil {
		return err
	}
	if f.reader, err = cases.Open(f.name, content, mapping, format.All()); err != nil {
		return err
	}
	f.hasher = rowhash.New(f.reader, f.Fields)
	return nil
}

func (r *rows) scanRows(ctx context.Context, f *rowFile) error {
	keyOf := func(row cases.Row) uint64 { return f.hasher.Of(row.Text()) }
	var lines follower
	if r.byID {
		keyOf = r.idKeysIn(f)
	} else if f.reader.Header() == nil {
		lines.follow(f.file)
	}
	var packed []byte
	for r.missing > 0 && ctx.Err() == nil {
		row, err := f.reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		slot, isWanted := slices.BinarySearch(r.wanted, keyOf(row))
		if !isWanted || r.places[slot].file > 0 {
			continue
		}
		in, isLine := lines.find(&row)
		if !isLine {
			packed = row.AppendPacked(packed[:0])
			if in, err = r.copy(packed); err != nil {
				return err
			}
		}
		r.missing--
		at := place{offset: in.offset, size: uint32(in.size), line: uint32(row.Line), file: int32(len(r.files)), isSpooled: !isLine, flaws: row.Flaws()}
		r.finding.advance(func() { r.places[slot] = at })
	}
	return nil
}

func (r *rows) copy(packed []byte) (extent, error) {
	at := extent{r.spoolSize, len(packed)}
	r.spoolSize += int64(at.size)
	_, err := r.spool.WriteAt(packed, at.offset)
	return at, err
}

// A follower reads a file's lines in step with its rows. For as long as each row is one of
// them, it can be read again from there, and a large file need not be copied.
type follower struct {
	lines *runfolder.Scanner // nil once a row was no line
	line  int
}

func (f *follower) follow(content *file) {
	const longestLine = 16 << 20 // so that a list on one line is not read whole
	f.lines = runfolder.NewScanner(content.reader())
	f.lines.Buffer(make([]byte, 256<<10), longestLine)
}

func (f *follower) find(row *cases.Row) (at extent, found bool) {
	for f.lines != nil && f.line < row.Line && f.lines.Scan() {
		f.line++
	}
	if f.lines == nil || strings.TrimSpace(text.View(f.lines.Bytes())) != strings.TrimSpace(row.Text()) {
		f.lines = nil
		return extent{}, false
	}
	return extent{f.lines.Offset, len(f.lines.Bytes())}, true
}

// An identity is what finds a row, where a run has no hash of it.
type identity struct {
	id, variant, attempt string
	inputHash            string
	isReply              bool
}

func (i identity) key() uint64 {
	return xxhash.Sum64(fmt.Appendf(nil, "%q", []string{i.id, i.variant, i.attempt, i.inputHash, strconv.FormatBool(i.isReply)}))
}

// appendIDKeys appends the keys of a result's rows.
func (r *rows) appendIDKeys(keys []uint64, line *runfolder.Line) []uint64 {
	inputHash, _ := runfolder.SplitHashes(line.Hashes)
	isStored := !r.sources[0].IsOfTarget()
	if line.Error != "" && (isStored || inputHash == "") {
		return keys // its id may be another row's
	}
	row := identity{id: line.ID, attempt: line.Attempt}
	if isStored {
		row.variant = line.Variant
	}
	if len(line.Attempts) > 0 && line.Attempts[0].Attempt != "" {
		for i := range line.Attempts {
			row.attempt = line.Attempts[i].Attempt
			keys = append(keys, row.key())
		}
		return keys
	}
	if row.attempt == "" {
		row.inputHash = inputHash
	}
	keys = append(keys, row.key())
	if r.sources[0].Joined {
		keys = append(keys, identity{id: line.ID, isReply: true}.key())
	}
	return keys
}

// idKeysIn returns what gives the key of each of a file's rows.
func (r *rows) idKeysIn(f *rowFile) func(cases.Row) uint64 {
	decoder := f.reader.NewDecoder()
	var input []byte
	return func(written cases.Row) uint64 {
		c, _ := decoder.Decode(written) // no result of a broken row has a key
		row := identity{id: c.ID, variant: decoder.Variant(), isReply: f.HoldsOnlyReplies()}
		row.attempt, _ = decoder.Attempt()
		input = decoder.AppendInput(input[:0])
		if r.folder.inputs != nil && row.attempt == "" && !row.isReply && len(input) > 0 {
			row.inputHash = strconv.FormatUint(xxhash.Sum64(input), 16)
		}
		return row.key()
	}
}
