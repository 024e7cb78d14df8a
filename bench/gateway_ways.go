//go:build linux

package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/bench/provider"
)

// callBytes is about how much text each cell sends through the gateway.
const callBytes = 1 << 20

var personal = regexp.MustCompile(`@|\d{3}[ .-]\d{4}|(?i)confidential|as an? (ai|assistant)`)

func (b bench) gatewayWays() (ways []way) {
	for _, api := range [][3]string{
		{"Chat", provider.Chat, provider.Chat}, {"Responses", provider.Responses, provider.Responses},
		{"Anthropic", provider.Anthropic, provider.Anthropic}, {"Gemini", provider.Gemini, provider.GeminiStream},
	} {
		ways = append(ways, way{"gateway " + api[0], b.throughGateway(api[1], false)}, way{"gateway " + api[0] + " stream", b.throughGateway(api[2], true)})
	}
	return ways
}

// throughGateway sends a typical reply again and again. Checks that would stop it only observe.
func (b bench) throughGateway(path string, streams bool) func(cell) (time.Duration, error) {
	return func(c cell) (time.Duration, error) {
		if c.perCase || c.rows == 2 || c.input.escaped {
			return 0, errSkip
		}
		var reply provider.Reply
		text := slices.SortedFunc(slices.Values(c.input.replies), func(a, b string) int { return len(a) - len(b) })[len(c.input.replies)/2]
		// The long ones would be blocked for a few of their words.
		text = personal.ReplaceAllString(text, "someone")
		for piece := range slices.Chunk([]rune(text), 5) {
			reply.Text = append(reply.Text, string(piece))
		}
		l := load{path: path, calls: min(callBytes/len(text), 2000), connections: 8, events: []string{reply.Whole(path)}}
		if streams {
			l.calls, l.events = max(l.calls/4, 2), reply.Events(path)
		}
		if c.few {
			l.calls = min(l.calls, fewRows)
		}
		suite := observing(c.suite())
		spent, err := b.proxied(l, func(listen string, upstream *url.URL) (*exec.Cmd, error) { return b.gatewayOn(suite, listen, upstream) })
		return spent.serving * time.Duration(c.rows) / time.Duration(l.calls), err
	}
}

func observing(suite string) string {
	for kind := range strings.FieldsSeq("exact_match contains matches is_json json_schema number word_count levenshtein plugin") {
		suite = strings.ReplaceAll(suite, "{type: "+kind+",", "{action: observe, type: "+kind+",")
	}
	return suite
}

func (b bench) gatewayOn(suite, listen string, upstream *url.URL) (*exec.Cmd, error) {
	path := filepath.Join(b.scratch, "gateway.yaml")
	return exec.Command(b.assay, "gateway", path, "--listen", listen, "--admin", "127.0.0.1:0", "--upstream", upstream.String()), os.WriteFile(path, []byte(suite), 0o600)
}
