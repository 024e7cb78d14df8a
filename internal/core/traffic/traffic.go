// Package traffic holds the words for live calls that the checks and the gateway share.
package traffic

import (
	"slices"
	"strings"
)

// A check's stage is the side of a call that it reads.
const (
	Request  = "request"
	Response = "response"
	Both     = "both"
)

// A check's action is what the gateway does when it fails.
const (
	Block   = "block"
	Redact  = "redact"
	Mask    = "mask"
	Observe = "observe"
)

// Hides reports whether an action takes out what a check finds, and lets the rest go on.
func Hides(action string) bool { return action == Redact || action == Mask }

// How a live or recorded call ended decides which checks apply to it.
const (
	Complete = "complete"
	// Errored is a call that the provider answered with an error.
	Errored = "error"
	// Partial is a call that was blocked, or broke off, before its reply was whole.
	Partial = "partial"
	// MCP is one message between an agent and an MCP server, which is no model's answer.
	MCP = "mcp"
)

// These are the fields of a live call that a check's when can read. A header's name follows its prefix, in lower case.
const (
	ModelField   = "model"
	PathField    = "path"
	HeaderPrefix = "header."
)

// LeftOut is why a call does not get a check whose when it does not meet.
const LeftOut = `the call does not meet the check's "when"`

// Checks meet a request's texts outside its messages under these roles, which no message can have.
const (
	RoleField          = "\x00field"
	RoleToolDefinition = "\x00tool definition"
)

// ReadsRole reports whether a check of the request, with the given roles, reads a text of this role.
// Only a check that streams reads what lies outside the messages. An unknown role is taken for the user's.
func ReadsRole(role string, roles []string, streams bool) bool {
	switch role {
	case RoleField:
		return streams
	case RoleToolDefinition:
		return streams && slices.Contains(roles, "system")
	case "system", "assistant":
		return slices.Contains(roles, role)
	}
	return true
}

// RequestSuffix ends the name of a question about the request, since a check can ask about both stages.
const RequestSuffix = "@request"

// CheckOf returns the name of the check that asks the named question.
func CheckOf(question string) string { return strings.TrimSuffix(question, RequestSuffix) }
