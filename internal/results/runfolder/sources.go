package runfolder

import (
	"path/filepath"
	"reflect"
	"slices"

	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
)

// Sources is the content of [SourcesFile]: what it takes to show a run's results beside their cases.
// In the file each path is relative to the folder, and in memory it is absolute.
type Sources struct {
	// Suite is the path of the suite, if it was a file.
	Suite string   `json:"suite,omitempty"`
	Files []Source `json:"files"`
	// Expected says what each check wanted. It has no forbidden value, since a folder may be shared.
	Expected map[string]suiterows.Expected `json:"expected,omitempty"`
}

// A Source is a file that a run read rows from, and how it read them.
type Source struct {
	// Name is what results call it. Path is empty for a pipe and a dataset.
	Name      string            `json:"name"`
	Path      string            `json:"path,omitempty"`
	IsDataset bool              `json:"dataset,omitempty"`
	Fields    map[string]string `json:"fields,omitempty"`
	Reading
}

// A Reading is the part of [cases.Needs] that decides what case a row is.
type Reading struct {
	Expectations    []string `json:"expectations,omitempty"`
	Anywhere        []string `json:"anywhere,omitempty"`
	Rows            string   `json:"rows,omitempty"`
	Group           string   `json:"group,omitempty"`
	NoReply         bool     `json:"no_reply,omitempty"`
	Joined          bool     `json:"joined,omitempty"`
	PlaysUser       bool     `json:"plays_user,omitempty"`
	OutputAsWritten bool     `json:"output_as_written,omitempty"`
	AssumeNoCalls   bool     `json:"assume_no_calls,omitempty"`
	AnyLastWord     bool     `json:"any_last_word,omitempty"`
	GradeCutOff     bool     `json:"grade_cut_off,omitempty"`
}

// ReadingOf returns what is recorded of a reader's needs.
func ReadingOf(n cases.Needs) Reading {
	return Reading{
		Expectations: n.Expectations, Anywhere: n.Anywhere, Rows: n.Rows, Group: n.Group, NoReply: n.NoReply, Joined: n.Joined, PlaysUser: n.PlaysUser,
		OutputAsWritten: n.OutputAsWritten, AssumeNoCalls: n.AssumeNoCalls, AnyLastWord: n.AnyLastWord, GradeCutOff: n.GradeCutOff,
	}
}

// Needs returns those of a reader that gives the same cases again.
func (r *Reading) Needs() cases.Needs {
	return cases.Needs{
		Expectations: r.Expectations, Anywhere: r.Anywhere, Rows: r.Rows, Group: r.Group, NoReply: r.NoReply, Joined: r.Joined, PlaysUser: r.PlaysUser,
		OutputAsWritten: r.OutputAsWritten, AssumeNoCalls: r.AssumeNoCalls, AnyLastWord: r.AnyLastWord, GradeCutOff: r.GradeCutOff,
		IgnoreReply: r.NoReply,
	}
}

// HoldsOnlyReplies reports whether the file is a suite's outputs.
func (r *Reading) HoldsOnlyReplies() bool { return r.Joined && !r.NoReply }

// IsOfTarget reports whether a target gave the replies to the file's cases.
func (r *Reading) IsOfTarget() bool { return r.NoReply && !r.Joined }

// ReadSources returns nil where there is no such file, as beside the results of an older assay.
func ReadSources(path string) (*Sources, error) {
	var sources *Sources
	if err := readJSON(path, &sources); err != nil || sources == nil {
		return nil, err
	}
	dir := realPath(filepath.Dir(path))
	return sources.withPaths(func(path string) string {
		path = filepath.FromSlash(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}), nil
}

// Add takes the files of another part of the run.
func (s *Sources) Add(part *Sources) {
	for _, file := range part.Files {
		if !slices.ContainsFunc(s.Files, func(known Source) bool { return reflect.DeepEqual(known, file) }) {
			s.Files = append(s.Files, file)
		}
	}
}

// In returns the sources as a folder's file has them, so that a project may move as a whole.
func (s *Sources) In(dir string) *Sources {
	return s.withPaths(func(path string) string { return Relative(dir, path) })
}

func (s *Sources) withPaths(change func(string) string) *Sources {
	changed := *s
	changed.Files = slices.Clone(s.Files)
	if s.Suite != "" {
		changed.Suite = change(s.Suite)
	}
	for i, file := range s.Files {
		if file.Path != "" {
			changed.Files[i].Path = change(file.Path)
		}
	}
	return &changed
}

// Relative names a file from a folder, if it can.
func Relative(dir, path string) string {
	relative, err := filepath.Rel(realPath(dir), realPath(path))
	if err != nil {
		return realPath(path) // it is on another volume
	}
	return filepath.ToSlash(relative)
}

// realPath follows links as far as the path exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path) // without a working folder, no path can be opened either
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
