// Package api is the team server's JSON API, which docs/server.md specifies: its
// types, and a client. It links no store.
package api

import (
	"regexp"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/contract"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/results/runfolder"
)

// Limits that both sides know.
const (
	MaxRows        = dataset.MaxRows // in one test
	MaxUploadBytes = 2 << 30
	MaxTests       = 1000
	MaxTraces      = 10_000 // in a session
	// ExportWait is the most that an upload waits for MLflow.
	ExportWait = 30 * time.Second
)

// The scopes of a key. Admin includes the others.
const (
	EvalsRead  = "evals:read"
	EvalsWrite = "evals:write"
	CIRead     = "ci:read"
	CIWrite    = "ci:write"
	Admin      = "admin"
)

// Scopes lists them.
var Scopes = []string{EvalsRead, EvalsWrite, CIRead, CIWrite, Admin}

// Name is what a dataset may be called.
var Name = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

// DraftRef is what follows the @ in a reference to a dataset's draft.
const DraftRef = "draft"

// A Key never holds its secret, except once, when it is made.
type Key struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Scopes  []string  `json:"scopes"`
	Created time.Time `json:"created"`
	Revoked bool      `json:"revoked"`
	// Datasets and Agents, where they are not empty, are the only ones that it may use.
	Datasets []string `json:"datasets"`
	Agents   []string `json:"agents"`
	Secret   string   `json:"secret,omitempty"`
}

// A Version is a dataset's draft, or one that was published.
type Version struct {
	Dataset string `json:"dataset"`
	// Hash names a published version. A draft's is of its rows alone.
	Hash     string    `json:"hash"`
	Records  int       `json:"records"`
	Archived int       `json:"archived"`
	Created  time.Time `json:"created"`
	// Draft is set for rows that no run may use: the draft, or one that was replaced.
	Draft   bool               `json:"draft,omitempty"`
	Current bool               `json:"current"`
	Pinned  *contract.Contract `json:"pinned,omitempty"`
}

// An Import is the new draft.
type Import struct {
	Version
	// Replaced is the draft before it, if no version has that one's rows. It is kept under its hash.
	Replaced *Version `json:"replaced,omitempty"`
	// NoReference counts the active records without an expected_output.
	NoReference int `json:"no_reference"`
}

// A Dataset has its versions and its replaced drafts newest first.
type Dataset struct {
	Name     string    `json:"name"`
	Draft    Version   `json:"draft"`
	Versions []Version `json:"versions"`
	// ReplacedDrafts were replaced by an import before they were published.
	ReplacedDrafts []Version `json:"replaced_drafts"`
	// Unpublished is set where the draft's rows are not the current version's.
	Unpublished bool `json:"unpublished"`
}

// A Publication says how to publish a draft. By default the version keeps the current one's pinned checks.
type Publication struct {
	// Suite is the text of a suite whose checks and gates to pin.
	Suite   string            `json:"suite,omitempty"`
	Modules map[string]string `json:"modules,omitempty"`
	Unpin   bool              `json:"unpin,omitempty"`
	// Draft, if set, is the hash that the draft must still have.
	Draft string `json:"draft,omitempty"`
}

// An Upload is the first line of a session. The lines of each test's cases follow.
type Upload struct {
	Agent         string `json:"agent"`
	Revision      string `json:"revision"`
	RequireExport bool   `json:"require_export,omitempty"`
	Traces        bool   `json:"traces,omitempty"`
	// Problems are the session's own. Like a test's, they must hold nothing from a case.
	Problems []string `json:"problems,omitempty"`
	Tests    []Test   `json:"tests"`
}

// A Test is one suite's run, or one evaluation in go test.
type Test struct {
	Name  string `json:"name"`
	Lines int    `json:"lines"`
	// Problem says why it has no verdict. Failed is set where its own code has failed it.
	Problem string `json:"problem,omitempty"`
	Failed  bool   `json:"failed,omitempty"`

	// A dataset test has the reference as it was written, the version that it got, and its checks.
	Dataset  string             `json:"dataset,omitempty"`
	Version  string             `json:"version,omitempty"`
	Contract *contract.Contract `json:"contract,omitempty"`

	// An inline test has only its checks' names, its gate, and a digest of its suite.
	Checks      []string `json:"checks,omitempty"`
	MinPassRate *float64 `json:"min_pass_rate,omitempty"`
	SuiteDigest string   `json:"suite_digest,omitempty"`
	// Gates are as the client found them, since the labels that they may rest on are not sent.
	Gates map[string]engine.MetricGate `json:"gates,omitempty"`
}

// The words of a receipt.
const (
	ServerScored = "client-executed/server-scored"
	ClientScored = "client-executed/client-scored"

	Offline   = runfolder.Offline // as a state, and as an upload
	Persisted = "persisted"
	Failed    = "failed" // as an upload, and as an export
	NoExport  = "none"
	Exported  = "exported"
	Pending   = "pending" // an export that is under way; no job's own receipt has it

	Embedded = "embedded"
	Server   = "server"
)

// A Receipt is ci-session.json. It holds nothing from any case.
type Receipt struct {
	Format      int          `json:"format"`
	State       engine.State `json:"state"`
	ExitCode    int          `json:"exit_code"`
	Upload      string       `json:"upload"`
	SessionID   string       `json:"session_id,omitempty"`
	ExportState string       `json:"export_state"`
	Store       string       `json:"store"`
	Agent       string       `json:"agent"`
	Revision    string       `json:"revision"`
	Attribution string       `json:"attribution"`
	Created     time.Time    `json:"created"`
	Problems    []string     `json:"problems"`
	Tests       []Outcome    `json:"tests"`
}

// An Outcome is a test's entry in a receipt.
type Outcome struct {
	Name    string       `json:"name"`
	State   engine.State `json:"state"`
	Dataset string       `json:"dataset,omitempty"`
	Version string       `json:"version,omitempty"`
	// Superseded is set where the dataset has a newer version than this one.
	Superseded  bool   `json:"superseded,omitempty"`
	SuiteDigest string `json:"suite_digest,omitempty"`
	Cases       int    `json:"cases"`
	engine.Counts
	// CutOff and Empty count replies, as in summary.json.
	CutOff      int                          `json:"cut_off,omitempty"`
	Empty       int                          `json:"empty,omitempty"`
	MinPassRate float64                      `json:"min_pass_rate"`
	Gates       map[string]engine.MetricGate `json:"gates,omitempty"`
	Checks      map[string]CheckOutcome      `json:"checks"`
	Problems    []string                     `json:"problems"`
}

// A CheckOutcome says who scored a check, and whether the dataset's version required it.
type CheckOutcome struct {
	engine.Counts
	Provenance string `json:"provenance"`
	Pinned     bool   `json:"pinned,omitempty"`
}

// A Session is a receipt, and each attempt to export it.
type Session struct {
	Number  int64    `json:"number"`
	Receipt Receipt  `json:"receipt"`
	Exports []Export `json:"exports"`
	// Exporting is set while an attempt is under way. Pending is set too where the verdict waits for it.
	Exporting bool `json:"exporting,omitempty"`
	Pending   bool `json:"pending,omitempty"`
}

// An Export is one attempt. A recovery is one made after the receipt was sealed.
type Export struct {
	At       time.Time `json:"at"`
	State    string    `json:"state"`
	Recovery bool      `json:"recovery"`
	RunID    string    `json:"mlflow_run_id,omitempty"`
	Error    string    `json:"error,omitempty"`
}

// A Run is a test as the list of runs has it.
type Run struct {
	Number    int64     `json:"number"`
	SessionID string    `json:"session_id"`
	Test      int       `json:"test"`
	Agent     string    `json:"agent"`
	Revision  string    `json:"revision"`
	Created   time.Time `json:"created"`
	Outcome   Outcome   `json:"outcome"`
}

// An Error is the body of any refusal.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
	// Problems are an import's, each with its line.
	Problems []string `json:"problems,omitempty"`
	// Hint is advice for the command line, which the console leaves out.
	Hint string `json:"hint,omitempty"`
}
