package mcp

import (
	"slices"
	"strings"
)

// A use is how the value under one of the protocol's keys is read.
type use uint8

const (
	// unknown is read whole, with its key.
	unknown use = iota
	// unread is an id, a setting or one of the protocol's own words.
	unread
	// nested holds more of the protocol's keys.
	nested
	// words are what the message is for.
	words
	// detail is any other text, or JSON whose keys are the sender's own.
	detail
	// name is text that the other side acts on, and so cannot be redacted.
	name
	// file is base64.
	file
	// meta holds the sender's own members, and a few of the protocol's.
	meta
	// structured is a tool's result as JSON.
	structured
	// keyed holds the protocol's objects under keys that are the sender's own.
	keyed
)

// useOf takes whether the member is of an image or of audio.
func useOf(m member, inMedia bool) use {
	// Go's parsers, among others, read a key in any letter case.
	if m.is('"') && (strings.EqualFold(m.key, "blob") || inMedia && strings.EqualFold(m.key, "data")) {
		return file
	}
	switch m.key {
	case "params", "result", "error", "contents", "resource", "messages", "icons", "tools", "prompts", "resources", "resourceTemplates":
		return nested
	case "_meta":
		if m.is('{') {
			return meta
		}
	case "structuredContent":
		return structured
	case "content":
		// A form's answers are under this key too, and have the form's own keys.
		if m.is('{') && !slices.Contains(contentTypes, m.get("type").text()) {
			return detail
		}
		return nested
	case "text", "description", "instructions":
		return words
	case "title", "message", "reason", "uri", "uriTemplate", "url", "systemPrompt", "arguments", "input", "data",
		"mimeType", "inputSchema", "outputSchema", "requestedSchema", "annotations", "capabilities", "clientInfo", "serverInfo":
		return detail
	case "name":
		return name
	case "method":
		return unreadIf(slices.Contains(methods, m.text()), name)
	case "jsonrpc", "protocolVersion", "io.modelcontextprotocol/protocolVersion":
		return unreadIf(m.is('"') && len(m.text()) <= len("2025-11-25") && strings.Trim(m.text(), "0123456789.-") == "", unknown)
	case "type":
		return unreadIf(slices.Contains(contentTypes, m.text()), unknown)
	case "role", "level", "resultType", "cacheScope", "action", "mode":
		return unreadIf(slices.Contains(settings, m.text()), unknown)
	case "requestId", "progressToken", "cursor", "nextCursor", "requestState", "toolUseId", "elicitationId", "taskId",
		"traceparent", "io.modelcontextprotocol/subscriptionId":
		return unreadIf(isID(m.value), unknown)
	case "code", "isError", "progress", "total", "size", "ttlMs", "maxTokens":
		return unreadIf(!m.is('"') && isID(m.value), unknown)
	case "src":
		if strings.HasPrefix(m.json, `"data:`) {
			return file
		}
		return detail
	case "inputRequests", "inputResponses":
		if m.is('{') {
			return keyed
		}
	}
	return unknown
}

// isProtocolsMeta reports whether a key under _meta is the protocol's. Any other means what its sender likes.
func isProtocolsMeta(key string) bool {
	return key == "progressToken" || key == "traceparent" || strings.HasPrefix(key, "io.modelcontextprotocol/")
}

func unreadIf(isProtocols bool, otherwise use) use {
	if isProtocols {
		return unread
	}
	return otherwise
}

// isID is false of a string with a space, which is text under a misleading name.
func isID(v value) bool { return !v.is('{') && !v.is('[') && !strings.Contains(v.text(), " ") }

var contentTypes = []string{"text", "image", "audio", "resource", "resource_link", "tool_use", "tool_result"}

var settings = []string{
	"user", "assistant",
	"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency",
	"complete", "input_required", "public", "private", "accept", "decline", "cancel", "form", "url",
}

// methods are not read, so that a check for a word such as "call" does not stop them all. Any other is.
var methods = []string{
	"initialize", "ping", "server/discover", "subscriptions/listen", "logging/setLevel", "completion/complete",
	"tools/list", callTool, "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
	"roots/list", "sampling/createMessage", "elicitation/create",
	"notifications/initialized", "notifications/cancelled", "notifications/progress", "notifications/message",
	"notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/roots/list_changed",
	"notifications/resources/list_changed", "notifications/resources/updated",
	"notifications/elicitation/complete", "notifications/subscriptions/acknowledged",
}
