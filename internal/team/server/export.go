package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/mlflow"
	"github.com/assay/assay/internal/team/store"
)

const (
	recoveryWait   = 20 * time.Minute
	tracesInFlight = 8
	// sealTime is kept back from the wait, to record the attempt and answer.
	sealTime = time.Second
)

func (s *Server) retryExport(c call) (any, error) {
	id := c.PathValue("session")
	if _, err := s.store.Session(c.Context(), c.filter(), id); err != nil {
		return nil, err
	}
	exporting, err := s.markExporting(id)
	if err != nil {
		return nil, err
	}
	defer exporting.Close()
	return answerSession(s.export(c.Context(), id, recoveryWait, true))
}

// afterFailedExport returns the receipt of a session that is not sealed, should its export fail.
func afterFailedExport(session *store.Session) api.Receipt {
	r := session.Receipt
	r.ExportState = api.Failed
	if session.RequiresExport {
		r.Fail("the export to MLflow was required, and was not confirmed")
	}
	return r
}

// export makes one attempt from what is stored. The upload's own attempt seals the receipt; a recovery never improves it.
func (s *Server) export(ctx context.Context, id string, wait time.Duration, recovery bool) (*store.Session, error) {
	ctx = context.WithoutCancel(ctx)
	waiting, cancel := context.WithTimeout(ctx, wait-sealTime)
	defer cancel()
	// Two attempts at once, even from two processes, could each make a run.
	lock := flock.New(filepath.Join(s.store.Dir, "exports", id))
	defer lock.Close()
	failure := os.MkdirAll(filepath.Dir(lock.Path()), 0o700)
	if failure == nil {
		_, failure = lock.TryLockContext(waiting, 50*time.Millisecond)
	}
	session, err := s.store.Session(ctx, store.Filter{}, id)
	if err != nil || session.Sealed && !recovery {
		return session, err
	}
	receipt := atRest(session).Receipt
	if !recovery {
		// This is what MLflow is sent, and what stands if it confirms.
		receipt = session.Receipt
		receipt.ExportState = api.Exported
	}
	run := describe(&receipt, recovery)
	if failure == nil {
		failure = s.send(waiting, session, run)
	}
	attempt := api.Export{At: time.Now().UTC().Truncate(time.Second), State: api.Exported, Recovery: recovery, RunID: run.ID}
	if failure != nil {
		attempt.State = api.Failed
		attempt.Error = failure.Error()
		receipt = atRest(session).Receipt
	}
	session.Receipt = receipt
	if err := s.store.AddExport(ctx, session, attempt); err != nil {
		return nil, err
	}
	return s.store.Session(ctx, store.Filter{}, id)
}

func describe(r *api.Receipt, recovery bool) *mlflow.Run {
	receipt, _ := json.MarshalIndent(r, "", "  ") // it was decoded from JSON
	run := &mlflow.Run{
		Identity: r.SessionID, Name: strings.TrimSpace(fmt.Sprintf("%.100s %.12s", r.Agent, r.Revision)), Start: r.Created,
		Artifacts: map[string][]byte{"ci-session.json": append(receipt, '\n')},
		Metrics:   map[string]float64{"exit_code": float64(r.ExitCode)},
		Tags: map[string]string{
			"assay.session_id": r.SessionID, "assay.state": string(r.State), "assay.agent": r.Agent, "assay.revision": r.Revision,
			"assay.store": r.Store, "assay.recovered": fmt.Sprint(recovery),
		},
	}
	for i, test := range r.Tests {
		run.AddCounts(test.Counts, test.Name)
		if test.Version != "" {
			run.Tags[fmt.Sprintf("assay.dataset.%d", i)] = test.Dataset + "@" + test.Version
		}
		for _, name := range slices.Sorted(maps.Keys(test.Checks)) {
			run.AddCounts(test.Checks[name].Counts, test.Name, name)
		}
	}
	return run
}

func (s *Server) send(ctx context.Context, session *store.Session, run *mlflow.Run) error {
	client, err := mlflow.New()
	if errors.Is(err, mlflow.ErrNotConfigured) {
		return fmt.Errorf("%w for the process that holds the store", err)
	} else if err != nil {
		return err
	}
	return client.Log(ctx, run, func() error {
		if !session.Traces {
			return nil
		}
		return s.sendTraces(ctx, client, session, run)
	})
}

// sendTraces goes on from where an earlier attempt got to.
func (s *Server) sendTraces(ctx context.Context, client *mlflow.Client, session *store.Session, to *mlflow.Run) error {
	if session.TracesRun != to.ID {
		session.TracesRun, session.TracesSent = to.ID, 0
	}
	first := 0 // the number, in the session, of the test's first record
	for i, test := range session.Receipt.Tests {
		run, err := s.store.Run(ctx, store.Filter{}, session.Receipt.SessionID, i)
		if err != nil {
			return err
		}
		for session.TracesSent < first+test.Cases {
			records, _, err := s.records(ctx, run, session.TracesSent-first, tracesInFlight, false)
			if err != nil {
				return err
			}
			if len(records) == 0 {
				return fmt.Errorf("the store has fewer records of %q than its receipt counts", test.Name)
			}
			var sending sync.WaitGroup
			errs := make([]error, len(records))
			for n, r := range records {
				sending.Go(func() { errs[n] = client.Trace(ctx, to, traceOf(session.TracesSent+n, test, r)) })
			}
			sending.Wait()
			if err := cmp.Or(errs...); err != nil {
				return err
			}
			session.TracesSent += len(records)
		}
		first += test.Cases
	}
	return nil
}

func traceOf(number int, test api.Outcome, r record) *mlflow.Trace {
	var result engine.Result
	_ = result.Parse(string(r.Result)) // the store wrote it
	t := &mlflow.Trace{Number: number, Test: test.Name, Input: r.Case, Result: result, Sources: map[string]string{}}
	if r.Case == nil {
		t.Input = json.RawMessage(jsonscan.Encode(map[string]string{"id": result.ID, "digest": result.Digest}))
	}
	for name, check := range test.Checks {
		t.Sources[name] = check.Provenance
	}
	return t
}
