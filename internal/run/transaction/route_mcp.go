package transaction

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/scorers"
)

// withPathsBelow adds to each pattern one for the paths below it, which many servers answer as they do the path itself.
func withPathsBelow(paths []string) (patterns []string) {
	for _, path := range paths {
		path = strings.TrimSuffix(LoosePath(path), "/")
		patterns = append(patterns, path, path+"/*")
	}
	return patterns
}

// mcpTreatment returns Refuse for a path that has nothing to do with MCP.
func (p *Policy) mcpTreatment(method, path string) Treatment {
	if p.mcpPaths == nil {
		return Refuse
	}
	if _, isDiscovery := DiscoveredPath(path); isDiscovery && method == "GET" {
		return CheckNothing
	}
	if text.MatchesAny(p.mcpPaths, LoosePath(path)) {
		return CheckMessages
	}
	return Refuse
}

var discoveryPaths = []string{
	"/.well-known/oauth-protected-resource",
	"/.well-known/oauth-authorization-server",
	"/.well-known/openid-configuration",
}

// DiscoveredPath reports whether a request asks how to sign in with OAuth, and for which path, if it names one.
func DiscoveredPath(target string) (path string, isDiscovery bool) {
	for _, prefix := range discoveryPaths {
		if rest, ok := strings.CutPrefix(target, prefix); ok && (rest == "" || rest[0] == '/' || rest[0] == '?') {
			return rest, true
		}
	}
	return "", false
}

// ReadsMCP reports whether any check reads MCP's messages. Those of a model's answer do not.
func (p *Policy) ReadsMCP() bool {
	return p.checksRequest || slices.ContainsFunc(p.response.all.checks, func(c scorers.CheckInfo) bool {
		return c.Streams || c.Tools
	})
}
