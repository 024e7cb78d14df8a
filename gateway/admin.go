package gateway

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/carrier"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/system/origin"
)

func (g *Gateway) handleAdmin(ctx *fasthttp.RequestCtx) {
	status, reason := g.admit(&ctx.Request.Header)
	route := string(ctx.Method()) + " " + string(ctx.Path())
	switch {
	// A load balancer has no token, and this tells it nothing else.
	case string(ctx.Path()) == "/healthz":
		g.health(ctx)
	case status != http.StatusOK:
		ctx.Error(reason+"\n", status)
		if status == http.StatusUnauthorized {
			ctx.Response.Header.Set("WWW-Authenticate", `Basic realm="assay"`)
		}
	case route == "GET /metrics":
		fasthttpadaptor.NewFastHTTPHandler(promhttp.HandlerFor(g.sink.Metrics.Registry, promhttp.HandlerOpts{}))(ctx)
	case route == "GET /":
		g.servePage(ctx)
	case route == "GET /live/state":
		g.serveState(ctx)
	case route == "GET /live/cases" && ctx.QueryArgs().Has("case"):
		g.serveCall(ctx, string(ctx.QueryArgs().Peek("case")))
	case route == "GET /live/cases":
		g.serveCalls(ctx)
	case route == "POST /v1/score":
		g.score(ctx)
	default:
		ctx.Error("the admin address has GET /, /healthz and /metrics, and POST /v1/score\n", http.StatusNotFound)
	}
	ctx.Response.Header.Set("X-Content-Type-Options", "nosniff")
	ctx.Response.Header.Set("Cache-Control", "no-store")
}

// health stays 200 while the log or the record is in trouble. Calls go on then,
// and a load balancer that took the replica away would stop them.
func (g *Gateway) health(ctx *fasthttp.RequestCtx) {
	switch trouble := g.sink.Trouble(); {
	case g.draining.Load():
		ctx.Error("draining\n", http.StatusServiceUnavailable)
	case trouble != "":
		ctx.SuccessString("text/plain", "degraded\n"+trouble)
	default:
		ctx.SuccessString("text/plain", "ok\n")
	}
}

// admit keeps out other sites' pages, which a browser lets call loopback and
// would send a remembered token for.
func (g *Gateway) admit(header *fasthttp.RequestHeader) (status int, reason string) {
	host := string(header.Host())
	switch {
	case origin.IsForeign(string(header.Method()), host, func(name string) string { return string(header.Peek(name)) }):
		return http.StatusForbidden, "another site's page cannot use the admin address"
	case g.config.AdminToken == "" && !origin.IsLoopback(host):
		return http.StatusForbidden, "without ASSAY_ADMIN_TOKEN, the admin address answers only to localhost"
	case g.config.AdminToken != "" && subtle.ConstantTimeCompare([]byte(tokenOf(header)), []byte(g.config.AdminToken)) != 1:
		return http.StatusUnauthorized, "send ASSAY_ADMIN_TOKEN as a bearer token, or as the password"
	}
	return http.StatusOK, ""
}

func tokenOf(header *fasthttp.RequestHeader) string {
	scheme, token, _ := strings.Cut(string(header.Peek("Authorization")), " ")
	if strings.EqualFold(scheme, "basic") {
		pair, _ := base64.StdEncoding.DecodeString(token)
		_, token, _ = strings.Cut(string(pair), ":")
	}
	return token
}

// costOfCaseByte is the memory that a case takes to read and to score.
const costOfCaseByte = 5

// score grades one case with the gateway's checks, whatever their actions.
func (g *Gateway) score(ctx *fasthttp.RequestCtx) {
	var account memory.Account
	defer account.Close()
	content, refusal := g.proxy.ReadBody(ctx, &account)
	if refusal != nil {
		carrier.WriteRefusal(&ctx.Response, refusal, wire.Chat)
		carrier.RespondAndDrain(ctx)
		return
	}
	if err := account.Resize(costOfCaseByte * len(content)); err != nil {
		carrier.WriteRefusal(&ctx.Response, g.proxy.Overloaded(err), wire.Chat)
		return
	}
	suite, body := g.proxy.Suite(), text.View(content)
	program := suite.Policy.Program
	mapping, _ := cases.NewMapping(nil, suiterows.Needs(program, false))
	c, err := mapping.NewDecoder().DecodeObject(body)
	result := engine.Result{ID: c.ID}
	if err == nil {
		result = program.Finish(*c, suite.Judges.Ask(context.Background(), program.Questions(*c)))
	} else {
		result.Error = err.Error()
		if jsonscan.First(body) != '{' || !jsonscan.Valid(body) {
			ctx.SetStatusCode(http.StatusBadRequest)
		}
	}
	ctx.SetContentType("application/json")
	ctx.SetBody(append(result.AppendJSON(nil), '\n'))
}
