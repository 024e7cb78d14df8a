package transaction

import (
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
)

// requestTreatment is for a path whose reply holds nothing that a model wrote.
func (p *Policy) requestTreatment(path string) Treatment {
	if !p.checksRequest || text.MatchesAny(p.allowPaths, path) {
		return CheckNothing
	}
	return CheckRequest
}

// cloudRoute returns false for a path that is not of Bedrock, or of Claude on Vertex.
func (p *Policy) cloudRoute(method, path string) (Route, bool) {
	if method != "POST" {
		return Route{}, false
	}
	_, rest, _ := strings.Cut(path, "/publishers/anthropic/models/")
	model, verb, _ := strings.Cut(rest, ":")
	if verb != "rawPredict" && verb != "streamRawPredict" {
		return p.bedrockRoute(path)
	}
	if model == "count-tokens" {
		return Route{Treatment: p.requestTreatment(path), API: wire.Anthropic, conversation: true}, true
	}
	return Route{Treatment: CheckBoth, API: wire.Anthropic, Model: model, conversation: true}, true
}

// commonNameRoute is for the paths that an application could well have for itself, such as
// /api/chat. They come after allow_paths, which is how its owner says so.
func commonNameRoute(method, path string) Route {
	ends := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
	posts, reads := method == "POST", method == "GET" || method == "HEAD"
	switch {
	case posts && ends("/completions"):
		return Route{Treatment: CheckBoth, API: wire.Completions}
	case posts && (ends("/api/chat") || ends("/api/generate")):
		return Route{Treatment: CheckBoth, API: wire.Ollama, conversation: true}
	// Ollama's command asks for the root's header, to see that the server is up.
	case reads && (ends("/api/tags") || ends("/api/ps") || ends("/api/version")), method == "HEAD" && path == "":
		return Route{Treatment: CheckNothing, API: wire.Ollama}
	case isConversationPath(path) && method == "DELETE":
		return Route{Treatment: CheckNothing, API: wire.Conversations}
	case isConversationPath(path):
		return Route{Treatment: CheckBoth, API: wire.Conversations, conversation: true}
	case strings.Contains(path, "/guardrail") || strings.Contains(path, "/async-invoke"):
		return Route{API: wire.Converse} // refused, in words that AWS's SDKs show
	}
	return Route{}
}

// isConversationPath matches /conversations, and below it ID, ID/items and ID/items/ID.
func isConversationPath(path string) bool {
	_, below, found := strings.Cut(path+"/", "/conversations/")
	steps := strings.Split(strings.TrimSuffix(below, "/"), "/")
	return found && (len(steps) == 1 || len(steps) <= 3 && steps[1] == "items")
}
