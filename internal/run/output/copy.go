package output

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/runfolder"
)

// copiedFiles are a finished run's, without its journals. The summary is last, since it says that the rest is whole.
var copiedFiles = []string{
	runfolder.ResultsFile, runfolder.InputsFile, runfolder.RowsFile, runfolder.SourcesFile, runfolder.CasesFile, runfolder.TraceFile, runfolder.RunFile,
	runfolder.JUnitFile, runfolder.ReportFile, runfolder.SummaryFile,
}

// A Copy holds the files of a finished run, by name. The paths in its sources are absolute.
type Copy map[string]string

// ReadCopy reads them from a folder.
func ReadCopy(dir string) (Copy, error) {
	files := Copy{}
	for _, name := range copiedFiles {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			files[name] = string(content)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	sources, err := runfolder.ReadSources(filepath.Join(dir, runfolder.SourcesFile))
	if sources != nil {
		files[runfolder.SourcesFile] = jsonscan.Encode(sources)
	}
	return files, err
}

// writeFile writes one of the files for a folder.
func (c Copy) writeFile(w io.Writer, name, dir string) error {
	if name != runfolder.SourcesFile {
		_, err := io.WriteString(w, c[name])
		return err
	}
	var sources runfolder.Sources
	if err := json.Unmarshal([]byte(c[name]), &sources); err != nil {
		return err
	}
	if c[runfolder.CasesFile] != "" {
		sources.Files[0].Path = filepath.Join(dir, runfolder.CasesFile)
	}
	return runfolder.WriteJSON(w, sources.In(dir))
}

// Save replaces the run in a folder, as a new run there would.
func (c Copy) Save(dir string) error {
	folder := &Folder{Dir: dir}
	if err := folder.Claim(); err != nil {
		return err
	}
	defer folder.Release()
	for _, name := range copiedFiles {
		err := folder.Remove(name)
		if _, has := c[name]; has && err == nil {
			err = folder.write(name, func(w io.Writer) error { return c.writeFile(w, name, dir) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
