// Package httpcall makes one bounded POST, to a target or a judge.
package httpcall

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/assay/assay/internal/core/suiteconf"
)

// MaxReplyBytes is the size of the largest row of cases.
const MaxReplyBytes = 64 << 20

// ErrTooLarge is for a reply that no row could hold.
var ErrTooLarge = fmt.Errorf("the reply is longer than the limit of %d MiB", MaxReplyBytes>>20)

// NoAnswer is the error for a call that brought nothing back: a broken connection, a timeout or a crash.
type NoAnswer struct{ Err error }

func (e NoAnswer) Error() string { return e.Err.Error() }

// Unavailable is the error for a server that said it could not answer just then. See [IsTemporary].
type Unavailable struct{ Err error }

func (e Unavailable) Error() string { return e.Err.Error() }

// Timeout returns a suite's timeout_seconds, or the default.
func Timeout(seconds *float64) time.Duration {
	if seconds == nil {
		return 120 * time.Second
	}
	return time.Duration(*seconds * float64(time.Second))
}

// NewClient follows no redirect, so that cases and keys go only where the suite says.
func NewClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: Proxy, OnProxyConnectResponse: onProxyConnect,
			ForceAttemptHTTP2: true, MaxIdleConnsPerHost: suiteconf.MaxConcurrency,
			// Below the five seconds of Node and uvicorn: a POST that meets a closing connection cannot be sent again.
			IdleConnTimeout: 4 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// A Reply is a whole HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Post sends JSON once.
func Post(ctx context.Context, client *http.Client, url string, header http.Header, body []byte, timeout time.Duration) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no reply within %v; raise timeout_seconds if it needs longer", timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	// Without GetBody the transport cannot send it twice, whatever headers it has.
	request.GetBody, request.Header = nil, http.Header{"Content-Type": {"application/json"}, "User-Agent": {"assay"}}
	maps.Copy(request.Header, header)
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	var content strings.Builder
	_, err = io.CopyBuffer(&content, io.LimitReader(response.Body, MaxReplyBytes+1), make([]byte, 4<<10))
	if content.Len() > MaxReplyBytes {
		err = ErrTooLarge
	}
	return Reply{response.StatusCode, response.Header, content.String()}, err
}

// Retry repeats a step that says it may be repeated, with waits that double, and returns its last error.
func Retry(ctx context.Context, retries int, wait time.Duration, step func() (again bool, err error)) error {
	for ; ; retries, wait = retries-1, 2*wait {
		again, err := step()
		if err == nil || !again || retries == 0 {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

// IsTemporary reports whether a status may be otherwise on a later try.
func IsTemporary(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}
