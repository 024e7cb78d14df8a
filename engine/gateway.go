package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonpath"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/suiteconf"
)

// Gateway holds the settings of `assay gateway`.
type Gateway struct {
	Listen string `key:"listen" doc:"the proxy's address; default: 127.0.0.1:8080"`
	Admin  string `key:"admin" doc:"the address of health, metrics and the live page; default: 127.0.0.1:8081"`
	// Upstream is a URL as a JSON string, or an object from path prefix to a URL or to {"url": URL, "strip_prefix": true}.
	Upstream    json.RawMessage `key:"upstream" doc:"a URL, or path prefixes with their URLs"`
	Log         string          `key:"log" doc:"a file of verdicts, with no text; - for standard output"`
	Record      string          `key:"record" doc:"a file of cases, with text"`
	Routes      []Route         `key:"routes" doc:"agents' own JSON endpoints"`
	MCP         []string        `key:"mcp" doc:"paths that carry MCP's Streamable HTTP; * stands for any text"`
	AllowPaths  []string        `key:"allow_paths" doc:"paths to forward unchecked; * stands for any text"`
	OnBlock     *OnBlock        `key:"on_block" doc:"what a blocked chat gets in place of an error: {reply: TEXT}"`
	MaxBodyMB   *int            `key:"max_body_mb" doc:"bounds a request, and a reply or stream that is checked; default: 64"`
	MaxMemoryMB *int            `key:"max_memory_mb" doc:"bounds the memory for all bodies under way; default: 512"`
}

// OnBlock says how the gateway answers a chat that a check has blocked.
type OnBlock struct {
	Reply string `key:"reply" doc:"the text of an ordinary reply, which has the API's finish reason for a refusal"`
}

// A Route says where the text is in an endpoint's requests and responses.
type Route struct {
	Path   string `key:"path"`
	Input  string `key:"input"`
	Output string `key:"output"`
}

var switchWords = []string{"true", "false", "yes", "no", "on", "off", "none"}

// checkFileName refuses a switch, since record: false would keep all traffic in a file named false.
func checkFileName(name, key, example string, problems *problem.List) {
	if slices.Contains(switchWords, strings.ToLower(name)) {
		hint := fmt.Sprintf("write %s: %s, or remove it to keep no %[1]s", key, example)
		problems.Add("gateway."+key, problem.WrongType, fmt.Sprintf("%q must be a file's name, not %s", key, name), hint)
	}
}

func (g *Gateway) check(problems *problem.List) {
	if g == nil {
		return
	}
	if g.OnBlock != nil && strings.TrimSpace(g.OnBlock.Reply) == "" {
		problems.Add("gateway.on_block", problem.Missing, `"on_block" needs the text of its reply`, `write it as in {reply: "I can't help with that."}`)
	}
	within(g.MaxBodyMB, 1, 1024, "gateway.max_body_mb", problems)
	within(g.MaxMemoryMB, 1, 1<<20, "gateway.max_memory_mb", problems)
	checkFileName(g.Log, "log", "decisions.jsonl", problems)
	checkFileName(g.Record, "record", "traffic.jsonl", problems)
	upstreams, mistakes := suiteconf.Upstreams(g.Upstream)
	*problems = append(*problems, mistakes...)
	checkPath := func(path, setting string) {
		if !strings.HasPrefix(path, "/") {
			problems.Add(setting, problem.BadValue, "a path must start with /", "write the path that clients ask the gateway for, with no host")
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(upstreams)) {
		checkPath(prefix, "gateway.upstream")
		// Elsewhere * is a wildcard. Here it would match nothing, and the calls would go to another upstream, keys and all.
		if strings.Contains(prefix, "*") {
			problems.Add("gateway.upstream", problem.BadValue, fmt.Sprintf("the prefix %q cannot hold *", prefix), "remove it; a prefix takes every path below it")
		}
		checkURL(upstreams[prefix].URL, "gateway.upstream", problems)
	}
	for i, path := range g.AllowPaths {
		checkPath(path, problem.Join("gateway.allow_paths", i))
	}
	for i, path := range g.MCP {
		checkPath(path, problem.Join("gateway.mcp", i))
	}
	for i, route := range g.Routes {
		setting := problem.Join("gateway.routes", i)
		_, inputErr := jsonpath.Parse(route.Input)
		_, outputErr := jsonpath.Parse(route.Output)
		checkPath(route.Path, setting+".path")
		if route.Input == "" || route.Output == "" || inputErr != nil || outputErr != nil {
			problems.Add(setting, problem.BadValue, "a route needs the JSON paths of its input and its output", "write it as in {path: /chat, input: message, output: reply}")
		}
	}
}
