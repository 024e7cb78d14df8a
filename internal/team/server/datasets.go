package server

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
)

func (s *Server) listDatasets(c call) (any, error) {
	datasets, err := s.store.Datasets(c.Context())
	return slices.DeleteFunc(datasets, func(d api.Dataset) bool { return !allows(c.key.Datasets, d.Name) }), err
}

func (s *Server) importDraft(c call) (any, error) {
	name := c.PathValue("dataset")
	if !api.Name.MatchString(name) {
		return nil, refuse(http.StatusBadRequest, "a dataset's name starts with a letter or a digit, and has up to 100 letters, digits, dots, hyphens and underscores")
	}
	fields, err := readFields(c.query.Values["field"])
	if err != nil {
		return nil, err
	}
	body, err := c.body(dataset.MaxBytes)
	if err != nil {
		return nil, err
	}
	rows := store.NewText()
	defer rows.Close()
	var answer api.Import
	err = dataset.Read(c.fileName(), body, fields, func(row dataset.Row) {
		rows.Add(row.Line, row.Archived)
		if !row.Archived && !row.HasReference {
			answer.NoReference++
		}
	})
	if err != nil {
		_, _ = io.Copy(io.Discard, body) // as in listColumns
		return nil, refuseRows(err)
	}
	if c.query.dryRun {
		answer.Version = api.Version{Dataset: name, Records: rows.Lines, Archived: rows.Flagged, Draft: true}
		return answer, nil
	}
	draft, replaced, err := s.store.Import(c.Context(), name, rows, c.query.keep)
	if err != nil {
		return nil, err
	}
	answer.Version = draft.Version
	if replaced != nil {
		answer.Replaced = &replaced.Version
	}
	return answer, nil
}

func (c call) fileName() string { return cmp.Or(c.query.Get("file"), "file") }

func (s *Server) listColumns(c call) (any, error) {
	body, err := c.body(dataset.MaxBytes)
	if err != nil {
		return nil, err
	}
	columns, err := dataset.Columns(c.fileName(), body)
	// A browser shows no answer that comes before it has sent the whole file.
	_, restErr := io.Copy(io.Discard, body)
	if err := cmp.Or(err, restErr); err != nil {
		return nil, refuseRows(err)
	}
	return columns, nil
}

// readFields takes pairs such as input=Question.
func readFields(pairs []string) (map[string]string, error) {
	fields := map[string]string{}
	for _, pair := range pairs {
		field, column, _ := strings.Cut(pair, "=")
		field, column = strings.TrimSpace(field), strings.TrimSpace(column)
		if field == "" || column == "" {
			return nil, refuse(http.StatusBadRequest, "write a field as in input=prompt, not %.100q", pair)
		}
		if fields[field] != "" {
			return nil, refuse(http.StatusBadRequest, "the field %.100q is mapped twice; keep one", field)
		}
		fields[field] = column
	}
	return fields, nil
}

func refuseRows(err error) *api.Error {
	_, bodyTooLarge := errors.AsType[*http.MaxBytesError](err)
	if bodyTooLarge || errors.Is(err, dataset.ErrTooLarge) {
		return refuse(http.StatusRequestEntityTooLarge, "%v", dataset.ErrTooLarge)
	}
	refusal := refuse(http.StatusUnprocessableEntity, "%v", err)
	if problems, ok := errors.AsType[*dataset.Problems](err); ok {
		refusal.Problems = problems.Listed
		if problems.LacksInput {
			refusal.Hint = "if the file calls the input something else, say so with --field input=NAME"
		}
	}
	return refusal
}

func answerVersion(v *store.Version, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return v.Version, nil
}

func (s *Server) showVersion(c call) (any, error) {
	return answerVersion(s.store.Version(c.Context(), c.PathValue("dataset")))
}

func (s *Server) listRows(c call) (any, error) {
	v, err := s.store.Version(c.Context(), c.PathValue("dataset"))
	if err != nil {
		return nil, err
	}
	c.w.Header().Set("Content-Type", "application/x-ndjson")
	out := bufio.NewWriterSize(c.w, 256<<10)
	left := cmp.Or(c.query.limit, v.Records)
	err = s.store.Lines(c.Context(), v.Rows, c.query.from, false, func(line store.Line) bool {
		if line.Flagged && c.query.active {
			return true
		}
		if c.query.asText {
			line.Text = membersAsText(line.Text)
		}
		_, _ = out.WriteString(line.Text) // an error stays, for WriteByte to report
		left--
		return out.WriteByte('\n') == nil && left > 0
	})
	if errors.Join(err, out.Flush()) != nil {
		// Part of the rows must never look like all of them.
		panic(http.ErrAbortHandler)
	}
	return nil, nil
}

// membersAsText makes each of a row's values a string, so that a reader in JavaScript rounds no number.
func membersAsText(row string) string {
	var members []cases.Member
	for key, raw := range jsonscan.Items(row) {
		members = append(members, cases.Member{Key: key, Value: jsonscan.Text(raw)})
	}
	return string(cases.AppendObject(nil, members))
}
