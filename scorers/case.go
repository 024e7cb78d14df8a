// Package scorers holds the kinds of test that assay can apply to a reply.
//
// Each scorer is a struct of settings. Put one in a [Check], and compile a list
// of checks with package engine. The package is pure: it reads no file, clock or
// environment, and equal input gives equal verdicts on every platform.
package scorers

import "strconv"

// A Case is one reply to grade, with what is expected of it.
type Case struct {
	ID string
	// Output is the reply. An empty one is graded like any other.
	Output    string
	Refusal   string
	Reasoning string
	ToolCalls []ToolCall
	// Expectations holds, under each key that a check names, one value or a list:
	// a string, a []string, a json.RawMessage, or anything that encodes as JSON.
	// The default reference is under [Reference].
	Expectations map[string]any
}

// Reference is the expectation that a check compares with when it names none.
const Reference = "expected_output"

// A ToolCall is a call that the model asked for.
type ToolCall struct {
	Name string
	// Arguments is the text that the model wrote, which is usually JSON.
	Arguments string
}

// Part returns the text that a [Span] with the given Part lies in.
func (c *Case) Part(name string) string {
	found := c.Output
	c.otherParts(func(_ scope, other, text string) {
		if other == name {
			found = text
		}
	})
	return found
}

// otherParts visits all that the model produced besides the output.
func (c *Case) otherParts(visit func(within scope, name, text string)) {
	visit(scopeRefusal, "refusal", c.Refusal)
	visit(scopeReasoning, "reasoning", c.Reasoning)
	for i, call := range c.ToolCalls {
		prefix := "tool_calls." + strconv.Itoa(i)
		visit(scopeToolCalls, prefix+".name", call.Name)
		visit(scopeToolCalls, prefix+".arguments", call.Arguments)
	}
}
