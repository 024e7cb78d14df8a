package suiteconf

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/yamlconf"
)

// An Upstream is where the gateway sends the calls under one path prefix. A URL alone stands for {url: URL}.
type Upstream struct {
	URL         string `key:"url" doc:"where the calls go"`
	StripPrefix bool   `key:"strip_prefix" doc:"leave the prefix out of the path that is sent"`
	Sign        string `key:"sign" doc:"aws, to sign calls to Bedrock with the keys in the gateway's environment"`
}

// SignAWS is the one way that the gateway can sign.
const SignAWS = "aws"

// Upstreams reads gateway.upstream as each path prefix's upstream.
func Upstreams(setting json.RawMessage) (map[string]Upstream, problem.List) {
	const path = "gateway.upstream"
	if setting == nil {
		return nil, nil
	}
	var url string
	if json.Unmarshal(setting, &url) == nil {
		return map[string]Upstream{"/": {URL: url}}, nil
	}
	var problems problem.List
	var entries map[string]json.RawMessage
	if json.Unmarshal(setting, &entries) != nil || len(entries) == 0 {
		problems.Add(path, problem.WrongType, `"upstream" must be a URL, or path prefixes with their URLs`, "")
		return nil, problems
	}
	upstreams := map[string]Upstream{}
	for _, prefix := range slices.Sorted(maps.Keys(entries)) {
		upstream, mistakes := readUpstream(entries[prefix])
		for _, mistake := range mistakes {
			problems.Add(path, mistake.Code, "under "+prefix+": "+mistake.Message, mistake.Hint)
		}
		upstreams[prefix] = upstream
	}
	return upstreams, problems
}

func readUpstream(entry json.RawMessage) (Upstream, problem.List) {
	var upstream Upstream
	var d yamlconf.Decoder
	switch jsonscan.First(string(entry)) {
	case '"':
		upstream.URL = jsonscan.Text(string(entry))
	case '{':
		if root := d.Parse(entry); root != nil {
			d.Struct(root, "", &upstream)
		}
	}
	if upstream.URL == "" && len(d.Problems) == 0 {
		d.Problems.Add("", problem.BadValue, "there is no URL", "write a URL, or {url: URL, strip_prefix: true}")
	}
	if upstream.Sign != "" && upstream.Sign != SignAWS {
		d.Problems.Add("", problem.BadValue, `"sign" can only be aws`, "write sign: aws, or leave it out to pass on the client's own credentials")
	}
	return upstream, d.Problems
}
