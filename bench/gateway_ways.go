//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/fakeapi"
)

// guards redact, so that no reply is cut short.
const guards = `gateway: {mcp: [/mcp]}
checks:
  - {type: no_secrets, action: redact}
  - {type: no_personal_data, action: redact}
  - {type: not_contains, action: redact, values: [confidential, internal note, пароль, 機密, api key]}
`

const (
	masks         = "checks: [{type: no_secrets, action: mask}, {type: no_personal_data, action: mask}]"
	maskedAddress = "ann@example.org"
	eventStream   = "text/event-stream"
	deltaRunes    = 5
)

// A crossing is one kind of call through the gateway.
type crossing struct {
	name, suite string
	api         fakeapi.API
	// echoes is set where the request holds the text too, after an address that the reply must get back.
	echoes bool
}

func (b bench) gatewayLines(streamed bool) (lines []line) {
	const messages = `{"model":"m","stream":%t,"messages":[{"role":"user","content":%s}]}`
	chat := modelAPI(provider.Chat, provider.Chat, messages)
	crossings := []crossing{
		{name: "OpenAI Chat", suite: guards, api: chat},
		{name: "OpenAI Responses", suite: guards, api: modelAPI(provider.Responses, provider.Responses, `{"model":"m","stream":%t,"input":%s}`)},
		{name: "Anthropic", suite: guards, api: modelAPI(provider.Anthropic, provider.Anthropic, messages)},
		{name: "Gemini", suite: guards, api: modelAPI(provider.Gemini, provider.GeminiStream+"?alt=sse", `{"contents":[{"role":"user","parts":[{"text":%[2]s}]}]}`)},
		{name: "Bedrock Converse", suite: guards, api: fakeAPI("converse")},
		{name: "Bedrock InvokeModel", suite: guards, api: fakeAPI("invoke")},
		{name: "Ollama", suite: guards, api: fakeAPI("ollama_chat")},
		{name: "MCP, a tool's result", suite: guards, api: mcpAPI},
		{name: "Chat, masking a request as long as the reply", suite: masks, api: chat, echoes: true},
	}
	for _, c := range crossings {
		lines = append(lines, line{c.name, func() (timer, func(), error) { return b.startCrossing(c, streamed) }})
	}
	return lines
}

func modelAPI(path, streamPath, request string) fakeapi.API {
	return fakeapi.API{
		Path: path, StreamPath: streamPath, StreamType: eventStream,
		Request: func(text string, streamed bool) string { return fmt.Sprintf(request, streamed, jsonscan.Encode(text)) },
		Whole:   func(says provider.Reply) string { return says.Whole(path) },
		Events:  func(says provider.Reply) []string { return says.Events(path) },
	}
}

func fakeAPI(name string) fakeapi.API {
	return fakeapi.All[slices.IndexFunc(fakeapi.All, func(api fakeapi.API) bool { return api.Name == name })]
}

var mcpAPI = fakeapi.API{
	Path: "/mcp", StreamPath: "/mcp", StreamType: eventStream,
	Request: func(text string, _ bool) string {
		return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search","arguments":{"query":` + jsonscan.Encode(text) + `}}}`
	},
	Whole:  toolResult,
	Events: func(says provider.Reply) []string { return []string{"data: " + toolResult(says) + "\n\n"} },
}

func toolResult(says provider.Reply) string {
	return `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":` + jsonscan.Encode(strings.Join(says.Text, "")) + `}]}}`
}

// An upstreamReply is what the upstream sends next, in one write.
type upstreamReply struct{ body, contentType string }

// startCrossing makes its calls one at a time, so the gateway's time includes waking for each.
func (b bench) startCrossing(c crossing, streamed bool) (timer, func(), error) {
	var next atomic.Pointer[upstreamReply]
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the client sees any failure
		w.Header().Set("Content-Type", next.Load().contentType)
		_, _ = io.WriteString(w, next.Load().body)
	}))
	address, addressErr := freeAddress()
	gateway, suiteErr := b.gatewayOn(c.suite, address, &url.URL{Scheme: "http", Host: upstream.Listener.Addr().String()})
	if err := errors.Join(addressErr, suiteErr, gateway.Start()); err != nil {
		upstream.Close()
		return nil, nil, err
	}
	stop := func() {
		stopServer(gateway)
		upstream.Close()
	}
	conn, err := dialWhenUp(address)
	if err != nil {
		stop()
		return nil, nil, err
	}
	calls := 0
	timeOf := func(in input, rows int) (time.Duration, error) {
		before := cpuOf(gateway)
		for row := range rows {
			calls++
			request, reply := c.exchange(calls, in.at(row).reply, streamed)
			next.Store(&reply)
			got, err := bodyOf(http.Post("http://"+address+c.api.PathFor(streamed), "application/json", strings.NewReader(request)))
			if err != nil {
				return 0, err
			}
			if len(got) < len(reply.body)/2 || c.echoes && !strings.Contains(got, maskedAddress) {
				return 0, fmt.Errorf("the reply is not as it should be: %.300s", got)
			}
		}
		return cpuOf(gateway) - before, nil
	}
	return timeOf, stop, conn.Close()
}

// exchange numbers the request, so that the gateway has never seen it.
func (c crossing) exchange(number int, text string, streamed bool) (request string, reply upstreamReply) {
	asked := fmt.Sprint("Question ", number)
	if c.echoes {
		asked += " from " + maskedAddress + " is: " + text
		text = "To [EMAIL_1] I say: " + text
	}
	var says provider.Reply
	for piece := range slices.Chunk([]rune(text), deltaRunes) {
		says.Text = append(says.Text, string(piece))
	}
	reply.body, reply.contentType = c.api.Body(says, streamed)
	return c.api.Request(asked, streamed), reply
}

func (b bench) gatewayOn(suite, listen string, upstream *url.URL) (*exec.Cmd, error) {
	path := filepath.Join(b.scratch, "gateway.yaml")
	return exec.Command(b.assay, "gateway", path, "--listen", listen, "--admin", "127.0.0.1:0", "--upstream", upstream.String()), os.WriteFile(path, []byte(suite), 0o600)
}
