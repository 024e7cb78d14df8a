package output

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/runner"
)

// Contents says what a run leaves beside its results.
type Contents struct {
	Traces bool
	// Sources is nil where nothing is known of them.
	Sources *runfolder.Sources
	// Cases are the rows that are in no file of their own.
	Cases string
}

// WriteLines writes the files that have a line for each case, and those that say where the cases
// are. They replace the last run's only if grade succeeds.
func (f *Folder) WriteLines(contents Contents, grade func(...runner.Sink) error) error {
	names := []string{runfolder.ResultsFile, runfolder.InputsFile, runfolder.RowsFile}
	var stale []string
	for name, wanted := range map[string]bool{
		runfolder.TraceFile: contents.Traces, runfolder.SourcesFile: contents.Sources != nil, runfolder.CasesFile: contents.Cases != "",
	} {
		if wanted {
			names = append(names, name)
		} else {
			stale = append(stale, name)
		}
	}
	return f.writeAll(names, map[string]*bufio.Writer{}, func(files map[string]*bufio.Writer) error {
		if err := f.writeSources(contents, files); err != nil {
			return err
		}
		sinks := []runner.Sink{Lines(files[runfolder.ResultsFile]), hashLines(files[runfolder.RowsFile], files[runfolder.InputsFile])}
		if contents.Traces {
			sinks = append(sinks, traceLines(files[runfolder.TraceFile]))
		}
		err := grade(sinks...)
		for _, name := range stale {
			if err == nil {
				err = f.Remove(name)
			}
		}
		return err
	})
}

// writeAll is [Folder.write] for several files at once. The first appears last.
func (f *Folder) writeAll(names []string, files map[string]*bufio.Writer, content func(map[string]*bufio.Writer) error) error {
	if len(names) == 0 {
		return content(files)
	}
	return f.writeBuffered(names[0], func(w *bufio.Writer) error {
		files[names[0]] = w
		return f.writeAll(names[1:], files, content)
	})
}

func (f *Folder) writeSources(contents Contents, files map[string]*bufio.Writer) error {
	if contents.Cases != "" {
		if _, err := files[runfolder.CasesFile].WriteString(contents.Cases); err != nil {
			return err
		}
	}
	if contents.Sources == nil {
		return nil
	}
	// With this on disk, what a killed run had graded can still be viewed.
	file := files[runfolder.SourcesFile]
	return errors.Join(runfolder.WriteJSON(file, contents.Sources.In(f.Dir)), file.Flush())
}

// WriteVerdict writes the files that hold the verdict, the summary last. If it fails, it leaves none of them.
// Run and beforeSummary may be nil.
func (f *Folder) WriteVerdict(ctx context.Context, r *report.Report, run *runfolder.Run, beforeSummary func() error) error {
	r.Folder = f.Dir
	err := errors.Join(f.write(runfolder.JUnitFile, r.WriteJUnit), f.write(runfolder.ReportFile, r.WriteHTML), f.Remove(runfolder.RunFile))
	if err == nil && run != nil {
		err = f.write(runfolder.RunFile, func(w io.Writer) error { return runfolder.WriteJSON(w, run) })
	}
	if err == nil && beforeSummary != nil {
		err = beforeSummary()
	}
	if err == nil {
		err = f.write(runfolder.SummaryFile, func(w io.Writer) error {
			return errors.Join(runfolder.WriteJSON(w, r.Summary), context.Cause(ctx))
		})
	}
	if err != nil {
		return errors.Join(err, f.withdraw())
	}
	return nil
}
