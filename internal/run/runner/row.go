package runner

import (
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

// A Row is what a source gives: one case, or one stored attempt at a case.
// It and its strings may be overwritten once it has been graded.
type Row struct {
	// File and Line say where it is, for messages. A row that is in no file has neither.
	File string
	Line int
	// Number counts the source's rows from 1.
	Number int
	// Case is set, with an ID at least, even for a row that cannot be graded.
	Case *engine.Case
	// Err is why the row cannot be graded.
	Err error
	// Unnamed is set where the ID is only a stand-in, so that it may be another row's too.
	Unnamed bool
	// IsAttempt is set where rows that share an ID are attempts at one case. Attempt tells them apart.
	IsAttempt bool
	Attempt   string
	// Variant names what produced the reply, or is to, where a run compares several. It outlives the row.
	Variant string
	// Earlier is what another run made of the case. If the step has no program, that is the row's result.
	Earlier *engine.Result
	// EarlierJSON is Earlier as it was written, if that is to be kept.
	EarlierJSON string
	// Answers are any that the source already has to the case's questions, for a step with no resolver.
	Answers scorers.Answers
	// Hashes is the row's line of row-hashes.txt, a space, and its line of input-hashes.txt.
	Hashes []byte
	// Calls is for a target and a resolver to add to.
	Calls []Call

	took   []took
	origin origin
}

// An origin gives a row's case again, after the row has gone.
type origin interface {
	// caseOf returns the case of the row with that number.
	caseOf(number int, why purpose) *engine.Case
}

// A purpose is why a case is wanted again.
type purpose uint8

const (
	// toKeep gives it as it was graded, in memory of its own.
	toKeep purpose = iota
	// toShow gives all of it, until the next call.
	toShow
	// toShowLater gives all of it, in memory of its own.
	toShowLater
)

// A Call is one call to a target or a judge, as trace.jsonl has it.
type Call struct {
	Kind       string    `json:"kind"` // target, user, judge, embeddings or command
	Check      string    `json:"check,omitempty"`
	Attempt    int       `json:"attempt"`
	Turn       int       `json:"turn,omitempty"` // of a conversation, from 1
	Start      time.Time `json:"start"`
	DurationMS float64   `json:"duration_ms"`
	// Outcome is replied or error for the target and the user, and otherwise the check's status.
	Outcome string `json:"outcome"`
	Error   string `json:"error,omitempty"`
	Tries   int    `json:"tries,omitempty"`
	Reused  bool   `json:"reused,omitempty"`
}
