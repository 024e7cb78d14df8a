package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
)

// maxPageBytes ends a page of large records early.
const maxPageBytes = 8 << 20

func (s *Server) listRuns(c call) (any, error) {
	filter := c.filter()
	filter.Name = c.query.optional("name")
	filter.Agent = c.query.optional("agent")
	return answerRuns(s.store.Runs(c.Context(), filter))
}

func (s *Server) listTests(c call) (any, error) {
	return answerRuns(s.store.LatestRuns(c.Context(), c.filter()))
}

func answerRuns(runs []store.Run, err error) (any, error) {
	answer := []api.Run{}
	for _, run := range runs {
		answer = append(answer, run.Run)
	}
	return answer, err
}

// A record is a result, with its case if that is in a dataset.
type record struct {
	Result json.RawMessage `json:"result"`
	Case   json.RawMessage `json:"case,omitempty"`
	// Expected has what each failed check wanted, by its name.
	Expected map[string]string `json:"expected,omitempty"`
}

// findRun returns a run that the call's key may see.
func (s *Server) findRun(c call, session, place string) (*store.Run, error) {
	test, err := strconv.Atoi(place)
	if err != nil {
		return nil, refuse(http.StatusNotFound, "there is no such run; a test is named by its place in the session, from 0")
	}
	return s.store.Run(c.Context(), c.filter(), session, test)
}

// runOf returns the run that the call's path names.
func (s *Server) runOf(c call) (*store.Run, error) {
	return s.findRun(c, c.PathValue("session"), c.PathValue("test"))
}

func (s *Server) showRun(c call) (any, error) {
	run, err := s.runOf(c)
	if err != nil {
		return nil, err
	}
	records, next, err := s.records(c.Context(), run, c.query.from, c.query.pageSize(), c.query.unpassed)
	addExpected(records, run.Expected)
	return struct {
		api.Run
		Records []record `json:"records"`
		Next    int      `json:"next,omitempty"`
	}{run.Run, records, next}, err
}

// records returns a page, and where the next starts, or 0.
func (s *Server) records(ctx context.Context, run *store.Run, from, limit int, onlyUnpassed bool) (records []record, next int, err error) {
	records = []record{}
	size := 0
	err = s.store.Lines(ctx, run.Records, from, onlyUnpassed, func(line store.Line) bool {
		if len(records) == limit || size > maxPageBytes {
			next = line.Number
			return false
		}
		records = append(records, record{Result: json.RawMessage(line.Text)})
		size += len(line.Text)
		return true
	})
	if err != nil || run.Outcome.Version == "" {
		return records, next, err
	}
	return records, next, s.addCases(ctx, records, run.Outcome.Dataset+"@"+run.Outcome.Version)
}

// addCases gives each record the row of the dataset that it names, if it names one.
func (s *Server) addCases(ctx context.Context, records []record, ref string) error {
	version, err := s.store.Version(ctx, ref)
	if err != nil {
		return err
	}
	for i := range records {
		var place struct{ Row *int }
		if err := json.Unmarshal(records[i].Result, &place); err != nil {
			return err
		}
		if place.Row == nil {
			continue
		}
		err := s.store.Lines(ctx, version.Rows, *place.Row, false, func(line store.Line) bool {
			records[i].Case = json.RawMessage(line.Text)
			return false
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addExpected passes over a record that cannot be read, which has no failed check either.
func addExpected(records []record, byCheck map[string]suiterows.Expected) {
	var keys []string
	for _, expected := range byCheck {
		if expected.Expectation != "" {
			keys = append(keys, expected.Expectation)
		}
	}
	decoder := dataset.NewDecoder(cases.Needs{Expectations: keys})
	for i, r := range records {
		if r.Case == nil {
			continue
		}
		var line engine.Result
		lineErr := line.Parse(string(r.Result))
		c, caseErr := decoder.DecodeObject(string(r.Case))
		if lineErr != nil || caseErr != nil {
			continue
		}
		records[i].Expected = map[string]string{}
		for _, v := range line.Verdicts {
			if value := byCheck[v.Check].In(c); v.Status == engine.Fail && value != "" {
				records[i].Expected[v.Check] = strings.Clone(value)
			}
		}
	}
}
