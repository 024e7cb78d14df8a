package scorers

import "slices"

// Restored is a reply as its client got it, where the gateway put values back in place of placeholders.
type Restored struct {
	Output string `json:"output"`
	// Arguments are those of each tool call, in order.
	Arguments []string `json:"arguments,omitempty"`
}

// readsRestored is false for a check that would stop a value that was the client's own, or send it to a provider.
func (c *check) readsRestored() bool { return !c.Forbidding && !c.asksCaller() }

// restored returns the case with the reply that the client got, or nil if that is the case's own.
func (c *Case) restored() *Case {
	if c.Call == nil || c.Call.Restored == nil {
		return nil
	}
	from, restored := c.Call.Restored, *c
	restored.Output, restored.Blocks = from.Output, nil
	restored.ToolCalls = slices.Clone(c.ToolCalls)
	for i := range min(len(from.Arguments), len(c.ToolCalls)) {
		restored.ToolCalls[i].Arguments = from.Arguments[i]
	}
	return &restored
}
