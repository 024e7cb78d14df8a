package transaction

import (
	"cmp"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/scorers"
)

// A Policy is a suite, arranged for the order in which a call meets its checks. It is immutable.
type Policy struct {
	Program *engine.Program
	// Checks are in the order of a decision's verdicts.
	Checks []scorers.CheckInfo
	// MaxBodyBytes bounds a request, and a reply that is checked.
	MaxBodyBytes int
	// ReadsRequest is set where a check or the record needs the text of requests.
	ReadsRequest bool
	// AWS is set by a carrier, before the policy's first call. Without it, Bedrock's paths are refused.
	AWS AWSCodec

	routes           []Route
	allowPaths       []string
	mcpPaths         []string
	strippedPrefixes []string
	// blockReply is what answers a blocked chat in place of an error, or "".
	blockReply string

	// variants is nil unless some check has a when. leftOut is set on a variant, and has the places of the checks that it lacks.
	variants *variants
	leftOut  []int

	request, response stage
	observers         []Observer
	// requestSearches splits the request's plain checks.
	requestSearches *searches
	// scoredLive is the response's plain checks, with the observers that cost nothing beside them.
	scoredLive *checkGroup
	// searches is how many the response's plain checks make in a text as it arrives.
	searches int

	checksRequest bool
	// keepsText is set where a call's text is needed after the call, to observe or to record.
	keepsText bool
	// keepsRequest is set where the request's text is needed once it has been sent.
	keepsRequest bool
	// readsCleared is set where more than the searches need a section's text, so that even a cleared one is decoded.
	readsCleared bool
	// holdsAll is set where a blocking check needs the whole reply, and holdsTools where one needs its tool calls.
	holdsAll, holdsTools bool
}

// A stage holds the checks of one side of a call.
type stage struct {
	all *checkGroup
	// plain enforce and need no judge; judged enforce and need one.
	plain, judged *checkGroup
	// forbidding and redacting are some of plain.
	forbidding, redacting *checkGroup
	// masking are those of plain that put placeholders in a request. In a reply they redact.
	masking *checkGroup
	// onlyRedacting leaves the masks out of redacting.
	onlyRedacting *checkGroup
}

func (s stage) enforces() bool { return !isEmpty(s.plain) || !isEmpty(s.judged) }

func isEmpty(checks *checkGroup) bool { return len(checks.places) == 0 }

// NewPolicy arranges a program that was compiled for the gateway.
func NewPolicy(program *engine.Program) *Policy {
	p := newPolicy(program, program.Set())
	p.variants = newVariants(p.Checks)
	return p
}

// newPolicy takes those of the program's checks that apply.
func newPolicy(program *engine.Program, checks *scorers.Set) *Policy {
	settings := cmp.Or(program.Suite().Gateway, &engine.Gateway{})
	p := &Policy{
		Program:          program,
		Checks:           program.Set().Checks(),
		MaxBodyBytes:     suites.MaxBodyBytes(settings),
		routes:           customRoutes(settings.Routes),
		allowPaths:       settings.AllowPaths,
		mcpPaths:         withPathsBelow(settings.MCP),
		strippedPrefixes: strippedPrefixes(settings),
		request:          newStage(checks, traffic.Request),
		response:         newStage(checks, traffic.Response),
	}
	if settings.OnBlock != nil {
		p.blockReply = settings.OnBlock.Reply
	}
	p.addObservers(checks)
	p.requestSearches = newSearches(p.request.plain)
	p.searches = p.response.plain.searches()
	p.checksRequest = !isEmpty(p.request.all)
	p.keepsText = settings.Record != "" || len(p.observers) > 0
	p.keepsRequest = settings.Record != ""
	for _, c := range checks.Checks() {
		observesRequest := c.Action == traffic.Observe && c.Stage != traffic.Response
		p.keepsRequest = p.keepsRequest || c.Judge || c.Custom || observesRequest
		p.holdsTools = p.holdsTools || Holds(&c) && c.Tools
		p.holdsAll = p.holdsAll || Holds(&c) && !c.Tools
	}
	p.readsCleared = p.keepsText || p.keepsRequest || !isEmpty(p.requestSearches.others)
	p.ReadsRequest = p.checksRequest || p.keepsRequest
	return p
}

func isPlain(c scorers.CheckInfo) bool { return c.Action != traffic.Observe && !c.Judge }

// actionAt has a mask redact what the model itself writes, since no placeholder could stand for that.
func actionAt(side string, c scorers.CheckInfo) string {
	if c.Action == traffic.Mask && side == traffic.Response {
		return traffic.Redact
	}
	return c.Action
}

func newStage(checks *scorers.Set, side string) stage {
	return stage{
		all:        newCheckGroup(checks, side, nil),
		plain:      newCheckGroup(checks, side, isPlain),
		judged:     newCheckGroup(checks, side, func(c scorers.CheckInfo) bool { return c.Action != traffic.Observe && c.Judge }),
		forbidding: newCheckGroup(checks, side, func(c scorers.CheckInfo) bool { return isPlain(c) && c.Streams }),
		redacting:  newCheckGroup(checks, side, func(c scorers.CheckInfo) bool { return actionAt(side, c) == traffic.Redact }),
		masking:    newCheckGroup(checks, side, func(c scorers.CheckInfo) bool { return actionAt(side, c) == traffic.Mask }),

		onlyRedacting: newCheckGroup(checks, side, func(c scorers.CheckInfo) bool { return c.Action == traffic.Redact }),
	}
}

// addObservers groups the checks that only observe. Those that see every call
// share one pass, and each of the others is sampled or judged on its own.
func (p *Policy) addObservers(checks *scorers.Set) {
	applying := checks.Checks()
	// A search for fixed strings costs nothing more where an enforcing check makes one anyway.
	searchesAnyway := slices.ContainsFunc(applying, func(c scorers.CheckInfo) bool {
		return isPlain(c) && c.Literal && c.Stage != traffic.Request
	})
	isFree := func(c scorers.CheckInfo) bool {
		return searchesAnyway && c.Literal && c.Sample == 1 && c.Stage == traffic.Response
	}
	p.scoredLive = newCheckGroup(checks, traffic.Response, func(c scorers.CheckInfo) bool { return isPlain(c) || isFree(c) })

	add := func(sample float64, judged bool, pick func(scorers.CheckInfo) bool) {
		if slices.ContainsFunc(applying, pick) {
			request, response := newCheckGroup(checks, traffic.Request, pick), newCheckGroup(checks, traffic.Response, pick)
			p.observers = append(p.observers, Observer{Sample: sample, Judged: judged, request: request, response: response, searches: newSearches(request)})
		}
	}
	add(1, false, func(c scorers.CheckInfo) bool {
		return c.Action == traffic.Observe && !c.Judge && c.Sample == 1 && !isFree(c)
	})
	for _, c := range applying {
		if c.Action == traffic.Observe && (c.Judge || c.Sample < 1) {
			add(c.Sample, c.Judge, func(other scorers.CheckInfo) bool { return other.Index == c.Index })
		}
	}
}
