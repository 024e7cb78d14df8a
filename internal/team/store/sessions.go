package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/team/api"
)

// A Session has what the API shows of one, and the state of its export.
type Session struct {
	api.Session
	// Digest is of the upload, which tells a retry from another session under the same id.
	Digest string
	// RecordedBy is the id of the key that uploaded it, if there was one.
	RecordedBy             string
	RequiresExport, Traces bool
	// Sealed is set once the receipt is final.
	Sealed bool
	// TracesSent counts the first records whose traces the MLflow run TracesRun has.
	TracesSent int
	TracesRun  string
}

func (s *Session) fields() []any {
	return []any{&s.Number, inJSON{&s.Receipt}, &s.Digest, &s.RecordedBy, &s.RequiresExport, &s.Traces, &s.Sealed, &s.TracesSent, &s.TracesRun, inJSON{&s.Exports}}
}

// A Filter narrows a list of sessions or runs.
type Filter struct {
	// Key may see only its agents' sessions. If it is restricted to datasets, it sees only
	// those datasets' runs, the sessions that hold nothing else, and what it recorded itself.
	Key      api.Key
	Revision string // a prefix
	Before   int64  // a number, or 0
	Limit    int
	// Name and Agent, unless they are nil, narrow a list of runs to one test's history.
	Name, Agent *string
}

func (f Filter) args(more ...any) []any {
	asList := func(names []string) string { return asJSON(append([]string{}, names...)) }
	return append(more,
		sql.Named("key", f.Key.ID), sql.Named("agents", asList(f.Key.Agents)), sql.Named("datasets", asList(f.Key.Datasets)),
		sql.Named("revision", f.Revision), sql.Named("before", f.Before), sql.Named("limit", max(f.Limit, 1)))
}

// An inline test, and one that never got as far as its dataset, have an empty dataset, which no key lists.
const (
	isAgentAndRevision = ` (:agents = '[]' OR agent IN (SELECT value FROM json_each(:agents))) AND instr(revision, :revision) = 1 `
	seesAnyDataset     = ` (:datasets = '[]' OR recorded_by = :key) `
	isKeysDataset      = ` dataset IN (SELECT value FROM json_each(:datasets)) `
	// For a session with no runs this is null, which is not true.
	hasOnlyKeysDatasets = ` (SELECT min(` + isKeysDataset + `) FROM runs WHERE session = sessions.number) `

	selectSessions = `SELECT number, receipt, digest, recorded_by, requires_export, traces, sealed, traces_sent, traces_run,
		(SELECT json_group_array(json(attempt) ORDER BY number) FROM exports WHERE session = sessions.number)
		FROM sessions WHERE` + isAgentAndRevision + `AND (` + seesAnyDataset + `OR` + hasOnlyKeysDatasets + `) `
	fromRuns   = ` FROM runs JOIN sessions ON session = sessions.number WHERE` + isAgentAndRevision + `AND (` + seesAnyDataset + `OR` + isKeysDataset + `) `
	selectRuns = `SELECT runs.number, id, test, agent, revision, receipt -> 'created', outcome, records, expected` + fromRuns
	pageOfRuns = `AND (:before = 0 OR runs.number < :before) ORDER BY runs.number DESC LIMIT :limit`
)

// Sessions lists the newest first.
func (s *Store) Sessions(ctx context.Context, f Filter) ([]Session, error) {
	return list(ctx, s.db, (*Session).fields, selectSessions+"AND (:before = 0 OR number < :before) ORDER BY number DESC LIMIT :limit", f.args()...)
}

// Session returns one by its id.
func (s *Store) Session(ctx context.Context, f Filter, id string) (*Session, error) {
	session, err := first(list(ctx, s.db, (*Session).fields, selectSessions+"AND id = :id", f.args(sql.Named("id", id))...))
	if errors.Is(err, ErrNotFound) {
		err = refuse(ErrNotFound, "there is no session %.100q", id)
	}
	return session, err
}

// A Run has its records' text.
type Run struct {
	api.Run
	Records TextID
	// Expected is by check. It is nil for an inline test, and for one that an older assay stored.
	Expected map[string]suiterows.Expected
}

func (r *Run) fields() []any {
	return []any{&r.Number, &r.SessionID, &r.Test, &r.Agent, &r.Revision, inJSON{&r.Created}, inJSON{&r.Outcome}, &r.Records, inJSON{&r.Expected}}
}

// Runs lists the newest first.
func (s *Store) Runs(ctx context.Context, f Filter) ([]Run, error) {
	const isOfTest = "AND (:agent IS NULL OR agent = :agent) AND (:name IS NULL OR outcome ->> 'name' = :name) "
	return list(ctx, s.db, (*Run).fields, selectRuns+isOfTest+pageOfRuns, f.args(sql.Named("name", f.Name), sql.Named("agent", f.Agent))...)
}

// LatestRuns lists the newest run of each test of each agent, the newest first.
func (s *Store) LatestRuns(ctx context.Context, f Filter) ([]Run, error) {
	const isLatest = "AND runs.number IN (SELECT max(runs.number)" + fromRuns + "GROUP BY agent, outcome ->> 'name') "
	return list(ctx, s.db, (*Run).fields, selectRuns+isLatest+pageOfRuns, f.args()...)
}

// Run returns one of a session's tests, by its place from 0.
func (s *Store) Run(ctx context.Context, f Filter, session string, test int) (*Run, error) {
	run, err := first(list(ctx, s.db, (*Run).fields, selectRuns+"AND id = :id AND test = :test", f.args(sql.Named("id", session), sql.Named("test", test))...))
	if errors.Is(err, ErrNotFound) {
		err = refuse(ErrNotFound, "there is no such run")
	}
	return run, err
}

// A NewRun is what is stored of a test besides its outcome.
type NewRun struct {
	Records  *Text
	Expected map[string]suiterows.Expected
}

// AddSession stores a session with a run for each of its receipt's tests, unless its id is there already.
// Once no dataset can be published, it calls makeReceipt with the hash of each one's current version.
func (s *Store) AddSession(ctx context.Context, session *Session, runs []NewRun, makeReceipt func(current map[string]string) api.Receipt) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		current, err := currentHashes(ctx, tx)
		if err != nil {
			return err
		}
		receipt := makeReceipt(current)
		var number int64
		err = tx.QueryRow(`INSERT INTO sessions (id, digest, recorded_by, agent, revision, requires_export, traces, sealed, receipt)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING number`,
			receipt.SessionID, session.Digest, session.RecordedBy, receipt.Agent, receipt.Revision,
			session.RequiresExport, session.Traces, session.Sealed, asJSON(receipt)).Scan(&number)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		for i, run := range runs {
			records, err := run.Records.insert(tx)
			if err != nil {
				return err
			}
			outcome := receipt.Tests[i]
			_, err = tx.Exec("INSERT INTO runs (session, test, dataset, records, outcome, expected) VALUES (?, ?, ?, ?, ?, ?)",
				number, i, outcome.Dataset, records, asJSON(outcome), asJSON(run.Expected))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func currentHashes(ctx context.Context, q querier) (map[string]string, error) {
	type dataset struct{ name, current string }
	datasets, err := list(ctx, q, func(d *dataset) []any { return []any{&d.name, &d.current} }, "SELECT name, current FROM datasets")
	hashes := map[string]string{}
	for _, d := range datasets {
		hashes[d.name] = d.current
	}
	return hashes, err
}

// AddExport records an attempt, and how far the traces got. It seals the session's receipt, unless that has been done.
func (s *Store) AddExport(ctx context.Context, session *Session, attempt api.Export) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, attemptErr := tx.Exec("INSERT INTO exports (session, attempt) VALUES (?, ?)", session.Number, asJSON(attempt))
		_, sessionErr := tx.Exec("UPDATE sessions SET receipt = iif(sealed, receipt, ?), sealed = true, traces_sent = ?, traces_run = ? WHERE number = ?",
			asJSON(session.Receipt), session.TracesSent, session.TracesRun, session.Number)
		return errors.Join(attemptErr, sessionErr)
	})
}
