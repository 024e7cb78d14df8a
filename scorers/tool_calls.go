package scorers

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/assay/assay/internal/problem"
	"github.com/assay/assay/internal/text"
)

// ToolCalls passes when the model called only the tools that it may. In a name,
// * stands for any text.
type ToolCalls struct {
	Allow    []string `key:"allow" doc:"the only tools that may be called"`
	Deny     []string `key:"deny" doc:"tools that must not be called, in any letter case"`
	MaxCalls *int     `key:"max_calls" doc:"the most calls in one reply"`
}

func (s ToolCalls) compile(b *builder) grader {
	b.Tools = true
	limit, allow := b.bound("max_calls", s.MaxCalls, math.MaxInt), slices.Clone(s.Allow)
	if s.Allow == nil && s.Deny == nil && s.MaxCalls == nil {
		b.report("", problem.Missing, `the check needs "allow", "deny" or "max_calls"`, "")
	}
	if s.Allow != nil && len(s.Allow) == 0 || s.Deny != nil && len(s.Deny) == 0 {
		b.report("", problem.Empty, "a list of tools is empty", "to allow none, write max_calls: 0")
	}
	if b.extract.find != nil {
		b.report("extract", problem.Conflict, `"extract" reads the output, and this check the tool calls`, "remove it")
	}
	var deny []string
	for _, name := range s.Deny {
		deny = append(deny, text.Fold(name))
	}
	return func(in subject, v *Verdict) {
		calls, refused := in.current.ToolCalls, 0
		for i, call := range calls {
			if allow != nil && !text.MatchesAny(allow, call.Name) || text.MatchesAny(deny, text.Fold(text.Strip(call.Name))) {
				if refused++; v.room() > 0 {
					v.Spans = append(v.Spans, Span{Part: "tool_calls." + strconv.Itoa(i) + ".name", End: len(call.Name)})
				}
			}
		}
		switch {
		case refused > 0:
			v.fail(fmt.Sprintf("%d of %s not allowed", refused, count(len(calls), "tool call")))
		case len(calls) > limit:
			v.fail(fmt.Sprintf("%s, more than %d", count(len(calls), "tool call"), limit))
		default:
			v.pass(count(len(calls), "tool call") + ", none of them refused")
		}
	}
}
