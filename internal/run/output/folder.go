// Package output holds a runner's sinks: the files of an output folder, a stream of lines, and a report.
package output

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/assay/assay/internal/results/runfolder"
)

// A Folder is where a run writes. It never changes or removes a file that the run reads.
type Folder struct {
	Dir string
	// Inputs are the files that the run reads.
	Inputs []fs.FileInfo
	lock   *flock.Flock
}

// Lock makes the folder, and makes it this run's alone until [Folder.Release].
func (f *Folder) Lock() error {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the output folder: %w", err)
	}
	f.lock = flock.New(f.Path(runfolder.LockFile))
	locked, err := f.lock.TryLock()
	if err != nil {
		return errors.Join(fmt.Errorf("cannot use the output folder: %w", err), f.withdraw())
	}
	if !locked {
		return fmt.Errorf("another run is writing to %s; wait for it, or choose another folder with --output", f.Dir)
	}
	return nil
}

var ownFiles = []string{
	runfolder.ResultsFile, runfolder.SummaryFile, runfolder.RunFile, runfolder.InputsFile, runfolder.RowsFile, runfolder.SourcesFile, runfolder.CasesFile,
	runfolder.JUnitFile, runfolder.ReportFile, runfolder.TraceFile, runfolder.AnswersFile,
}

// Claim locks the folder, and withdraws the last run's verdict from it so
// that no way of stopping can leave a stale pass. The last results stay until
// new ones are complete.
func (f *Folder) Claim() error {
	if err := f.Lock(); err != nil {
		return err
	}
	err := f.withdraw()
	for _, name := range ownFiles {
		for _, name := range []string{name, name + runfolder.Unfinished} {
			if f.IsInput(name) {
				err = fmt.Errorf("%s is an input of this run, and would be overwritten; choose another folder with --output", f.Path(name))
			}
		}
	}
	if err != nil {
		f.Release()
	}
	return err
}

// Release lets other runs have the folder.
func (f *Folder) Release() { _ = f.lock.Close() }

// Abandon removes the last verdict, for a run that ends without one and does not hold the folder.
// Such a run has no business with another tool's files of the same names.
func (f *Folder) Abandon() error {
	var summary struct{ State string }
	if !f.readJSON(runfolder.SummaryFile, &summary) || summary.State == "" {
		return nil
	}
	return f.withdraw()
}

func (f *Folder) withdraw() error {
	err := errors.Join(f.Remove(runfolder.SummaryFile), f.Remove(runfolder.JUnitFile), f.Remove(runfolder.ReportFile))
	// A preview's receipt is the last run's own. A session's is a record, and stays.
	var receipt struct{ Upload string }
	if f.readJSON(runfolder.ReceiptFile, &receipt) && receipt.Upload == runfolder.Offline {
		err = errors.Join(err, f.Remove(runfolder.ReceiptFile))
	}
	return err
}

func (f *Folder) readJSON(name string, into any) (ok bool) {
	content, err := os.ReadFile(f.Path(name))
	return err == nil && json.Unmarshal(content, into) == nil
}

// Path returns that of a file in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Has is false only where the file certainly does not exist.
func (f *Folder) Has(name string) bool {
	_, err := os.Stat(f.Path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// IsInput reports whether a file in the folder is one that the run reads.
func (f *Folder) IsInput(name string) bool {
	info, err := os.Stat(f.Path(name))
	return err == nil && slices.ContainsFunc(f.Inputs, func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}

// Remove removes a file if it is there, and is no input.
func (f *Folder) Remove(name string) error {
	if f.IsInput(name) {
		return nil
	}
	if err := remove(f.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

const bufferBytes = 128 << 10

// write makes a private file that appears under its name only once it is whole.
func (f *Folder) write(name string, content func(io.Writer) error) error {
	return f.writeBuffered(name, func(w *bufio.Writer) error { return content(w) })
}

func (f *Folder) writeBuffered(name string, content func(*bufio.Writer) error) error {
	if err := f.Remove(name + runfolder.Unfinished); err != nil {
		return err
	}
	file, err := os.OpenFile(f.Path(name+runfolder.Unfinished), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, bufferBytes)
	err = content(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	// Renaming over a file makes ext4 write the new one out at once, which doubles a run's time.
	if err := f.Remove(name); err != nil {
		return err
	}
	return os.Rename(file.Name(), f.Path(name))
}
