package target

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/provider/httpcall"
	"github.com/assay/assay/internal/provider/secret"
	"github.com/assay/assay/internal/run/process"
	"github.com/assay/assay/scorers"
)

var errNoReply = errors.New(`its line has neither "output" nor "error"; send logs to standard error`)

// A commandTarget is a program that answers each case with a line.
type commandTarget struct {
	pool    *process.Pool
	reply   *cases.Mapping
	secrets *secret.Set
}

func newCommand(settings *engine.Target, options Options) (Target, Identity, error) {
	t := &commandTarget{secrets: options.Secrets}
	t.reply, _ = cases.NewMapping(nil, options.Reply)
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, nil, err
	}
	t.pool, err = process.NewPool(process.Config{
		Command:  settings.Command,
		Dir:      dir,
		Timeout:  httpcall.Timeout(settings.TimeoutSeconds),
		Secrets:  options.Secrets,
		Log:      options.Log,
		IsAnswer: t.isAnswer,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot run the target's command: %w", err)
	}
	return t, Identity{dir, settings.Command}, nil
}

func (t *commandTarget) Call(ctx context.Context, attempt Attempt) (scorers.Reply, error) {
	sent, err := plainRequest(attempt)
	if err != nil {
		return scorers.Reply{}, err
	}
	line, err := t.pool.Ask(ctx, process.Request{ID: attempt.Case.ID, Line: sent, Withdraw: attempt.Withdraw, Began: attempt.Began})
	if err != nil {
		return scorers.Reply{}, err
	}
	return readLine(line, t.reply, t.secrets)
}

func (t *commandTarget) isAnswer(line string) error {
	_, err := readLine(line, t.reply, t.secrets)
	if _, missing := errors.AsType[*cases.MissingField](err); missing {
		return errNoReply
	}
	return nil
}

func readLine(line string, reply *cases.Mapping, secrets *secret.Set) (scorers.Reply, error) {
	if err := ownError(line, secrets); err != nil {
		return scorers.Reply{}, err
	}
	c, err := reply.NewDecoder().DecodeObject(line)
	return c.Reply(), err
}

func (t *commandTarget) Close(ctx context.Context) { t.pool.Close(ctx) }
