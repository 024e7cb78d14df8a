package pastrun

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/results/runfolder"
)

// A folder holds a run's files open, so that a later run in its place changes nothing that is being read.
type folder struct {
	*runfolder.Part
	dir string
	// Only results is never nil.
	results, inputs, rowHashes *file
	sources                    *runfolder.Sources
	// isCutShort is set for the files of a run that was killed, or is under way.
	isCutShort bool
	watched    watched
}

func openFolder(path string) (*folder, error) {
	if err := refuseLinks(path); err != nil {
		return nil, err
	}
	part, err := runfolder.Find(path)
	if err != nil {
		return nil, err
	}
	f := &folder{Part: part, dir: filepath.Dir(part.Path)}
	if _, err := os.Stat(part.Path + runfolder.Unfinished); err == nil && part.IsUnfinished {
		f.Path += runfolder.Unfinished
	}
	f.isCutShort = strings.HasSuffix(f.Path, runfolder.Unfinished)
	if f.isCutShort {
		f.Run = nil // any is an earlier run's
	}
	if err := f.openFiles(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// refuseLinks keeps a folder from passing off another file as its own.
func refuseLinks(path string) error {
	if name := filepath.Base(path); name == runfolder.SummaryFile || strings.HasPrefix(name, runfolder.ResultsFile) {
		path = filepath.Dir(path)
	}
	for _, name := range []string{
		runfolder.ResultsFile, runfolder.SummaryFile, runfolder.RunFile, runfolder.InputsFile, runfolder.RowsFile, runfolder.SourcesFile,
	} {
		for _, own := range []string{filepath.Join(path, name), filepath.Join(path, name+runfolder.Unfinished)} {
			if info, err := os.Lstat(own); err == nil && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a plain file, as a run leaves it; if it is a link that you trust, put a copy in its place", own)
			}
		}
	}
	return nil
}

func (f *folder) openFiles() (err error) {
	f.watched.add(filepath.Join(f.dir, runfolder.SummaryFile))
	f.watched.add(f.Path)
	f.results, err = openFile(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.IsUnfinished:
		return fmt.Errorf("the run in %s stopped before it graded anything; run it again, which reuses the calls that were answered", f.dir)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s has no %s; name the output folder of a run, which for assay ci is one of those inside its own", f.dir, runfolder.ResultsFile)
	case err != nil:
		return err
	}
	suffix, isOwn := strings.CutPrefix(filepath.Base(f.Path), runfolder.ResultsFile)
	if !isOwn || suffix != "" && !f.isCutShort {
		return nil
	}
	// Older runs have only some of these.
	f.inputs, _ = openFile(filepath.Join(f.dir, runfolder.InputsFile+suffix))
	f.rowHashes, _ = openFile(filepath.Join(f.dir, runfolder.RowsFile+suffix))
	f.sources, err = runfolder.ReadSources(filepath.Join(f.dir, runfolder.SourcesFile+suffix))
	return err
}

func (f *folder) close() {
	for _, open := range []*file{f.results, f.inputs, f.rowHashes} {
		open.close()
	}
}

// each visits the results, with the hashes of their inputs if those are wanted.
func (f *folder) each(withHashes bool, visit func(*runfolder.Line) error) error {
	files := runfolder.LineFiles{Results: f.results.reader(), MayEndEarly: f.isCutShort}
	if withHashes && f.inputs != nil {
		files.Inputs = f.inputs.reader()
	}
	return f.EachIn(files, visit)
}

// A file is a plain one, read only as far as it reached when it was opened.
type file struct {
	*os.File
	size    int64
	written time.Time
}

// openFile refuses a pipe or a device, which could keep a reader waiting for ever.
func openFile(path string) (*file, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", path)
	}
	// On Windows, only a file that is opened this way can be replaced meanwhile.
	opened, err := os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	return &file{opened, info.Size(), info.ModTime()}, nil
}

func (f *file) reader() *io.SectionReader { return io.NewSectionReader(f, 0, f.size) }

func (f *file) close() {
	if f != nil {
		_ = f.Close() // it was only read
	}
}

// watched remembers how some files were. It is safe for concurrent use.
type watched struct{ stamps sync.Map }

func (w *watched) add(path string) { w.stamps.LoadOrStore(path, stampOf(path)) }

func (w *watched) haveChanged() bool {
	for path, stamp := range w.stamps.Range {
		if stampOf(path.(string)) != stamp {
			return true
		}
	}
	return false
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x-%x", info.Size(), info.ModTime().UnixNano())
}
