package transaction

import (
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonpath"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
)

// A Route is what the gateway does with one kind of request. Its zero value refuses.
type Route struct {
	Treatment Treatment
	// API is the format of the call, and of any refusal.
	API wire.API
	// Model is set where the path names it.
	Model string

	// conversation is set where the request's input is a history, whose earlier turns can be withheld.
	conversation bool
	// geminiStream is set where the reply is a stream, whatever its content type.
	geminiStream bool
	// awsStream is set where the path asks for AWS's event stream.
	awsStream bool
	// countsTokens is set on Bedrock's CountTokens, whose request holds another.
	countsTokens bool

	// These describe a route of the suite's own.
	pattern       string
	input, output jsonpath.Path
}

// A Treatment says which sides of a call are checked.
type Treatment uint8

// The treatments.
const (
	Refuse Treatment = iota
	CheckBoth
	// CheckRequest is for a call whose reply holds nothing that a model wrote.
	CheckRequest
	CheckNothing
	// CheckMessages is for MCP, each of whose messages is a [Passage].
	CheckMessages
)

func customRoutes(settings []engine.Route) []Route {
	var routes []Route
	for _, s := range settings {
		r := Route{Treatment: CheckBoth, API: wire.Custom, conversation: true, pattern: strings.TrimSuffix(s.Path, "/")}
		r.input, _ = jsonpath.Parse(s.Input) // the engine has checked both
		r.output, _ = jsonpath.Parse(s.Output)
		routes = append(routes, r)
	}
	return routes
}

// An ending is how the paths of one endpoint end.
type ending struct {
	suffix string
	route  Route
}

var textOnlyInRequest = []ending{
	{"/count_tokens", Route{API: wire.Anthropic, conversation: true}},
	{"/input_tokens", Route{API: wire.Responses, conversation: true}},
	{":countTokens", Route{API: wire.Gemini, conversation: true}},
	{"/api/show", Route{API: wire.Ollama}},
	{"/api/embed", Route{API: wire.Ollama}},
	{"/api/embeddings", Route{API: wire.Ollama}},
	{"/embeddings", Route{API: wire.Chat}},
	{"/moderations", Route{API: wire.Chat}},
	{":embedContent", Route{API: wire.Gemini}},
	{":batchEmbedContents", Route{API: wire.Gemini}},
}

// Route decides by a path whose escapes have been decoded. It refuses one that
// the upstream might read as another.
func (p *Policy) Route(method, path string) Route {
	path = strings.TrimSuffix(path, "/")
	if isAmbiguous(path) {
		return Route{}
	}
	if method == "OPTIONS" {
		return Route{Treatment: CheckNothing}
	}
	if treatment := p.mcpTreatment(method, path); treatment != Refuse {
		return Route{Treatment: treatment}
	}
	for _, r := range p.routes {
		if text.MatchesAny([]string{r.pattern}, path) {
			return r
		}
	}
	r := p.providerRoute(method, path)
	if r.API == wire.Gemini {
		r.Model, _, _ = strings.Cut(path[strings.LastIndexByte(path, '/')+1:], ":")
	}
	return r
}

func (p *Policy) providerRoute(method, path string) Route {
	ends := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
	has := func(part string) bool { return strings.Contains(path, part) }
	reads := method == "GET" || method == "HEAD"

	if r, found := p.cloudRoute(method, path); found {
		return r
	}
	i := slices.IndexFunc(textOnlyInRequest, func(e ending) bool { return ends(e.suffix) })
	if i >= 0 && method == "POST" {
		r := textOnlyInRequest[i].route
		r.Treatment = p.requestTreatment(path)
		return r
	}

	r := Route{Treatment: CheckBoth, conversation: true}
	switch {
	case ends("/chat/completions"), reads && has("/chat/completions/"):
		r.API = wire.Chat
	case ends("/responses"), has("/responses/") && !ends("/input_items"):
		r.API = wire.Responses
		if method == "DELETE" {
			r.Treatment = CheckNothing
		}
	case ends("/messages"):
		r.API = wire.Anthropic
	case ends(":generateContent"):
		r.API = wire.Gemini
	case ends(":streamGenerateContent"):
		r.API, r.geminiStream = wire.Gemini, true
	// An operation under a model holds what the model generated.
	case reads && (ends("/models") || strings.Contains(p.unprefixed(path), "/models/") && !has("/operations")):
		r.Treatment = CheckNothing
	case text.MatchesAny(p.allowPaths, path):
		r.Treatment = CheckNothing
	default:
		return commonNameRoute(method, path)
	}
	return r
}

func strippedPrefixes(settings *engine.Gateway) (prefixes []string) {
	upstreams, _ := suiteconf.Upstreams(settings.Upstream) // the engine has checked it
	for prefix, upstream := range upstreams {
		if upstream.StripPrefix {
			prefixes = append(prefixes, strings.TrimSuffix(prefix, "/"))
		}
	}
	return prefixes
}

// unprefixed leaves out a prefix that the upstream is not sent, and that so says nothing of what it is asked for.
func (p *Policy) unprefixed(path string) string {
	longest := 0
	for _, prefix := range p.strippedPrefixes {
		if strings.HasPrefix(path, prefix+"/") {
			longest = max(longest, len(prefix))
		}
	}
	return path[longest:]
}

// LoosePath returns what all spellings of a path have in common, to a server that ignores
// letter case and repeated slashes, as many do. The path's escapes have been decoded.
func LoosePath(path string) string { return strings.ToLower(withSingleSlashes(path)) }

// withSingleSlashes also leaves out a final one.
func withSingleSlashes(path string) string {
	if strings.HasPrefix(path, "/") && !strings.HasSuffix(path, "/") && !strings.Contains(path, "//") {
		return path
	}
	return "/" + strings.Join(strings.FieldsFunc(path, func(r rune) bool { return r == '/' }), "/")
}

func isAmbiguous(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "." || segment == ".." {
			return true
		}
	}
	return strings.ContainsFunc(path, func(r rune) bool {
		return r <= ' ' || r == ';' || r == '#' || r == '?' || r == '\\' || r == '%'
	})
}
