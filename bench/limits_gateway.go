//go:build linux

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zstd"

	"github.com/assay/assay/bench/provider"
)

// A limitCall is one call through a new gateway. What it leaves out is small and ordinary.
type limitCall struct {
	suite, path, headers, request string
	reply                         string
	replyHeaders                  []string
}

func (b bench) gatewayLimits() []limit {
	repeat, with := strings.Repeat, b.tryCall
	// The request fails the first check, which is left out for other teams.
	fromAnotherTeam := func(headers string) limitCall {
		return limitCall{
			suite:   "checks: [{type: not_contains, values: [PIANO], stage: request, when: {field: header.x-team, in: [strict]}}, {type: no_secrets}]",
			headers: headers, request: `{"messages":[{"role":"user","content":"PIANO"}]}`,
		}
	}
	return []limit{
		exactly("gateway: bytes in a request", 64<<20, "413", with(func(n int) limitCall {
			return limitCall{request: padded(`{"messages":[{"role":"user","content":"`, `"}]}`, n)}
		})),
		exactly("gateway: bytes in a reply", 64<<20, "502", with(func(n int) limitCall {
			return limitCall{reply: padded(`{"choices":[{"message":{"content":"`, `"}}]}`, n)}
		})),
		exactly("gateway: levels in a reply", 256, "deep", with(func(n int) limitCall { return limitCall{reply: `{"choices":[],"x":` + nested(n-1) + "}"} })),
		{"gateway: values in a request", 1<<21 - 10, 1 << 21, "values", with(func(n int) limitCall {
			return limitCall{request: `{"messages":[],"x":[` + repeat("[],", n) + "1]}"}
		})},
		{"gateway: values in a reply", 1<<21 - 10, 1 << 21, "values", with(func(n int) limitCall {
			return limitCall{reply: `{"choices":[],"x":[` + repeat("[],", n) + "1]}"}
		})},
		{"gateway: strings in a reply", 199_990, 200_001, "strings", with(func(n int) limitCall {
			return limitCall{reply: `{"choices":[{"message":{"content":"a","x":` + numberedList(`"a %d"`, n) + "}}]}"}
		})},
		{"gateway: bytes in a request's headers", 32<<10 - 200, 32 << 10, "32 KiB", with(func(n int) limitCall {
			return limitCall{headers: padded("X-Long: ", "\r\n", n)}
		})},
		{"gateway: bytes in a reply's headers", 64<<10 - 200, 64 << 10, "64 KiB", with(func(n int) limitCall {
			return limitCall{replyHeaders: []string{"X-Long", repeat("a", n)}}
		})},
		exactly("gateway: values for a when", 64, "assay_blocked", with(func(n int) limitCall { return fromAnotherTeam(numbered("X-Team: t%d\r\n", n)) })),
		exactly("gateway: bytes for a when", 2048, "assay_blocked", with(func(n int) limitCall {
			return fromAnotherTeam("X-Team: " + repeat("a", n) + "\r\n")
		})),
		{"gateway: bytes in a zstd window", 8 << 20, 16 << 20, "window", with(func(n int) limitCall {
			packer, _ := zstd.NewWriter(nil, zstd.WithWindowSize(n)) // both sizes are valid
			reply := padded(`{"choices":[{"message":{"content":"`, `"}}]}`, 2*n)
			return limitCall{reply: string(packer.EncodeAll([]byte(reply), nil)), replyHeaders: []string{"Content-Encoding", "zstd"}}
		})},
	}
}

func (b bench) mcpLimits() []limit {
	const (
		toolCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"f","arguments":{"a":`
		result   = `{"jsonrpc":"2.0","id":1,"result":{"content":`
		noResult = result + "[]}}"
	)
	mcp := func(request, reply string, replyHeaders ...string) limitCall {
		suite := "gateway: {mcp: [/mcp]}\nchecks: [{type: no_secrets, stage: both}]"
		return limitCall{suite: suite, path: "/mcp", request: request, reply: reply, replyHeaders: replyHeaders}
	}
	resultOf := func(size int) string { return padded(result+`[{"type":"text","text":"`, `"}]}}`, size) }
	with := b.tryCall
	return []limit{
		exactly("MCP: bytes in a request", 64<<20, "413", with(func(n int) limitCall { return mcp(padded(toolCall+`"`, `"}}}`, n), noResult) })),
		exactly("MCP: bytes in a reply", 64<<20, "max_body_mb", with(func(n int) limitCall { return mcp(toolCall+"1}}}", resultOf(n)) })),
		{"MCP: bytes in the last event of a longer stream", 64<<20 - 10, 64<<20 + 1, "max_body_mb", with(func(n int) limitCall {
			log := padded(`data: {"jsonrpc":"2.0","method":"notifications/message","params":{"data":"`, "\"}}\n\n", 1<<20)
			return mcp(toolCall+"1}}}", strings.Repeat(log, 100)+"data: "+resultOf(n)+"\n\n", "Content-Type", "text/event-stream")
		})},
		exactly("MCP: messages in a batch", 1000, "more than 1000", with(func(n int) limitCall {
			return mcp(numberedList(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, n), noResult)
		})),
		{"MCP: strings in a message", 199_990, 200_001, "more than 200000", with(func(n int) limitCall {
			return mcp(toolCall+"1}}}", result+numberedList(`{"type":"text","text":"a %d"}`, n)+"}}")
		})},
	}
}

func (b bench) tryCall(call func(n int) limitCall) func(int) (answer, error) {
	return func(n int) (answer, error) { return b.throughCappedGateway(call(n)) }
}

func (b bench) throughCappedGateway(call limitCall) (answer, error) {
	upstream := provider.NewServer(provider.Sends(http.StatusOK, cmp.Or(call.reply, `{"choices":[]}`), call.replyHeaders...))
	defer upstream.Close()
	address, err := freeAddress()
	if err != nil {
		return answer{}, err
	}
	cmd := b.capped("gateway", "suite", "--listen", address, "--admin", "127.0.0.1:0", "--upstream", upstream.URL)
	if err := errors.Join(b.save("suite", cmp.Or(call.suite, "checks: [{type: no_secrets, stage: both}]")), cmd.Start()); err != nil {
		return answer{}, err
	}
	got, err := call.send(address)
	return got, errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait())
}

func (call limitCall) send(address string) (answer, error) {
	conn, err := dialWhenUp(address)
	if err != nil {
		return answer{}, err
	}
	defer conn.Close()
	request := cmp.Or(call.request, `{"messages":[]}`)
	// A refusal may come, and the connection close, before all of the request has been written.
	go fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s",
		cmp.Or(call.path, provider.Chat), call.headers, len(request), request)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	// A stream's refusal is at its end.
	end := string(body[max(len(body)-600, 0):])
	served := response.StatusCode == http.StatusOK && !strings.Contains(end, `"error"`)
	return answer{response.Status + " " + end, served}, err
}
