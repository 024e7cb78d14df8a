package gateway

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
)

// Why a call is shown without its text, or without its marks.
const (
	notRecorded  = "The call's text is not kept. To read calls here, set record in the suite's gateway section."
	textLetGo    = "The call's text is not in memory: it was too large, or later calls have taken its place. Look for its id in the record."
	suiteChanged = "The suite has changed since this call, so what its checks found is not marked."
)

func (g *Gateway) serveCall(ctx *fasthttp.RequestCtx, id string) {
	calls, _ := g.sink.Recent.Calls()
	at := slices.IndexFunc(calls, func(call sink.RecentCall) bool { return call.ID == id })
	if at < 0 {
		ctx.Error("no recent call has that id; look for it in the log\n", http.StatusNotFound)
		return
	}
	c := g.caseOf(&calls[at])
	c.Fields = fieldsOf(&calls[at])
	ctx.Success("application/json", c.AppendJSON(nil))
}

// caseOf has a call's text only if both its suite and the present one record.
func (g *Gateway) caseOf(call *sink.RecentCall) shown.Case {
	suite := g.proxy.Suite()
	source := shown.Source{Key: call.ID, Result: resultOf(call)}
	var builder shown.Builder
	if !suite.Recorded {
		source.Note = notRecorded
		return builder.Case(source)
	}
	lines, verdicts := g.sink.Recent.Recorded(call)
	if len(lines) == 0 {
		if call.Recorded {
			source.Note = textLetGo
		}
		return builder.Case(source)
	}
	source.Result.Verdicts = verdicts
	program := suite.Policy.Program
	mapping, _ := cases.NewMapping(nil, suiterows.Needs(program, false))
	for _, line := range lines {
		choice, _ := mapping.NewWholeDecoder(false).DecodeObject(line)
		source.Attempts = append(source.Attempts, choice)
	}
	source.Case = source.Attempts[0]
	if call.Suite == suite.Hash {
		builder.Expected = suiterows.ExpectedOf(program)
	} else {
		source.Note = suiteChanged
		program = nil
	}
	addChoices(source.Result, source.Attempts, program)
	return builder.Case(source)
}

// addChoices finds what failed in each choice, by grading it again; a call keeps no spans. The program may be nil.
func addChoices(result *engine.Result, choices []*engine.Case, program *engine.Program) {
	attempts := make([]engine.Result, len(choices))
	for i, choice := range choices {
		attempts[i] = engine.Result{Attempt: "choice " + strconv.Itoa(i), Status: engine.Skipped}
		if program != nil {
			attempts[i].Verdicts, attempts[i].Status = regraded(result.Verdicts, program.Score(*choice).Verdicts)
		}
	}
	for check := range result.Verdicts {
		v := &result.Verdicts[check]
		failing := slices.IndexFunc(attempts, func(a engine.Result) bool { return verdictNamed(a.Verdicts, v.Check).Status == engine.Fail })
		if failing >= 0 && len(choices) == 1 {
			v.Spans = verdictNamed(attempts[0].Verdicts, v.Check).Spans
		} else if failing >= 0 {
			v.Attempt = failing + 1
		}
	}
	if len(choices) > 1 {
		result.Attempts = attempts
	}
}

// regraded returns the verdicts on one choice that agree with what the call got, and the worst of them.
// It leaves out those of checks that did not see the call, and of judges, which are not asked again.
func regraded(live, again []engine.Verdict) ([]engine.Verdict, scorers.Status) {
	worst := engine.Verdict{Status: engine.Skipped}
	agreeing := slices.DeleteFunc(again, func(v engine.Verdict) bool {
		was := verdictNamed(live, v.Check).Status
		passedAlone := v.Status == engine.Pass && was == engine.Fail
		return v.Status == engine.Error || v.Status != was && !passedAlone
	})
	for _, v := range agreeing {
		worst.Merge(v)
	}
	return agreeing, worst.Status
}

// verdictNamed returns an error where there is no such verdict.
func verdictNamed(verdicts []engine.Verdict, check string) engine.Verdict {
	for _, v := range verdicts {
		if v.Check == check {
			return v
		}
	}
	return engine.Verdict{}
}

func fieldsOf(call *sink.RecentCall) []shown.Field {
	fields := []shown.Field{
		{Name: "refusal", Text: call.Refusal},
		{Name: "time", Text: call.Start.UTC().Format(time.RFC3339)},
		{Name: "api", Text: call.API},
		{Name: "path", Text: call.Path},
		{Name: "model", Text: call.Model},
		{Name: "status", Text: strconv.Itoa(call.Status)},
		{Name: "took", Text: fmt.Sprint(milliseconds(call.Duration), " ms")},
		{Name: "suite", Text: call.Suite},
	}
	return slices.DeleteFunc(fields, func(f shown.Field) bool { return f.Text == "" })
}
