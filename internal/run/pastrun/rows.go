package pastrun

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/rowhash"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/system/scratch"
)

// rows finds the rows that a run's cases were read from. Each is known by a key: its hash, or where
// the run recorded none, one that is made from its id.
type rows struct {
	folder  *folder
	sources []runfolder.Source
	byID    bool
	// areNewer is set with byID, where any of the files was written after the results.
	areNewer bool
	// named are the files from the command line, which are tried for every source.
	named  []string
	inline string

	listed chan struct{} // closed once the next three are set
	// Case n has the keys from ends[n-1] up to ends[n].
	keys   []uint64
	ends   []uint32
	wanted []uint64 // the keys, sorted and each once

	// finding guards places and files.
	finding progress
	places  []place // beside wanted
	files   []*rowFile
	missing int
	// problems say why files could not be read.
	problems []string

	// spool holds a copy of each row that is not simply a line of its file.
	spool     *os.File
	spoolSize int64
	dispose   func()
}

// A place says where a row is. Its zero value is for one that has not been found.
type place struct {
	offset     int64
	size, line uint32
	file       int32 // from 1
	isSpooled  bool
	flaws      cases.Flaws
}

func newRows(f *folder, s *suite, options Options) (*rows, error) {
	r := &rows{folder: f, named: slices.Clone(options.Data), listed: make(chan struct{})}
	for _, path := range options.Data {
		named, err := openFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read --data: %w", err)
		}
		named.close()
	}
	if options.Suite != "" {
		r.named = append(r.named, s.file.Data(""), s.file.Outputs())
	}
	switch {
	case f.sources != nil && f.rowHashes != nil:
		r.sources = f.sources.Files
	case options.Suite != "":
		r.takeSuiteSources(s, options)
	}
	var err error
	r.spool, r.dispose, err = scratch.New()
	return r, err
}

// takeSuiteSources is for a run that did not record its own. Nothing but an id then tells
// whose a row is, so each file is tried only as what the suite says that it holds.
func (r *rows) takeSuiteSources(s *suite, options Options) {
	r.byID, r.named = true, nil
	suite := s.file.Program.Suite()
	sources := s.file.Sources(len(suites.Targets(suite)) > 0).Files
	paths := options.Data
	if len(paths) == 0 {
		paths = []string{s.file.Data("")}
		r.inline = suite.Cases
	}
	for _, path := range paths {
		cases := sources[0]
		cases.Name, cases.Path = filepath.Base(cmp.Or(path, s.file.Path)), path
		r.sources = append(r.sources, cases)
	}
	r.sources = append(r.sources, sources[1:]...)
	r.areNewer = slices.ContainsFunc(r.sources, func(source runfolder.Source) bool {
		info, err := os.Stat(cmp.Or(source.Path, s.file.Path))
		return err != nil || !info.ModTime().Before(r.folder.results.written)
	})
}

func (r *rows) close() {
	r.finding.awaitEnd()
	for _, f := range r.files {
		f.close()
	}
	r.dispose()
}

func (r *rows) find(ctx context.Context) {
	defer r.finding.end()
	r.list(ctx)
	for i := range r.sources {
		source := &r.sources[i]
		var tried []string
		for _, path := range append(slices.Clone(r.named), source.Path) {
			isInline := path == "" && r.inline != ""
			if r.missing > 0 && (path != "" || isInline) && !slices.Contains(tried, path) {
				tried = append(tried, path)
				r.scan(ctx, source, path)
			}
		}
	}
}

// list finds out which rows are wanted.
func (r *rows) list(ctx context.Context) {
	defer close(r.listed)
	if r.byID {
		// The run itself reports what is wrong with its results.
		_ = r.folder.each(true, func(line *runfolder.Line) error {
			r.keys = r.appendIDKeys(r.keys, line)
			r.ends = append(r.ends, uint32(len(r.keys)))
			return ctx.Err()
		})
	} else if r.sources != nil {
		for lines := runfolder.NewScanner(r.folder.rowHashes.reader()); lines.Scan(); {
			if lines.Offset+int64(len(lines.Bytes())) == r.folder.rowHashes.size {
				break // the run was killed in the middle of this line
			}
			r.keys = rowhash.AppendParsed(r.keys, text.View(lines.Bytes()))
			r.ends = append(r.ends, uint32(len(r.keys)))
		}
	}
	r.wanted = slices.Clone(r.keys)
	slices.Sort(r.wanted)
	r.wanted = slices.Compact(r.wanted)
	r.places = make([]place, len(r.wanted))
	r.missing = len(r.wanted)
}

func (r *rows) keysOf(number int) []uint64 {
	<-r.listed
	switch {
	case number >= len(r.ends):
		return nil
	case number == 0:
		return r.keys[:r.ends[0]]
	}
	return r.keys[r.ends[number-1]:r.ends[number]]
}

// locate returns no file for a row that is in none.
func (r *rows) locate(key uint64) (at place, in *rowFile) {
	slot, _ := slices.BinarySearch(r.wanted, key)
	r.finding.await(func() bool {
		at = r.places[slot]
		if at.file > 0 {
			in = r.files[at.file-1]
		}
		return in != nil
	})
	return at, in
}

func (r *rows) names() string {
	var names []string
	for _, source := range r.sources {
		if !slices.Contains(names, source.Name) {
			names = append(names, source.Name)
		}
	}
	return strings.Join(names, " or ")
}

// notices say what is amiss with the run's rows as a whole.
func (r *rows) notices() (notices []string) {
	r.finding.awaitEnd()
	if r.sources == nil {
		return []string{"These results do not say where their cases are. To see each case's text, add --suite SUITE, and --data FILE if the run had that."}
	}
	if r.byID && !r.sources[0].IsOfTarget() {
		notices = append(notices, "This run has no hashes of its replies, so they are found by id and graded again. A case says so if its verdict "+
			"differs; an edit that changes no verdict, or only a judge's, cannot be noticed. Run the suite again to be sure.")
	}
	if r.missing == 0 {
		return notices
	}
	lacking := 0
	for number := range r.ends {
		if slices.ContainsFunc(r.keysOf(number), r.lacks) {
			lacking++
		}
	}
	causes := slices.Clone(r.problems)
	for _, source := range r.sources {
		if source.IsDataset {
			causes = append(causes, fmt.Sprintf("They are in the dataset %s: save it with assay dataset pull.", source.Name))
		} else if source.Path == "" && r.inline == "" {
			causes = append(causes, "The run did not read them from a file.")
		}
	}
	if causes == nil {
		causes = []string{r.names() + " has changed since this run."}
	}
	return append(notices, fmt.Sprintf("The text of %d of %d cases is not shown, and not searched. %s If you have the file as it was, name it with --data.",
		lacking, len(r.ends), strings.Join(slices.Compact(causes), " ")))
}

func (r *rows) lacks(key uint64) bool {
	_, in := r.locate(key)
	return in == nil
}
