package server

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/system/scratch"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/mlflow"
	"github.com/assay/assay/internal/team/rescore"
	"github.com/assay/assay/internal/team/store"
)

const (
	maxLineBytes = 256 << 20
	maxWordBytes = 1000 // of a name or a problem
	stalePin     = "the pin is stale: the dataset was published again before the upload"
)

var sessionID = regexp.MustCompile(`^[a-z0-9]{16,64}$`)

// upload is idempotent: the client chooses the id, and the same body under it gets the same receipt.
func (s *Server) upload(c call) (any, error) {
	id := c.PathValue("session")
	if !sessionID.MatchString(id) {
		return nil, refuse(http.StatusBadRequest, "a session's id is 16 to 64 random digits and small letters")
	}
	body, err := c.body(api.MaxUploadBytes)
	if err != nil {
		return nil, err
	}
	// The body goes to disk first, so that a slow client holds up no other.
	file, dispose, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer dispose()
	hash := sha256.New()
	size, err := io.CopyBuffer(io.MultiWriter(file, hash), body, make([]byte, 256<<10))
	if err != nil {
		return nil, err
	}
	digest := fmt.Sprintf("%x", hash.Sum(nil))
	lines := bufio.NewScanner(io.NewSectionReader(file, 0, size))
	lines.Buffer(make([]byte, 256<<10), maxLineBytes)
	upload, err := c.readUpload(lines)
	if err != nil {
		return nil, err
	}
	if needsExport(upload) {
		exporting, err := s.markExporting(id)
		if err != nil {
			return nil, err
		}
		defer exporting.Close()
	}
	_, err = s.store.Session(c.Context(), store.Filter{}, id)
	if errors.Is(err, store.ErrNotFound) {
		err = s.addSession(c, digest, upload, lines)
	}
	if err != nil {
		return nil, err
	}
	// Repeating another key's upload is no way to read a session that this key may not see.
	session, err := s.store.Session(c.Context(), c.filter(), id)
	switch {
	case errors.Is(err, store.ErrNotFound) || err == nil && session.Digest != digest:
		return nil, refuse(http.StatusConflict, "another session has this id")
	case err == nil && !session.Sealed:
		session, err = s.export(c.Context(), id, api.ExportWait, false)
	}
	return answerSession(session, err)
}

func needsExport(upload api.Upload) bool { return upload.RequireExport || mlflow.IsConfigured() }

func (c call) readUpload(lines *bufio.Scanner) (upload api.Upload, err error) {
	if !lines.Scan() || len(lines.Bytes()) > maxJSONBytes {
		return upload, refuse(http.StatusBadRequest, "the first line must describe the session, in at most %d MiB", maxJSONBytes>>20)
	}
	if err := decodeJSON(bytes.NewReader(lines.Bytes()), &upload); err != nil {
		return upload, err
	}
	if !allows(c.key.Agents, upload.Agent) {
		return upload, refuse(http.StatusForbidden, "the key may not record sessions for the agent %.100q; set ASSAY_AGENT_ID", upload.Agent)
	}
	words := append([]string{upload.Agent, upload.Revision}, upload.Problems...)
	for _, test := range upload.Tests {
		if err := c.mayUse(test.Dataset); err != nil {
			return upload, err
		}
		words = append(words, test.Name, test.Problem, test.Dataset, test.Version, test.SuiteDigest)
		for name, gate := range test.Gates {
			words = append(words, name, gate.Problem)
		}
		if rate := test.MinPassRate; rate != nil && (*rate < 0 || *rate > 1) {
			return upload, refuse(http.StatusBadRequest, "min_pass_rate must be from 0 to 1")
		}
		if test.Dataset == "" && (test.Version != "" || test.Contract != nil) {
			return upload, refuse(http.StatusBadRequest, "a test with a version or a contract must name its dataset")
		}
		if test.Lines > api.MaxRows || len(upload.Tests) > api.MaxTests {
			return upload, refuse(http.StatusRequestEntityTooLarge, "a session may have at most %d tests, and a test %d cases; split it", api.MaxTests, api.MaxRows)
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return len(word) > maxWordBytes }) {
		return upload, refuse(http.StatusBadRequest, "a name or a problem is longer than %d bytes", maxWordBytes)
	}
	return upload, nil
}

func (s *Server) addSession(c call, digest string, upload api.Upload, lines *bufio.Scanner) error {
	ctx := c.Context()
	select {
	case s.scoring <- struct{}{}:
		defer func() { <-s.scoring }()
	case <-ctx.Done():
		return ctx.Err()
	}
	outcomes := make([]api.Outcome, len(upload.Tests))
	runs := make([]store.NewRun, len(upload.Tests))
	for i, test := range upload.Tests {
		runs[i].Records = store.NewText()
		defer runs[i].Records.Close()
		own := &testLines{scanner: lines, left: test.Lines}
		var err error
		outcomes[i], err = s.score(ctx, test, own.all, &runs[i])
		if err != nil {
			return err
		}
		if !own.skipRest() {
			return refuse(http.StatusBadRequest, "the upload has fewer lines than its tests say, or one longer than %d MiB", maxLineBytes>>20)
		}
	}
	if lines.Scan() || lines.Err() != nil {
		return refuse(http.StatusBadRequest, "the upload has more lines than its tests say")
	}
	session := &store.Session{
		Digest: digest, RecordedBy: c.key.ID, RequiresExport: upload.RequireExport, Traces: upload.Traces,
		Sealed: !needsExport(upload),
	}
	return s.store.AddSession(ctx, session, runs, func(current map[string]string) api.Receipt {
		for i := range outcomes {
			markSuperseded(&outcomes[i], upload.Tests[i], current)
		}
		receipt := api.NewReceipt(upload, s.kind, outcomes)
		receipt.Upload = api.Persisted
		receipt.SessionID = c.PathValue("session")
		return *receipt
	})
}

// markSuperseded fails a test that asked for the current version, and got what no longer is.
func markSuperseded(outcome *api.Outcome, test api.Test, current map[string]string) {
	outcome.Superseded = outcome.Version != "" && outcome.Version != current[outcome.Dataset]
	if outcome.Superseded && !strings.Contains(test.Dataset, "@") {
		outcome.Fail(stalePin)
	}
}

// testLines are the next lines of an upload, which belong to one test.
type testLines struct {
	scanner *bufio.Scanner
	left    int
}

// all yields lines that are valid only until the next.
func (t *testLines) all(yield func(string) bool) {
	for t.left > 0 && t.scanner.Scan() {
		t.left--
		if !yield(text.View(t.scanner.Bytes())) {
			return
		}
	}
}

// skipRest passes over the lines that scoring did not read, and reports whether the upload had them all.
func (t *testLines) skipRest() bool {
	for t.left > 0 && t.scanner.Scan() {
		t.left--
	}
	return t.left == 0
}

func (s *Server) score(ctx context.Context, test api.Test, lines iter.Seq[string], run *store.NewRun) (outcome api.Outcome, err error) {
	if test.Dataset == "" {
		return rescore.Inline(test, lines, run.Records.Add), nil
	}
	name, askedFor, _ := strings.Cut(test.Dataset, "@")
	version, err := s.store.Version(ctx, name+"@"+test.Version)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return outcome, err
	}
	if err != nil || version.Draft || version.Hash != test.Version || !strings.HasPrefix(version.Hash, askedFor) {
		outcome = rescore.Refused(test, "the store has no such published version of the dataset")
		outcome.Dataset = name
		return outcome, nil
	}
	program, refusal := rescore.Compile(test, version.Pinned)
	if refusal != nil {
		outcome = rescore.Refused(test, refusal.Error())
	} else {
		run.Expected = suiterows.ExpectedOf(program)
		outcome, err = s.scoreVersion(ctx, test, program, version, lines, run.Records)
	}
	outcome.Dataset, outcome.Version = name, version.Hash
	return outcome, err
}

func (s *Server) scoreVersion(ctx context.Context, test api.Test, program *engine.Program, version *store.Version, lines iter.Seq[string], records *store.Text) (api.Outcome, error) {
	rows := make([]rescore.Row, 0, version.Records)
	err := s.store.Lines(ctx, version.Rows, 0, false, func(line store.Line) bool {
		if !line.Flagged {
			rows = append(rows, rescore.Row{Number: line.Number, Text: line.Text})
		}
		return true
	})
	if err != nil {
		return api.Outcome{}, err
	}
	provenance := api.ServerScored
	if s.kind == api.Embedded {
		provenance = api.ClientScored
	}
	return rescore.Dataset(test, program, version.Pinned, rows, lines, provenance, records.Add), nil
}
