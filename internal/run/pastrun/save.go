package pastrun

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonpath"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/runfolder"
)

// labelField holds a saved reply's mark: true for right.
const labelField = "should_pass"

// Saving says how a saved file of the run's cases is used.
type Saving struct {
	// Suite is its path from the working folder, if it is known.
	Suite     string `json:"suite,omitempty"`
	Label     string `json:"label"`
	Extension string `json:"extension"`
	// Joined is set where the suite has outputs, and a saved file holds the replies itself.
	Joined bool `json:"joined,omitempty"`
	// OwnChecks is set where cases have checks of their own, which no file of cases can hold.
	OwnChecks bool `json:"own_checks,omitempty"`
}

func (r *Run) saving() *Saving {
	if len(r.rows.sources) == 0 {
		return nil
	}
	source := &r.rows.sources[0]
	saving := &Saving{Label: labelField, Extension: ".jsonl", Joined: source.Joined, OwnChecks: len(r.ownChecks()) > 0}
	if listPath(source) != nil {
		saving.Extension = ".json"
	}
	if here, err := os.Getwd(); err == nil && r.suite.file.Path != "" {
		saving.Suite = filepath.FromSlash(runfolder.Relative(here, r.suite.file.Path))
	}
	return saving
}

// ownChecks returns the names of the checks that only some inline cases have.
func (r *Run) ownChecks() (names []string) {
	if r.folder.Run == nil {
		return nil
	}
	for _, key := range r.folder.Run.Expectations {
		if name, isOwn := strings.CutPrefix(key, runfolder.OwnCheck); isOwn {
			names = append(names, name)
		}
	}
	return names
}

// mayHaveAny reports whether a case could be held to any of the checks. One that has no verdicts could.
func mayHaveAny(result *engine.Result, checks []string) bool {
	if len(result.Verdicts) == 0 {
		return len(checks) > 0
	}
	return slices.ContainsFunc(result.Verdicts, func(v engine.Verdict) bool {
		return !v.Excluded && slices.Contains(checks, v.Check)
	})
}

// listPath returns the keys under which a suite with read.rows looks for its cases.
func listPath(source *runfolder.Source) (keys []string) {
	if source.Rows == "" {
		return nil
	}
	steps, _ := jsonpath.Parse(source.Rows) // a sheet's name need not be a path
	for _, step := range steps {
		key, _ := jsonpath.Key(step)
		keys = append(keys, key)
	}
	return keys
}

// A Selection is some of a run's cases: those with the Numbers, or if that is nil, those that are listed.
type Selection struct {
	Numbers []int32
	Query   caseindex.Query
	Marked  MarkFilter
}

// Saved counts what became of a selection.
type Saved struct {
	Rows int
	// LeftOut counts the cases that gave no row, for want of their text or of a mark, or for having checks of their own.
	LeftOut int
}

// Save writes a file of cases that the run's own suite reads. With labelled, it has each marked reply
// and its mark, for calibrate. Without, it has the cases as the run was given them, to be run again.
func (r *Run) Save(ctx context.Context, to io.Writer, selection Selection, labelled bool) (Saved, error) {
	if r.saving() == nil {
		return Saved{}, BadRequest("the cases' text is not at hand, so they cannot be saved")
	}
	numbers := slices.Compact(slices.Sorted(slices.Values(selection.Numbers)))
	marks, err := r.readMarks()
	if err == nil && selection.Numbers == nil {
		numbers, err = r.findMarked(ctx, selection.Query, selection.Marked)
	}
	if err != nil {
		return Saved{}, err
	}
	s := saver{out: bufio.NewWriter(to), path: listPath(&r.rows.sources[0]), marks: marks, labelled: labelled, seen: suiterows.NewIDs()}
	s.begin()
	cases := r.newReader()
	ownChecks := r.ownChecks()
	for _, number := range numbers {
		whole, err := cases.read(int(number))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Saved{}, err
		}
		// A file cannot hold a case's own checks, and without them it could pass where it failed.
		if mayHaveAny(whole.Result, ownChecks) || !s.add(&whole) {
			s.LeftOut++
		}
	}
	return s.Saved, s.end()
}

// A saver writes JSON Lines, or where there is a path, one document with the list there.
type saver struct {
	Saved
	out      *bufio.Writer // its first error is Flush's
	path     []string
	marks    map[string]markLine
	labelled bool
	seen     *suiterows.IDs
}

func (s *saver) begin() {
	for _, key := range s.path {
		_, _ = s.out.WriteString("{" + jsonscan.Encode(key) + ":")
	}
	if s.path != nil {
		_, _ = s.out.WriteString("[\n")
	}
}

func (s *saver) end() error {
	if s.path != nil {
		_, _ = s.out.WriteString("]" + strings.Repeat("}", len(s.path)) + "\n")
	}
	return s.out.Flush()
}

func (s *saver) write(row *savedRow) {
	if s.path != nil && s.Rows > 0 {
		_ = s.out.WriteByte(',')
	}
	_, _ = s.out.Write(append(cases.AppendObject(s.out.AvailableBuffer(), row.members), '\n'))
	s.Rows++
}

// add reports whether the file has the case.
func (s *saver) add(whole *wholeCase) (isSaved bool) {
	replies := whole.replies()
	if !s.labelled && slices.ContainsFunc(replies, func(r reply) bool { return r.row == nil }) {
		return false
	}
	for i, reply := range replies {
		mark := s.marks[reply.digest].Mark
		if s.labelled && mark == Unmarked {
			continue
		}
		row := newSavedRow(reply.row)
		if row == nil {
			continue
		}
		isSaved = true
		source := reply.row.file.Source
		if source.IsOfTarget() && !s.labelled {
			// Each attempt and each variant was given this same row.
			row.setID(whole.Result.ID)
			if _, isRepeat := s.seen.Add(whole.Result.ID, 0); !isRepeat {
				s.write(row)
			}
			return true
		}
		if source.NoReply && reply.digest != "" {
			row.setReply(&reply)
		}
		attempt := reply.result.Attempt
		if attempt == "" && len(replies) > 1 {
			attempt = strconv.Itoa(i + 1)
		}
		row.setID(row.distinctID(whole.Result.ID, whole.Result.Variant, attempt))
		if s.labelled {
			row.set(labelField, strconv.FormatBool(mark == Right))
		}
		s.write(row)
	}
	return isSaved
}
