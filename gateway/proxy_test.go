package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/bench/provider"
)

var hello = provider.Reply{Text: texts("Hel|lo")}

func TestHeadersAndLargeRequestsPassThrough(t *testing.T) {
	r, long := newRig(t, "checks: [{type: no_secrets, stage: both}]"), strings.Repeat("h", 16<<10)
	r.answer(provider.Sends(201, hello.Whole(provider.Chat), "X-Long", long, "Set-Cookie", "a=1", "Connection", "X-Hop", "X-Hop", "1"))
	body := `{"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,` + strings.Repeat("A", 20<<20) + `"}}]}]}`
	const target = "/openai//a%2Fb/chat/completions?key=SECRET&b=%20"
	got := r.call(target, body, "Authorization", "Bearer SECRET", "X-Long", long, "User-Agent", "", "Connection", "X-Hop", "X-Hop", "1",
		"Traceparent", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	sent := r.upstream.Calls()[0]
	if sent.Body != body || sent.RequestURI != target || sent.Header.Get("Authorization") != "Bearer SECRET" || sent.Header.Get("X-Long") != long ||
		sent.Header.Get("X-Hop")+sent.Header.Get("User-Agent")+sent.Header.Get("Content-Type") != "" || "http://"+sent.Host != r.upstream.URL {
		t.Errorf("the upstream got %s %.40v", sent.RequestURI, sent.Header)
	}
	if got.status != 201 || got.header.Get("X-Long") != long || got.header.Get("Set-Cookie") != "a=1" || got.header.Get("X-Hop") != "" {
		t.Errorf("the client got %.40v", got)
	}
	if line := r.logged(got); strings.Contains(line, "SECRET") || !strings.Contains(line, `"trace_id":"0af7651916cd43dd8448eb211c80319c"`) {
		t.Error(line)
	}
	if got := r.call(provider.Chat, "{}", "X-Long", long+long); got.status != http.StatusRequestHeaderFieldsTooLarge {
		t.Error(got.status)
	}
}

func TestPaths(t *testing.T) {
	r := newRig(t, "gateway:\n  allow_paths: [/v1/files*]\n  upstream: {/: UPSTREAM/a, /v1/messages: UPSTREAM/b/}\n"+blocksWord).answer(provider.Sends(200, "PIANO-7741"))
	for target, want := range map[string]string{
		"GET /v1/models": "/a/v1/models", "GET /v1beta/models/m": "/a/v1beta/models/m", "/v1/embeddings": "/a/v1/embeddings",
		"/v1/messages/count_tokens": "/b/v1/messages/count_tokens", "GET /v1/files/1": "/a/v1/files/1",
	} {
		if got, calls := r.call(target, ""), r.upstream.Calls(); got.body != "PIANO-7741" || calls[len(calls)-1].URL.Path != want {
			t.Errorf("%s: got %v from %s", target, got, calls[len(calls)-1].URL)
		}
	}
	before := len(r.upstream.Calls())
	for _, target := range []string{
		"/v1/edits", "/v1/models/m:predict", "GET /v1/batches/1", "GET /v1/models/../batches/1", "GET /v1/models/%2e%2e/batches/1",
		"/v1/edits;/embeddings", "/v1/edits%3F/embeddings", "/v1/edits?a=/embeddings", "/v1/files/../edits",
	} {
		got := r.call(target, "{}")
		r.stopped(got, "assay_unguarded")
		r.holds(got.body, "allow_paths")
	}
	if len(r.upstream.Calls()) != before {
		t.Error("a refused path reached the upstream")
	}
}

func TestAPostIsSentExactlyOnce(t *testing.T) {
	r := newRig(t, blocksWord).answer(hello.Serve)
	for i := range 20 {
		got := r.call(provider.Chat, "{}")
		r.logged(got)
		if got.status != 200 || len(r.upstream.Calls()) != i+1 {
			t.Fatalf("after the pooled connection closed: %v", got)
		}
		r.upstream.CloseClientConnections()
	}
	r.call(provider.Chat, "{}")
	if got := r.answer(provider.Resets).call(provider.Chat, "{}"); got.status != 502 || len(r.upstream.Calls()) != 22 {
		t.Errorf("%d calls, and got %v", len(r.upstream.Calls()), got)
	}
}

func TestAClientThatLeavesStopsASilentUpstream(t *testing.T) {
	for _, first := range []provider.Script{func(http.ResponseWriter, provider.Call) {}, provider.Streams(hello.Events(provider.Chat)[:2]...)} {
		ctx, leave := context.WithCancel(t.Context())
		closed := make(chan struct{})
		r := newRig(t, blocksWord).answer(func(w http.ResponseWriter, call provider.Call) {
			first(w, call)
			leave()
			provider.Hangs(w, call)
			close(closed)
		})
		if response, err := r.open(ctx, provider.Chat, "{}"); err == nil {
			_ = response.Body.Close()
		}
		<-closed
	}
}

func TestAStopDrainsStreams(t *testing.T) {
	proceed, events := make(chan struct{}), hello.Events(provider.Chat)
	r := newRig(t, blocksWord).answer(func(w http.ResponseWriter, call provider.Call) {
		provider.Streams(events[0])(w, call)
		<-proceed
		provider.Streams(events[1:]...)(w, call)
	})
	response, err := r.open(t.Context(), provider.Chat, "{}")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var stopping sync.WaitGroup
	stopping.Go(r.stop)
	r.eventually("the drain", func() bool {
		return r.call("GET "+r.admin+"/healthz", "", "Connection", "close").status == http.StatusServiceUnavailable
	})
	close(proceed)
	if body, err := io.ReadAll(response.Body); err != nil || string(body) != strings.Join(events, "") {
		t.Error(string(body), err)
	}
	stopping.Wait()
	r.holds(r.logged(reply{header: response.Header}), `"outcome":"forwarded"`)
}

func TestASoakLeavesNothingBehind(t *testing.T) {
	openFiles := func() int {
		files, _ := os.ReadDir("/dev/fd")
		return len(files)
	}
	goroutines, files := runtime.NumGoroutine(), openFiles()
	r := newRig(t, blocksWord).answer(func(w http.ResponseWriter, call provider.Call) {
		events := provider.Reply{Text: texts("a|b|" + call.Body)}.Events(provider.Chat)
		provider.Streams(events[:2]...)(w, call)
		map[string]provider.Script{"reset": provider.Resets, "hang": provider.Hangs, "junk": provider.Streams("data: {\n\n"),
			"fine": provider.Streams(events[2:]...), "PIANO-7741": provider.Streams(events[2:]...)}[call.Body](w, call)
	})
	var clients sync.WaitGroup
	for client := range 16 {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(uint64(client), 1))
			for range 40 {
				kind := texts("fine|fine|reset|hang|junk|PIANO-7741")[random.IntN(6)]
				response, err := r.open(t.Context(), provider.Chat, kind)
				if err != nil {
					t.Error(err)
					return
				}
				if kind == "hang" || random.IntN(4) == 0 {
					_, _ = bufio.NewReader(response.Body).ReadString('\n')
				} else if body, _ := io.ReadAll(response.Body); strings.HasSuffix(string(body), "[DONE]\n\n") != (kind == "fine") {
					t.Errorf("%s: %s", kind, body)
				}
				_ = response.Body.Close()
			}
		})
	}
	clients.Wait()
	r.eventually("every call to end", func() bool {
		return strings.Contains(r.call("GET "+r.admin+"/metrics", "").body, "\nassay_calls_in_flight 0\n")
	})
	r.stop()
	r.upstream.Close()
	// fasthttp's own janitors, one for each server and one for the date, end by their timers.
	r.eventually(fmt.Sprint(goroutines, " goroutines and ", files, " files"), func() bool { return runtime.NumGoroutine() <= goroutines+3 && openFiles() <= files+2 })
}
