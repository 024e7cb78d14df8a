package pastrun

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
)

// A Mark is what a person made of one reply.
type Mark string

// The marks.
const (
	Unmarked Mark = ""
	Right    Mark = "right"
	Wrong    Mark = "wrong"
)

func (m Mark) isKnown() bool { return m == Unmarked || m == Right || m == Wrong }

// A MarkFilter admits cases by their marks. Right and Wrong admit those with any reply so marked.
type MarkFilter string

// The filters that are no mark.
const (
	AnyMark  MarkFilter = ""
	SomeMark MarkFilter = "marked"
	NoMark   MarkFilter = "unmarked"
)

// A BadRequest is an error that is the caller's.
type BadRequest string

func (e BadRequest) Error() string { return string(e) }

// A markLine is a line of the file of marks. A later one for the same reply replaces it.
type markLine struct {
	ID    string `json:"id"`
	Reply string `json:"reply"`
	Mark  Mark   `json:"mark"`
}

// A reply is one attempt at a case.
type reply struct {
	result *engine.Result
	// row is nil, and digest empty, unless all its text is at hand.
	row      *heldRow
	answered engine.Case
	digest   string
}

// replies returns one for each of the case's attempts.
func (c *wholeCase) replies() []reply {
	results := c.Result.Attempts
	if len(results) == 0 {
		results = []engine.Result{*c.Result}
	}
	all := make([]reply, len(results))
	for i := range results {
		row := c.row
		if c.attempts != nil {
			row = c.attempts[i]
		}
		all[i] = reply{result: &results[i], row: row}
		if row == nil {
			continue
		}
		var hasReply bool
		all[i].answered, hasReply = shown.Answered(row.decoded, &results[i])
		if hasReply {
			all[i].digest = digestOf(&all[i].answered)
		}
	}
	return all
}

// digestOf stands for one reply to one input. So a mark follows its reply into the next run, and no other.
func digestOf(c *engine.Case) string {
	parts := []any{c.ID, c.Input, c.Inputs, c.Output, c.Refusal, c.Reasoning, c.ToolCalls, c.Other, c.Contexts, c.FinishReason, string(c.StepsJSON)}
	for _, m := range c.Messages {
		parts = append(parts, m.Role, m.Content, m.Parts)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(jsonscan.Encode(parts))))
}

// SetMark marks one of a case's attempts, from 0. The mark is on disk when it returns.
func (r *Run) SetMark(number, attempt int, mark Mark) error {
	if !mark.isKnown() {
		return BadRequest("a mark is right, wrong or empty")
	}
	return r.withReader(func(cases *reader) error {
		whole, err := cases.read(number)
		if err != nil {
			return err
		}
		replies := whole.replies()
		if attempt < 0 || attempt >= len(replies) || replies[attempt].digest == "" {
			return BadRequest("the case has no such reply at hand, so there is nothing to mark")
		}
		if err := r.appendMark(markLine{whole.Result.ID, replies[attempt].digest, mark}); err != nil {
			return fmt.Errorf("the mark was not kept: %w", err)
		}
		return nil
	})
}

func (r *Run) appendMark(line markLine) error {
	r.marking.Lock()
	defer r.marking.Unlock()
	file, err := r.openMarks(os.O_RDWR | os.O_APPEND | os.O_CREATE)
	if err != nil {
		return err
	}
	written := jsonscan.Encode(line) + "\n"
	// A line that a crash cut off must not swallow this one.
	last := []byte("\n")
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1) // a file that cannot be read fails the write too
	}
	if last[0] != '\n' {
		written = "\n" + written
	}
	_, err = file.WriteString(written)
	return errors.Join(err, file.Sync(), file.Close())
}

// openMarks follows no link, by which a folder could have a mark written to any file.
func (r *Run) openMarks(flag int) (*os.File, error) {
	root, err := os.OpenRoot(r.folder.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(runfolder.MarksFile); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s in %s is not a plain file; remove it", runfolder.MarksFile, r.folder.dir)
	}
	return root.OpenFile(runfolder.MarksFile, flag, 0o600)
}

// readMarks returns them by their replies' digests. It reads the file each time, since another viewer may have added to it.
func (r *Run) readMarks() (map[string]markLine, error) {
	marks := map[string]markLine{}
	file, err := r.openMarks(os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return marks, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := runfolder.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line, err := parseMark(lines.Text())
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF): // it is blank, or was cut off and so never confirmed
		case err != nil:
			return nil, fmt.Errorf(`%s:%d: a line must be one JSON object, with a "reply" and a "mark" that is right, wrong or empty; mend or remove it`,
				filepath.Join(r.folder.dir, runfolder.MarksFile), number)
		case line.Mark == Unmarked:
			delete(marks, line.Reply)
		default:
			marks[line.Reply] = line
		}
	}
	return marks, lines.Err()
}

func parseMark(written string) (markLine, error) {
	// An editor may add a byte-order mark, and a power cut may leave zeros.
	decoder := json.NewDecoder(strings.NewReader(strings.Trim(written, "\ufeff\x00")))
	line := markLine{Mark: "missing"}
	if err := decoder.Decode(&line); err != nil {
		return line, err
	}
	line.Mark = Mark(strings.ToLower(strings.TrimSpace(string(line.Mark))))
	if decoder.More() || line.Reply == "" || !line.Mark.isKnown() {
		return line, errors.New("it is no mark")
	}
	return line, nil
}

// Marks has those of each attempt, for the cases that have any, by their numbers.
func (r *Run) Marks() (map[int32][]Mark, error) {
	byCase := map[int32][]Mark{}
	kept, err := r.readMarks()
	if len(kept) == 0 {
		return byCase, err
	}
	isMarked := map[uint32]bool{}
	for _, line := range kept {
		isMarked[r.hashID(line.ID)] = true
	}
	r.loading.awaitEnd()
	cases := r.newReader()
	for number, id := range r.ids {
		if !isMarked[id] {
			continue
		}
		whole, err := cases.read(number)
		if err != nil {
			return nil, err
		}
		var marks []Mark
		for _, reply := range whole.replies() {
			marks = append(marks, kept[reply.digest].Mark)
		}
		if slices.Contains(marks, Right) || slices.Contains(marks, Wrong) {
			byCase[int32(number)] = marks
		}
	}
	return byCase, err
}

func (r *Run) findMarked(ctx context.Context, q caseindex.Query, filter MarkFilter) ([]int32, error) {
	if !slices.Contains([]MarkFilter{AnyMark, SomeMark, NoMark, MarkFilter(Right), MarkFilter(Wrong)}, filter) {
		return nil, BadRequest("mark must be right, wrong, marked or unmarked")
	}
	numbers, err := r.Find(ctx, q)
	if err != nil || filter == AnyMark {
		return numbers, err
	}
	marks, err := r.Marks()
	return slices.DeleteFunc(slices.Clone(numbers), func(number int32) bool { return !filter.admits(marks[number]) }), err
}

func (f MarkFilter) admits(marks []Mark) bool {
	switch f {
	case SomeMark:
		return marks != nil
	case NoMark:
		return marks == nil
	}
	return slices.Contains(marks, Mark(f))
}
