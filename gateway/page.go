package gateway

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/web"
)

// This file serves the live page. web/src/live/model.ts has the twins of its types.

// A liveState is all that the page shows above its calls.
type liveState struct {
	Suite    string                      `json:"suite"`
	Recorded bool                        `json:"recorded"`
	Outcomes map[transaction.Outcome]int `json:"outcomes,omitempty"`
	Checks   []liveCheck                 `json:"checks"`
	// FailedReload is set from a reload that failed until one succeeds.
	FailedReload *failedReload `json:"failed_reload,omitempty"`
	Trouble      string        `json:"trouble,omitempty"`
}

type liveCheck struct {
	Name   string `json:"name"`
	Stage  string `json:"stage"`
	Action string `json:"action"`
	sink.Counts
}

type failedReload struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error"`
}

// A liveRow's group is its call's outcome.
type liveRow struct {
	shown.Row
	Time       time.Time `json:"time"`
	API        string    `json:"api"`
	HTTPStatus int       `json:"http_status"`
	DurationMS float64   `json:"duration_ms"`
}

type livePage struct {
	Rows    []liveRow `json:"rows"`
	Total   int       `json:"total"`
	Lacking int       `json:"lacking,omitempty"`
	Place   *int      `json:"place,omitempty"`
}

func (g *Gateway) servePage(ctx *fasthttp.RequestCtx) {
	web.SetHeaders(ctx.Response.Header.Set)
	_ = web.Live().Write(ctx, "assay gateway") // it writes to memory
}

func serveJSON(ctx *fasthttp.RequestCtx, value any) {
	ctx.SuccessString("application/json", jsonscan.Encode(value))
}

func (g *Gateway) noteReload(err error) {
	var failed *failedReload
	if err != nil {
		failed = &failedReload{Time: time.Now(), Error: err.Error()}
	}
	g.failedReload.Store(failed)
}

func (g *Gateway) serveState(ctx *fasthttp.RequestCtx) {
	suite := g.proxy.Suite()
	state := liveState{
		Suite:        suite.Hash,
		Recorded:     suite.Recorded,
		Outcomes:     g.sink.Recent.Outcomes(),
		Checks:       make([]liveCheck, len(suite.Policy.Checks)),
		FailedReload: g.failedReload.Load(),
		Trouble:      g.sink.Trouble(),
	}
	for i, check := range suite.Policy.Checks {
		state.Checks[i] = liveCheck{Name: check.Name, Stage: check.Stage, Action: check.Action}
	}
	for i, counts := range g.sink.Recent.Counts(suite.Hash) {
		state.Checks[i].Counts = counts
	}
	serveJSON(ctx, state)
}

func (g *Gateway) serveCalls(ctx *fasthttp.RequestCtx) {
	parameters, _ := url.ParseQuery(string(ctx.URI().QueryString())) // it keeps those that it can read
	request, err := caseindex.ParseRequest(parameters)
	if err != nil {
		ctx.Error(err.Error()+"\n", http.StatusBadRequest)
		return
	}
	calls, forgotten := g.sink.Recent.Calls()
	if request.Check != "" {
		// The list agrees with the check's counts, which are of the calls that the present suite checked.
		hash := g.proxy.Suite().Hash
		calls = slices.DeleteFunc(calls, func(call sink.RecentCall) bool { return call.Suite != hash || !call.Checked })
	}
	index := caseindex.New(callTexts(calls))
	for i := range calls {
		index.Add(resultOf(&calls[i]))
	}
	numbers, err := index.Find(context.Background(), request.Query)
	if err != nil {
		ctx.Error(err.Error()+"\n", http.StatusInternalServerError)
		return
	}
	page := livePage{Rows: []liveRow{}, Total: len(numbers), Lacking: forgotten}
	page.Place = caseindex.Place(request, numbers, func(number int32) string { return calls[number].ID })
	for _, number := range caseindex.Window(request, numbers) {
		page.Rows = append(page.Rows, rowOf(&calls[number]))
	}
	serveJSON(ctx, page)
}

// callTexts searches what the log has of each call, and never its text.
type callTexts []sink.RecentCall

func (calls callTexts) Search(_ context.Context, search string, found []bool) error {
	phrase := caseindex.NewPhrase(search)
	for i := range calls {
		call := &calls[i]
		texts := []string{call.ID, call.API, call.Path, call.Model, string(call.Outcome), call.Refusal}
		for _, v := range call.Verdicts() {
			texts = append(texts, v.Rationale)
		}
		found[i] = slices.ContainsFunc(texts, phrase.In)
	}
	return nil
}

// resultOf gives a call the status of its worst verdict. One that the gateway ended for another reason is an error.
func resultOf(call *sink.RecentCall) *engine.Result {
	result := &engine.Result{ID: call.ID, Group: string(call.Outcome), Verdicts: call.Verdicts()}
	worst := engine.Verdict{Status: engine.Skipped}
	for _, v := range result.Verdicts {
		worst.Merge(v)
	}
	result.Status = worst.Status
	if call.Refusal != "" && worst.Status != engine.Fail && worst.Status != engine.Error {
		result.Status = engine.Error
		result.Error = call.Refusal
	}
	return result
}

func rowOf(call *sink.RecentCall) liveRow {
	c := new(shown.Builder).Case(shown.Source{Key: call.ID, Result: resultOf(call)})
	row := liveRow{Row: c.Row(), Time: call.Start, API: call.API, HTTPStatus: call.Status, DurationMS: milliseconds(call.Duration)}
	if call.Refusal != "" {
		row.Reason = call.Refusal
	}
	return row
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()/100) / 10 }
