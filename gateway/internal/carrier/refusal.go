package carrier

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/gateway/internal/aws"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/internal/provider/httpcall"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/run/transaction"
)

const (
	// statusClientLeft is nginx's, which log readers know.
	statusClientLeft  = 499
	retryAfterSeconds = "2"
)

var (
	errClientLeft = errors.New("the client left")
	errSilent     = errors.New("the upstream has been silent for too long")
)

func refused(status int, code, message string) *transaction.Refusal {
	return &transaction.Refusal{Outcome: transaction.Refused, Status: status, Code: code, Message: message}
}

func badRequest(status int, message string) *transaction.Refusal {
	return refused(status, "assay_bad_request", message)
}

var (
	foreignJudge = refused(http.StatusForbidden, "assay_judge_loop",
		"This is another assay gateway's call to its judge. Set judge.base_url there to the provider's own address.")
	// On this status Codex goes straight to plain HTTP.
	noWebSocket       = refused(http.StatusUpgradeRequired, "assay_no_websocket", "assay cannot check a WebSocket. Use plain HTTP requests.")
	invalidHTTP       = badRequest(http.StatusBadRequest, "The request is not valid HTTP.")
	incompleteRequest = badRequest(http.StatusBadRequest, "The request's body did not arrive whole.")
	headersTooLarge   = badRequest(http.StatusRequestHeaderFieldsTooLarge, fmt.Sprintf("The request's headers are over the limit of %d KiB.", maxHeaderBytes>>10))

	ownFault = &transaction.Refusal{
		Outcome: transaction.Undecided, Status: http.StatusBadGateway, Code: "assay_undecided",
		Message: "Not forwarded, since assay met a fault of its own.",
	}
	clientLeft = &transaction.Refusal{
		Outcome: transaction.ClientLeft, Status: statusClientLeft, Code: "assay_client_left",
		Message: "The client closed its side of the connection, so the call was ended.",
	}
)

func unguarded(path string) *transaction.Refusal {
	message := "assay cannot check the path " + path + ". To forward it unchecked, list it under gateway.allow_paths; " +
		"to guard it, add it to gateway.routes, or to gateway.mcp if it carries MCP."
	if path == "/" || path == "/healthz" || path == "/metrics" {
		message += " The gateway's own live page, /healthz and /metrics are on its admin address."
	}
	return refused(http.StatusForbidden, "assay_unguarded", message)
}

func noUpstream(path string) *transaction.Refusal {
	return refused(http.StatusNotFound, "assay_no_upstream", "No prefix under gateway.upstream matches the path "+path+".")
}

func respeltPrefix(path, prefix string) *transaction.Refusal {
	const format = "The path %s spells the prefix %s otherwise than gateway.upstream does, and would go to another upstream. Write it the same way, with single slashes."
	return badRequest(http.StatusBadRequest, fmt.Sprintf(format, path, prefix))
}

// keysRefused stands for AWS's own error, which quotes the session token where a signature does not match.
func keysRefused(why string) *transaction.Refusal {
	return &transaction.Refusal{
		Outcome: transaction.UpstreamFailed, Status: http.StatusForbidden, Code: "assay_keys_refused",
		Message: "AWS refused the gateway's own keys, with " + why + ". Check or renew its AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, and restart it.",
	}
}

func tooLarge(limit int) *transaction.Refusal {
	return badRequest(http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is over gateway.max_body_mb, which is %d.", limit>>20))
}

// Overloaded is the refusal for an error from a [memory.Account].
func (p *Proxy) Overloaded(cause error) *transaction.Refusal {
	setting := fmt.Sprintf("gateway.max_memory_mb, which is %d", p.budget.Limit()>>20)
	if errors.Is(cause, memory.ErrNeverFits) {
		return badRequest(http.StatusRequestEntityTooLarge, "The request is too large to read within "+setting+".")
	}
	message := "Calls under way have used up " + setting + ". Try again shortly."
	if errors.Is(cause, memory.ErrLargest) {
		message = "This call was ended, as the largest of those that would pass " + setting + ". Try again shortly, or with less."
	}
	return &transaction.Refusal{Outcome: transaction.Overloaded, Status: http.StatusServiceUnavailable, Code: "assay_overloaded", Message: message, Passing: true}
}

// failure explains an error that was met while waiting. It does not quote the error, which can hold what the upstream sent.
func (c *call) failure(err error) *transaction.Refusal {
	switch {
	case c.account.MustEnd():
		return c.proxy.Overloaded(memory.ErrLargest)
	case errors.Is(err, errClientLeft):
		return clientLeft
	case errors.Is(err, errSilent):
		silent := transaction.UpstreamFailure(fmt.Sprintf("The upstream was silent for %v.", maxSilence))
		silent.Status = http.StatusGatewayTimeout
		return silent
	}
	return transaction.UpstreamFailure(describeFailure(err))
}

func describeFailure(err error) string {
	peer := "The upstream"
	if _, isProxys := errors.AsType[proxyFailure](err); isProxys {
		peer = "The proxy in HTTPS_PROXY"
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	refusal, isRefusal := errors.AsType[*httpcall.TunnelError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, hasLargeHeaders := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case hasLargeHeaders:
		return fmt.Sprintf("%s sent headers over the limit of %d KiB.", peer, 2*maxHeaderBytes>>10)
	case isRefusal:
		return "The upstream cannot be reached: " + refusal.Error() + "."
	case isCertificate:
		return peer + " has a certificate that cannot be verified. If a private CA signed it, name that CA's file in SSL_CERT_FILE."
	case isNetwork && network.Op == "dial":
		return peer + " cannot be reached: " + network.Err.Error() + "."
	}
	return peer + " broke off, or did not answer in HTTP."
}

// refuse answers a call whose reply has not begun.
func (c *call) refuse(response *fasthttp.Response, refusal *transaction.Refusal) {
	c.refusal, c.entry.Status, c.entry.Streamed = refusal, refusal.StatusFor(c.route.API), false
	WriteRefusal(response, refusal, c.route.API)
	if c.mcp != nil {
		c.mcp.refuse(response, refusal)
	}
}

// WriteRefusal makes a refusal the whole of a response.
func WriteRefusal(response *fasthttp.Response, refusal *transaction.Refusal, api wire.API) {
	response.Reset()
	response.SetStatusCode(refusal.StatusFor(api))
	response.Header.SetContentType("application/json")
	if api.IsBedrock() {
		response.Header.Set(aws.ErrorTypeHeader, refusal.AWSErrorType())
	}
	if refusal.Outcome == transaction.Overloaded {
		response.Header.Set(fasthttp.HeaderRetryAfter, retryAfterSeconds)
	}
	if !refusal.Passing {
		response.Header.Set("X-Should-Retry", "false")
	}
	response.SetBodyString(refusal.Body(api))
}

// refuseUnreadable answers a request that the server could not take in.
func (p *Proxy) refuseUnreadable(ctx *fasthttp.RequestCtx, err error) {
	refusal := invalidHTTP
	if _, large := errors.AsType[*fasthttp.ErrSmallBuffer](err); large {
		refusal = headersTooLarge
	}
	// Nothing that was read of it can be relied on.
	ctx.Request.Reset()
	c := p.begin(ctx)
	c.entry.Path = ""
	c.refuse(&ctx.Response, refusal)
	ctx.Response.Header.Set(idHeader, c.entry.ID)
	c.end()
}
