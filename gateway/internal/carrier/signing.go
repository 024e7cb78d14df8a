package carrier

import (
	"bytes"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/internal/system/origin"
)

var (
	alreadySigned = refused(http.StatusForbidden, "assay_signed",
		"This request has an AWS signature, which covers the gateway's address and the body, so AWS would reject it once it is forwarded. "+
			"Give the client a Bedrock API key in AWS_BEARER_TOKEN_BEDROCK, which boto3 sends only to an https address (see --tls-cert); or have the gateway sign, with sign: aws on the upstream.")
	needlesslySigned = refused(http.StatusForbidden, "assay_signed",
		"This request has an AWS signature, which the gateway can neither check nor forward. The gateway signs with its own keys: "+
			"set the client's AWS_BEARER_TOKEN_BEDROCK to the gateway's ASSAY_SIGN_TOKEN. If it has none, turn the client's signing off, as with boto3's Config(signature_version=UNSIGNED).")
	wrongSignToken = refused(http.StatusForbidden, "assay_not_allowed",
		"The gateway signs this upstream's calls, and only for a client that sends its ASSAY_SIGN_TOKEN as a bearer token. AWS's SDKs take it in AWS_BEARER_TOKEN_BEDROCK.")
	notLocal = refused(http.StatusForbidden, "assay_not_allowed",
		"Without ASSAY_SIGN_TOKEN, the gateway signs only calls that are made to localhost, and none from a web page.")
	unsignable = badRequest(http.StatusBadRequest, "The request's path or query cannot be signed.")
)

// Signs reports whether the gateway lends its own keys to calls to any of the upstreams.
func (all Upstreams) Signs() bool {
	return slices.ContainsFunc(all, func(u *upstream) bool { return u.signer != nil })
}

func hasAWSSignature(header *fasthttp.RequestHeader) bool {
	return bytes.HasPrefix(header.Peek(fasthttp.HeaderAuthorization), []byte("AWS4-")) || bytes.Contains(header.RequestURI(), []byte("X-Amz-Signature="))
}

// admit refuses a call whose signature could not hold, or that may not use the gateway's keys.
func (c *call) admit(header *fasthttp.RequestHeader, to *upstream) *transaction.Refusal {
	if hasAWSSignature(header) {
		// Whatever the path, the client is one of AWS's, and reads only AWS's errors.
		c.route.API = wire.Converse
		if to.signer != nil {
			return needlesslySigned
		}
		return alreadySigned
	}
	if to.signer == nil {
		return nil
	}
	if token := c.suite.SignToken; token != "" {
		if subtle.ConstantTimeCompare(header.Peek(fasthttp.HeaderAuthorization), []byte("Bearer "+token)) != 1 {
			return wrongSignToken
		}
		return nil
	}
	// The gateway listens on loopback then, which a browser lets any site's page call.
	host := string(header.Host())
	if !origin.IsLoopback(host) || origin.IsForeign(string(header.Method()), host, func(name string) string { return string(header.Peek(name)) }) {
		return notLocal
	}
	return nil
}

// sign replaces a request's credentials with the gateway's signature, of the body as it goes upstream.
func (u *upstream) sign(header *fasthttp.RequestHeader, body []byte) *transaction.Refusal {
	base, rest := u.target(string(header.RequestURI()))
	address, err := url.ParseRequestURI(base + rest)
	if err != nil {
		return unsignable
	}
	// An opaque URL is signed with its path as it is sent, whichever characters the client escaped.
	path, _, _ := strings.Cut(base+rest, "?")
	address.Host, address.Opaque = u.host, "//"+u.host+path
	request := &http.Request{Method: string(header.Method()), URL: address, Header: http.Header{}}

	for _, name := range []string{fasthttp.HeaderAuthorization, "X-Amz-Date", "X-Amz-Security-Token", "X-Amz-Content-Sha256"} {
		header.Del(name)
	}
	connection := header.Peek(fasthttp.HeaderConnection)
	for name, value := range header.All() {
		// AWS wants all of its own headers signed.
		isAWSs := bytes.HasPrefix(name, []byte("X-Amz")) || string(name) == fasthttp.HeaderContentType
		if isAWSs && !isHopByHop(name, connection) {
			request.Header.Add(string(name), string(value))
		}
	}
	if u.signer.Sign(request, body) != nil {
		return unsignable
	}
	for _, name := range []string{fasthttp.HeaderAuthorization, "X-Amz-Date", "X-Amz-Security-Token"} {
		if value := request.Header.Get(name); value != "" {
			header.Set(name, value)
		}
	}
	return nil
}
