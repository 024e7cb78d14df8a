package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/httpcall"
	"github.com/assay/assay/internal/provider/secret"
)

const (
	// Five retries wait six seconds in all, which covers a restart.
	retries   = 5
	firstWait = 200 * time.Millisecond
	// callTimeout only ends a call to a server that hangs.
	callTimeout = 30 * time.Minute
)

func (e *Error) Error() string {
	lines := append([]string{e.Message}, e.Problems...)
	if e.Hint != "" {
		lines = append(lines, e.Hint)
	}
	return strings.Join(lines, "\n  ")
}

// A Client calls a server, or a store in this process that answers as one.
type Client struct {
	// Store is Server or Embedded.
	Store   string
	base    *url.URL
	token   string
	http    *http.Client
	secrets secret.Set
}

// NewClient returns a client of the server at an address.
func NewClient(address, token string) (*Client, error) {
	c := &Client{Store: Server, token: strings.TrimSpace(token), http: httpcall.NewClient()}
	c.http.Transport.(*http.Transport).ExpectContinueTimeout = 10 * time.Second
	c.secrets.Add(c.token)
	var err error
	if c.base, err = c.secrets.ExpandURL("ASSAY_API_URL", address); err == nil && c.token == "" {
		err = errors.New("ASSAY_API_URL is set, and ASSAY_API_TOKEN is not; `assay keys create` on the server makes a key")
	}
	return c, err
}

// FromEnvironment returns a client of the server that ASSAY_API_URL names, or nil if there is none.
func FromEnvironment() (*Client, error) {
	if os.Getenv("ASSAY_API_URL") == "" {
		return nil, nil
	}
	return NewClient(os.Getenv("ASSAY_API_URL"), os.Getenv("ASSAY_API_TOKEN"))
}

// Through returns a client whose calls never leave the process.
func Through(transport http.RoundTripper) *Client {
	return &Client{Store: Embedded, base: &url.URL{Scheme: "http", Host: "store"}, http: &http.Client{Transport: transport}}
}

// A Request has a Path that is under /v1, and is escaped already.
type Request struct {
	Method, Path string
	Body         *io.SectionReader
	// Once is for a call that would do more if it were repeated.
	Once bool
}

// JSON returns a request's body.
func JSON(value any) *io.SectionReader {
	content := jsonscan.Encode(value)
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

// Call decodes the JSON that a request is answered with.
func Call[T any](ctx context.Context, c *Client, request Request) (answer T, err error) {
	err = c.Do(ctx, request, func(body io.Reader) error { return json.NewDecoder(body).Decode(&answer) })
	return answer, err
}

// Do makes a request, and makes it again after an outage or a lost reply. A refusal is an [*Error].
func (c *Client) Do(ctx context.Context, request Request, read func(io.Reader) error) error {
	err := httpcall.Retry(ctx, retries, firstWait, func() (again bool, err error) {
		err = c.try(ctx, request, read)
		return c.Store == Server && !request.Once && c.refusalIn(err) == nil, err
	})
	if refusal := c.refusalIn(err); refusal != nil {
		return refusal
	}
	if err != nil && ctx.Err() == nil && c.Store == Server {
		return fmt.Errorf("the server at ASSAY_API_URL did not answer: %s", c.secrets.Describe(err))
	}
	return err
}

// refusalIn returns nil unless the error is an answer that asking again would not change.
func (c *Client) refusalIn(err error) *Error {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || c.Store == Server && httpcall.IsTemporary(refusal.Status) {
		return nil
	}
	return refusal
}

func (c *Client) try(ctx context.Context, r Request, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), strings.TrimSuffix(c.base.String(), "/")+"/v1/"+r.Path, http.NoBody)
	if err != nil {
		return err
	}
	if r.Body != nil && r.Body.Size() > 0 {
		request.Body, request.ContentLength = io.NopCloser(io.NewSectionReader(r.Body.Outer())), r.Body.Size()
		// A refusal then comes before the body has been sent in vain.
		if r.Body.Size() > 1<<20 {
			request.Header.Set("Expect", "100-continue")
		}
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return read(response.Body)
	}
	refusal := &Error{Status: response.StatusCode}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(refusal) != nil || refusal.Message == "" {
		refusal.Message = fmt.Sprintf("HTTP %d, and not from assay serve; check ASSAY_API_URL", response.StatusCode)
	}
	refusal.Message = c.secrets.Mask(refusal.Message)
	return refusal
}

// Pull writes a version's rows over a file's content: all of them, or those that runs use.
func (c *Client) Pull(ctx context.Context, ref string, onlyActive bool, to *os.File) (*Version, error) {
	version, err := Call[Version](ctx, c, Request{Path: "versions/" + url.PathEscape(ref)})
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(ref, "@"+DraftRef) {
		ref = version.Dataset + "@" + version.Hash
	}
	var rows lineCounter
	err = c.Do(ctx, Request{Path: fmt.Sprintf("versions/%s/rows?active=%t", url.PathEscape(ref), onlyActive)}, func(body io.Reader) error {
		rows = 0
		size, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(to, 0), &rows), body)
		return errors.Join(err, to.Truncate(size))
	})
	wanted := version.Records
	if onlyActive {
		wanted -= version.Archived
	}
	// A proxy may end a reply early and cleanly, and a run on part of the rows could pass.
	if err == nil && int(rows) != wanted {
		err = fmt.Errorf("%d of its %d records arrived; try again", rows, wanted)
	}
	return &version, err
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
