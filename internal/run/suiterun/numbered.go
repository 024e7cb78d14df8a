package suiterun

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/provider/httpcall"
	"github.com/assay/assay/internal/provider/journal"
	"github.com/assay/assay/internal/run/calls"
	"github.com/assay/assay/internal/run/runner"
)

// Earlier releases named a journal of replies for its run alone, and kept each reply under the number of its row.

// numberedIdentity is what such a name hashes, before the bytes of the cases.
func (r *run) numberedIdentity() string {
	suite := r.suite.Program.Suite()
	if suite.Target == nil {
		return ""
	}
	target := fmt.Sprintf("%q", append([]any(r.session.Identity), httpcall.Timeout(suite.Target.TimeoutSeconds)))
	return fmt.Sprintf("%q", []any{target, suite.Fields, fmt.Sprint(r.Limit, suites.Repeats(r.suite.Program))})
}

// statusOf reads the HTTP status that such a journal wrote at the start of an error, or gives 0.
// It has no other record of what kind of error it was.
func statusOf(entry journal.Entry) (status int) {
	_, _ = fmt.Sscanf(entry.Error, "target: HTTP %d", &status)
	return status
}

// convertNumbered moves the entries of such a journal, if the folder has it, to this run's.
func (r *run) convertNumbered(ctx context.Context, hash []byte) error {
	name := fmt.Sprintf("journal-%.8x.jsonl", hash)
	if !r.folder.Has(name) {
		return nil
	}
	from, fromErr := r.openJournal(name)
	to, toErr := r.openJournal(r.replyFiles.unfinished)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	err := r.copyNumbered(ctx, from, to)
	if err := errors.Join(err, from.Close(), to.Close()); err != nil {
		return err
	}
	return r.folder.Remove(name)
}

func (r *run) copyNumbered(ctx context.Context, fromFile, toFile *os.File) error {
	from, fromErr := journal.Open(fromFile, journal.Options{Secrets: r.session.Secrets()})
	to, toErr := journal.Open(toFile, journal.Options{Secrets: r.session.Secrets()})
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	return r.eachCallable(ctx, func(row *runner.Row) error {
		for attempt := range suites.Repeats(r.suite.Program) {
			entry, found := from.Get(journal.KeyOf(fmt.Append(nil, row.Number, attempt)))
			if !found {
				continue
			}
			entry.Unavailable = httpcall.IsTemporary(statusOf(entry))
			if err := to.Put(calls.ReplyKey(row.Case, attempt), entry); err != nil {
				return err
			}
		}
		return nil
	})
}
