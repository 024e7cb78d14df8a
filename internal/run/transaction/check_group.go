package transaction

import (
	"cmp"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/scorers"
)

// Holds reports whether a check keeps a stream back until it ends: all of it, or with Tools, its tool calls.
func Holds(c *scorers.CheckInfo) bool {
	return c.Action == traffic.Block && c.Stage != traffic.Request && !c.Streams
}

// A checkGroup is the checks of one stage that a call meets at one moment. It is immutable.
type checkGroup struct {
	*scorers.Set
	checks []scorers.CheckInfo
	stage  string
	// places are where their verdicts are.
	places []int
	// none has no checks, so it scores every verdict as skipped.
	none *scorers.Set
}

// newCheckGroup takes the checks that pick accepts; with nil, all of the stage's.
func newCheckGroup(from *scorers.Set, stage string, pick func(scorers.CheckInfo) bool) *checkGroup {
	g := &checkGroup{Set: from.Select(stage, pick), stage: stage}
	g.checks = g.Checks()
	g.none = g.Select(stage, func(scorers.CheckInfo) bool { return false })
	for _, check := range g.checks {
		g.places = append(g.places, check.Place)
	}
	return g
}

// forRole narrows checks of the request to those that read a role's texts.
func (g *checkGroup) forRole(role string) *scorers.Set {
	return g.Select(traffic.Request, func(c scorers.CheckInfo) bool { return traffic.ReadsRole(role, c.Roles, c.Streams) })
}

// unscored returns a skipped verdict for each check of the suite, in the memory of reuse.
func (g *checkGroup) unscored(reuse []engine.Verdict) []engine.Verdict {
	return g.none.Score(nil, nil, reuse[:0])
}

// enforce returns the verdict that stops the call, a failure before an error, and whether any asks for a redaction.
func (g *checkGroup) enforce(verdicts []engine.Verdict) (redacts bool, stop *engine.Verdict) {
	for i, place := range g.places {
		v, action := &verdicts[place], actionAt(g.stage, g.checks[i])
		switch {
		case v.Status == engine.Fail && action == traffic.Mask:
			// The request is masked as a whole, once its sections have been mended.
		case v.Status == engine.Fail && action == traffic.Redact:
			redacts = true
		case v.Status == engine.Fail:
			return false, v
		case v.Status == engine.Error:
			stop = cmp.Or(stop, v)
		}
	}
	return redacts, stop
}

// first returns the first of the checks' verdicts that has the status, or nil.
func (g *checkGroup) first(status scorers.Status, verdicts []engine.Verdict) *engine.Verdict {
	for _, place := range g.places {
		if verdicts[place].Status == status {
			return &verdicts[place]
		}
	}
	return nil
}

// searches returns how many patterns and lists of values the checks follow through a text as it arrives.
func (g *checkGroup) searches() (searches int) {
	for _, check := range g.checks {
		searches += check.Searches
	}
	return searches
}

// countHits returns how many places in a text the forbidding checks would find, whatever their scopes.
func countHits(checks *scorers.Set, content string) int {
	guard := checks.Guard("")
	guard.Update(content, true)
	return guard.Hits
}
