package suiterun

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/run/output"
)

// replyFiles names the journals of a target's replies. Several suites may share an
// output folder, so each name starts with its owner: one suite file on one file of cases.
type replyFiles struct {
	folder *output.Folder
	owner  string
	// unfinished is the journal of this very run: these cases, and this target.
	unfinished string
	// finished is what the journal of any run on this target becomes at its end.
	finished string
	inUse    string
}

func shortHash(parts ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (r *run) nameReplyFiles(contentHash []byte) *replyFiles {
	program := r.suite.Program
	// A trial with --limit has an owner of its own, and leaves a full run's replies alone.
	owner := shortHash(relative(r.folder.Dir, r.Suite), relative(r.folder.Dir, r.suite.Data(r.Data)), strconv.FormatBool(r.Limit > 0))
	target := shortHash(r.session.Identity...)
	run := shortHash(target, contentHash, program.Suite().Fields, fmt.Sprint(r.Limit, suites.Repeats(program)))
	return &replyFiles{
		folder:     r.folder,
		owner:      owner,
		unfinished: "journal-" + owner + "-" + run + ".jsonl",
		finished:   "replies-" + owner + "-" + target + ".jsonl",
	}
}

// relative names a file from the folder, so that moving a whole project changes no owner.
func relative(folder, path string) string {
	dir, dirErr := realPath(folder)
	file, fileErr := realPath(path)
	relative, err := filepath.Rel(dir, file)
	if errors.Join(dirErr, fileErr, err) != nil {
		return path
	}
	return filepath.ToSlash(relative)
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// choose picks the journal to use. Only on request is that a finished run's, since
// the agent may have changed since then.
func (r *replyFiles) choose(config Config) error {
	if config.Regrade {
		return r.chooseLast()
	}
	r.inUse = r.unfinished
	if !config.RetryErrors || r.folder.Has(r.unfinished) {
		return nil
	}
	if !r.folder.Has(r.finished) {
		return fmt.Errorf("%s has no replies from this suite, data and target, so there is nothing to retry; "+
			"give the command as it was last run, or leave out --retry-errors to make every call", r.folder.Dir)
	}
	r.inUse = r.finished
	return nil
}

// chooseLast picks the owner's latest journal, finished or not, whatever has changed since.
func (r *replyFiles) chooseLast() error {
	entries, err := os.ReadDir(r.folder.Dir)
	if err != nil {
		return err
	}
	var latest time.Time
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && r.owns(entry.Name()) && info.Size() > 0 && info.ModTime().After(latest) {
			r.inUse, latest = entry.Name(), info.ModTime()
		}
	}
	if r.inUse == "" {
		return fmt.Errorf("%s has no replies from this suite and data, so there is nothing to regrade; "+
			"give --data, --limit and --output as they were in the last run, or leave out --regrade to call the target", r.folder.Dir)
	}
	return nil
}

func (r *replyFiles) owns(name string) bool {
	return strings.HasPrefix(name, "journal-"+r.owner+"-") || strings.HasPrefix(name, "replies-"+r.owner+"-")
}

// finish keeps this run's replies as its owner's last, in place of any others.
func (r *replyFiles) finish() error {
	if r.inUse != r.finished {
		// Windows renames nothing over a file that assay view has open.
		if err := r.folder.Remove(r.finished); err != nil {
			return err
		}
	}
	if err := os.Rename(r.folder.Path(r.inUse), r.folder.Path(r.finished)); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.folder.Dir)
	for _, entry := range entries {
		name := entry.Name()
		if r.owns(name) && name != r.finished {
			err = errors.Join(err, r.folder.Remove(name))
		}
	}
	return err
}
