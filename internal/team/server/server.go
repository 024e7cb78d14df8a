// Package server answers the API from a store, and serves the console. A command that
// has no server calls the same handlers in its own process.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/results/paired"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
	"github.com/assay/assay/internal/team/storedrun"
)

// A Server is an http.Handler.
type Server struct {
	*http.ServeMux
	store *store.Store
	// kind is api.Server, or api.Embedded, whose one caller owns the store and needs no key.
	kind string
	// scoring bounds how many uploads have a dataset in memory.
	scoring chan struct{}
	probing sync.Mutex
	log     func(error)

	// Stored runs never change, so what has been worked out of them is kept, by their numbers.
	opened      *recent[int64, *storedrun.Run]
	comparisons *recent[[2]int64, *paired.View]
}

// A Route is one call of the API. Its handler returns the answer, or nil if it has written one.
type Route struct {
	Pattern string
	// Scope is empty where any key will do.
	Scope      string
	parameters []string // of the query
	handle     func(*Server, call) (any, error)
}

// Routes lists the whole API.
var Routes = []Route{
	{"GET /v1/datasets", api.EvalsRead, nil, (*Server).listDatasets},
	{"PUT /v1/datasets/{dataset}/draft", api.EvalsWrite, []string{"file", "field", "dry_run", "keep"}, (*Server).importDraft},
	{"POST /v1/columns", api.EvalsWrite, []string{"file"}, (*Server).listColumns},
	{"POST /v1/datasets/{dataset}/versions", api.Admin, nil, (*Server).publish},
	{"GET /v1/versions/{dataset}", api.EvalsRead, nil, (*Server).showVersion},
	{"GET /v1/versions/{dataset}/rows", api.EvalsRead, []string{"active", "from", "limit", "as_text"}, (*Server).listRows},
	{"GET /v1/tests", api.EvalsRead, []string{"limit", "before"}, (*Server).listTests},
	{"GET /v1/runs", api.EvalsRead, slices.Concat(listParameters, []string{"name", "agent"}), (*Server).listRuns},
	{"GET /v1/runs/{session}/{test}", api.EvalsRead, []string{"from", "limit", "unpassed"}, (*Server).showRun},
	{"GET /v1/runs/{session}/{test}/overview", api.EvalsRead, nil, (*Server).showOverview},
	{"GET /v1/runs/{session}/{test}/cases", api.EvalsRead, slices.Concat(tableParameters, []string{"case"}), (*Server).listCases},
	{"GET /v1/runs/{session}/{test}/against/{base_session}/{base_test}", api.EvalsRead, nil, (*Server).showComparison},
	{"GET /v1/runs/{session}/{test}/against/{base_session}/{base_test}/cases", api.EvalsRead, slices.Concat(tableParameters, []string{"change"}), (*Server).listPairs},
	{"PUT /v1/sessions/{session}", api.CIWrite, nil, (*Server).upload},
	{"GET /v1/sessions", api.CIRead, listParameters, (*Server).listSessions},
	{"GET /v1/sessions/{session}", api.CIRead, nil, (*Server).showSession},
	{"POST /v1/sessions/{session}/exports", api.Admin, nil, (*Server).retryExport},
	{"GET /v1/key", "", nil, (*Server).showKey},
	{"GET /v1/keys", api.Admin, nil, (*Server).listKeys},
	{"POST /v1/keys", api.Admin, nil, (*Server).createKey},
	{"DELETE /v1/keys/{key}", api.Admin, nil, (*Server).revokeKey},
}

var (
	listParameters  = []string{"limit", "before", "revision"}
	tableParameters = []string{"search", "check", "verdict", "cause", "group", "variant", "sort", "order", "offset", "limit"}
)

// noRoute answers the rest of /v1/, so that every answer there is JSON.
var noRoute = Route{Pattern: "/v1/", handle: func(*Server, call) (any, error) {
	return nil, refuse(http.StatusNotFound, "the API has no such call")
}}

// New returns a server of a store. It gives log the errors that are its own fault.
func New(s *store.Store, kind string, log func(error)) *Server {
	server := &Server{ServeMux: http.NewServeMux(), store: s, kind: kind, scoring: make(chan struct{}, runtime.GOMAXPROCS(0)), log: log}
	server.opened = newRecent[int64, *storedrun.Run](keptRuns)
	server.comparisons = newRecent[[2]int64, *paired.View](keptComparisons)
	for _, route := range append(slices.Clip(Routes), noRoute) {
		server.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) { server.serve(route, call{Request: r, w: w}) })
	}
	server.HandleFunc("GET /{$}", serveConsole)
	return server
}

func refuse(status int, format string, args ...any) *api.Error {
	return &api.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

func (s *Server) serve(route Route, c call) {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("X-Content-Type-Options", "nosniff")
	c.w.Header().Set("Cache-Control", "no-store")
	answer, err := s.answer(route, c)
	if err != nil {
		refusal := s.explain(err)
		answer = refusal
		if refusal.Status == http.StatusUnauthorized {
			c.w.Header().Set("WWW-Authenticate", "Bearer")
		}
		c.w.WriteHeader(refusal.Status)
	}
	if answer != nil {
		_ = json.NewEncoder(c.w).Encode(answer) // the caller may have gone
	}
}

func (s *Server) answer(route Route, c call) (_ any, err error) {
	c.key, err = s.keyOf(c.Request)
	if err != nil {
		return nil, err
	}
	if route.Pattern == noRoute.Pattern {
		return route.handle(s, c)
	}
	if !c.hasScope(route.Scope) {
		return nil, refuse(http.StatusForbidden, "the key lacks the scope %s", route.Scope)
	}
	if err := c.mayUse(c.PathValue("dataset")); err != nil {
		return nil, err
	}
	c.query, err = readQuery(c.URL.RawQuery, route.parameters)
	if err != nil {
		return nil, err
	}
	return route.handle(s, c)
}

func (s *Server) explain(err error) *api.Error {
	refusal, refused := errors.AsType[*api.Error](err)
	limit, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case refused:
		return refusal
	case tooLarge:
		return refuse(http.StatusRequestEntityTooLarge, "the request is larger than the limit of %d MiB; split it", limit.Limit>>20)
	case errors.Is(err, store.ErrNotFound):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, store.ErrConflict):
		return refuse(http.StatusConflict, "%v", err)
	case !errors.Is(err, context.Canceled):
		s.log(err)
	}
	return refuse(http.StatusInternalServerError, "the store failed: %v", err)
}

func (s *Server) keyOf(r *http.Request) (*api.Key, error) {
	if s.kind == api.Embedded {
		return &api.Key{Scopes: []string{api.Admin}}, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	key, err := s.store.Key(r.Context(), secret)
	if errors.Is(err, store.ErrNotFound) || !strings.EqualFold(scheme, "bearer") {
		return nil, refuse(http.StatusUnauthorized, "the key is missing, unknown or revoked; `assay keys create` on the server makes one")
	}
	return key, err
}
