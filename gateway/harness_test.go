package gateway

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/provider/wire"
)

const idHeader = "X-Assay-Id"

// A rig is a running gateway in front of a scripted upstream.
type rig struct {
	*testing.T
	gateway    *Gateway
	upstream   *provider.Server
	client     *http.Client
	dir        string
	url, admin string
	stop       func()

	mu     sync.Mutex
	script provider.Script
}

func newRig(t *testing.T, suite string) *rig {
	t.Helper()
	return newRigWith(t, suite, Config{AdminToken: os.Getenv("ASSAY_ADMIN_TOKEN")})
}

func newRigWith(t *testing.T, suite string, config Config) *rig {
	t.Helper()
	r := &rig{T: t, dir: t.TempDir(), client: &http.Client{Transport: &http.Transport{DisableCompression: true}}}
	r.upstream = provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		r.mu.Lock()
		script := r.script
		r.mu.Unlock()
		script(w, call)
	})
	t.Cleanup(r.upstream.Close)
	r.writeSuite(suite)
	config.Suite, config.Listen, config.Admin = filepath.Join(r.dir, "suite.yaml"), "127.0.0.1:0", "127.0.0.1:0"
	g, err := Listen(config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- g.Serve(ctx) }()
	r.gateway, r.url, r.admin = g, "http://"+g.proxyListener.Addr().String(), "http://"+g.adminListener.Addr().String()
	r.stop = sync.OnceFunc(func() {
		r.client.CloseIdleConnections()
		cancel()
		if <-served != nil {
			t.Error("the gateway did not stop cleanly")
		}
	})
	t.Cleanup(r.stop)
	return r
}

// writeSuite takes lines that may go on with the gateway section.
func (r *rig) writeSuite(suite string) {
	if !strings.Contains(suite, "gateway:") {
		suite = "gateway:\n  upstream: UPSTREAM\n  log: log.jsonl\n" + suite
	}
	if err := os.WriteFile(filepath.Join(r.dir, "suite.yaml"), []byte(strings.ReplaceAll(suite, "UPSTREAM", r.upstream.URL)), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) answer(script provider.Script) *rig {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script = script
	return r
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r reply) String() string { return fmt.Sprintf("%d %v %.900s", r.status, r.header, r.body) }

// open takes a URL or a path, optionally after a method, and headers as names and values in turn.
func (r *rig) open(ctx context.Context, target, body string, header ...string) (*http.Response, error) {
	method, target, hasMethod := strings.Cut(target, " ")
	if !hasMethod {
		method, target = http.MethodPost, method
	}
	if strings.HasPrefix(target, "/") {
		target = r.url + target
	}
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	return r.client.Do(request)
}

func (r *rig) call(target, body string, header ...string) reply {
	r.Helper()
	response, err := r.open(r.Context(), target, body, header...)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		r.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(content)}
}

// A mode is one API, streamed or not.
type mode struct {
	path     string
	api      wire.API
	streamed bool
}

var modes = []mode{
	{provider.Chat, wire.Chat, false}, {provider.Chat, wire.Chat, true}, {provider.Responses, wire.Responses, false}, {provider.Responses, wire.Responses, true},
	{provider.Anthropic, wire.Anthropic, false}, {provider.Anthropic, wire.Anthropic, true}, {provider.Gemini, wire.Gemini, false}, {provider.GeminiStream, wire.Gemini, true},
}

func (m mode) body(says provider.Reply) string {
	if m.streamed {
		return strings.Join(says.Events(m.path), "")
	}
	return says.Whole(m.path)
}

func (r *rig) relay(m mode, says provider.Reply) reply {
	r.Helper()
	if m.streamed {
		return r.answer(says.Serve).call(m.path, `{"stream":true}`)
	}
	return r.answer(says.Serve).call(m.path, "{}")
}

// received returns what a client would make of a body.
func received(t *testing.T, api wire.API, got reply) wire.Choice {
	t.Helper()
	documents := []string{got.body}
	if strings.HasPrefix(got.header.Get("Content-Type"), "text/event-stream") {
		documents = nil
		for line := range strings.Lines(got.body) {
			if data, ok := strings.CutPrefix(line, "data: {"); ok {
				documents = append(documents, "{"+data)
			}
		}
	}
	var decoder wire.Decoder
	var all wire.Reply
	decoder.Reset(api)
	for _, document := range documents {
		event, err := decoder.Reply(document)
		if err != nil {
			t.Fatal(err, document)
		}
		all.AddEvent(event)
	}
	return all.Choices()[0]
}

// stopped requires a refusal, and that none of the given text arrived.
func (r *rig) stopped(got reply, code string, absent ...string) {
	r.Helper()
	status := map[string]int{"assay_blocked": 400, "assay_undecided": 502, "assay_unguarded": 403}[code]
	streamed := got.status == http.StatusOK
	if !strings.Contains(got.body, `"`+code+`"`) || !streamed && status != 0 && (got.status != status || got.header.Get("X-Should-Retry") != "false") || got.header.Get(idHeader) == "" {
		r.Errorf("want %s, got %.900v", code, got)
	}
	for _, text := range absent {
		if strings.Contains(got.body, text) {
			r.Errorf("%q arrived in %.900s", text, got.body)
		}
	}
}

func (r *rig) holds(text string, wanted ...string) {
	r.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.Errorf("no %s in:\n%.3000s", want, text)
		}
	}
}

// eventually waits for what happens after a call. Its limit is only there to end a test that has failed.
func (r *rig) eventually(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting for", what)
		}
	}
}

func (r *rig) logged(got reply) (line string) {
	r.Helper()
	r.eventually("the log", func() bool {
		log, _ := os.ReadFile(filepath.Join(r.dir, "log.jsonl"))
		_, rest, _ := strings.Cut(string(log), `{"id":"`+cmp.Or(got.header.Get(idHeader), "none")+`"`)
		var whole bool
		line, _, whole = strings.Cut(rest, "\n")
		return whole
	})
	return line
}

func (r *rig) lastSent() provider.Call {
	r.Helper()
	calls := r.upstream.Calls()
	if len(calls) == 0 {
		r.Fatal("nothing went upstream")
	}
	return calls[len(calls)-1]
}

func texts(pieces string) []string { return strings.Split(pieces, "|") }
