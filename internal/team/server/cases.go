package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/paired"
	"github.com/assay/assay/internal/team/storedrun"
)

// How many indexes stay in memory.
const (
	keptRuns        = 8
	keptComparisons = 2
)

// open looks the run up on every call, so that what is kept in memory is seen only by keys that may see it.
func (s *Server) open(c call, session, test string) (number int64, run *storedrun.Run, err error) {
	stored, err := s.findRun(c, c.PathValue(session), c.PathValue(test))
	if err != nil {
		return 0, nil, err
	}
	run, err = s.opened.get(c.Context(), stored.Number, func() (*storedrun.Run, error) { return storedrun.Open(c.Context(), s.store, stored) })
	return stored.Number, run, err
}

func (c call) tableRequest() (caseindex.Request, error) {
	request, err := caseindex.ParseRequest(c.query.Values)
	if err != nil {
		return request, refuse(http.StatusBadRequest, "%.300v", err)
	}
	return request, nil
}

func (s *Server) showOverview(c call) (any, error) {
	_, run, err := s.open(c, "session", "test")
	if err != nil {
		return nil, err
	}
	return run.Overview, nil
}

func (s *Server) listCases(c call) (any, error) {
	if c.query.Has("case") {
		return s.showCase(c)
	}
	request, err := c.tableRequest()
	if err != nil {
		return nil, err
	}
	_, run, err := s.open(c, "session", "test")
	if err != nil {
		return nil, err
	}
	return run.Page(c.Context(), request)
}

func (s *Server) showCase(c call) (any, error) {
	_, run, err := s.open(c, "session", "test")
	if err != nil {
		return nil, err
	}
	whole, err := run.CaseJSON(c.Context(), c.query.Get("case"))
	if err == nil && whole == nil {
		err = refuse(http.StatusNotFound, "the run has no such case; a case is named by the key of its row")
	}
	return json.RawMessage(whole), err
}

func (s *Server) comparison(c call) (*paired.View, error) {
	numberA, a, err := s.open(c, "base_session", "base_test")
	if err != nil {
		return nil, err
	}
	numberB, b, err := s.open(c, "session", "test")
	if err != nil {
		return nil, err
	}
	return s.comparisons.get(c.Context(), [2]int64{numberA, numberB}, func() (*paired.View, error) {
		comparison, err := storedrun.Compare(c.Context(), a, b)
		if _, undecided := errors.AsType[storedrun.NoVerdictError](err); undecided {
			return nil, refuse(http.StatusUnprocessableEntity, "%v", err)
		} else if err != nil {
			return nil, err
		}
		return paired.New(comparison, a, b), nil
	})
}

func (s *Server) showComparison(c call) (any, error) {
	view, err := s.comparison(c)
	if err != nil {
		return nil, err
	}
	return view.Overview(), nil
}

func (s *Server) listPairs(c call) (any, error) {
	request, err := c.tableRequest()
	if err != nil {
		return nil, err
	}
	change := c.query.Get("change")
	if change != "" && !slices.Contains(compare.Kinds, compare.Kind(change)) {
		return nil, refuse(http.StatusBadRequest, "change must be one of %v, not %.100q", compare.Kinds, change)
	}
	view, err := s.comparison(c)
	if err != nil {
		return nil, err
	}
	return view.Page(c.Context(), request, change)
}
