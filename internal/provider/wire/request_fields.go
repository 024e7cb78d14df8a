package wire

import (
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
)

// otherMembers reads what is left of a request once its messages are read, a section for each member.
func (r *requestReader) otherMembers(request node) {
	for member := range r.children(request) {
		key := r.tape[member].Key
		section := &openSection{role: RoleField, key: key, index: -1, place: -1}
		switch key {
		case "tools", "functions", "mcp_servers":
			section.role = RoleToolDefinition
		}
		r.field(member, request, section, usualValues)
	}
}

// A valueRule says which strings below a member are text.
type valueRule uint8

const (
	usualValues valueRule = iota
	// settingValues are the protocol's own, wherever they are one word.
	settingValues
	// freeValues, and their keys, are the caller's own, whatever they are called.
	freeValues
)

func (r *requestReader) field(n, parent node, section *openSection, rule valueRule) {
	key := r.tape[n].Key
	if rule == freeValues || !IsIdentifier(key) {
		r.addText(section, RequestText{Text: key, form: asFixed}, position{})
	}
	if r.claimed[n] || section.role == RoleToolDefinition && r.isCredential(n, parent) {
		return
	}
	if rule != freeValues {
		rule = ruleBelow(key, rule)
	}
	if attachment, isBase64 := r.attachment(n, parent); isBase64 {
		r.addText(section, attachment, position{})
		return
	}
	isText := r.is(n, '"') && (rule != settingValues || !isSettingWord(jsonscan.Text(r.raw(n))))
	if isText || rule == freeValues && r.isNumbers(n) {
		r.addText(section, r.textAt(n), position{})
	} else {
		r.addLongNumbers(n, section, position{})
	}
	for child := range r.children(n) {
		r.field(child, n, section, rule)
	}
}

// isNumbers reports whether a value is a number, or a list of nothing else.
func (d *Decoder) isNumbers(n node) bool {
	return d.tape[n].Next == int32(n)+1 && isTokenList(d.raw(n))
}

// ruleBelow leaves out the settings, since forbidding "gpt" or "high" would otherwise stop every call.
func ruleBelow(key string, above valueRule) valueRule {
	switch key {
	case "metadata", "labels", "requestMetadata":
		return freeValues
	case "model", "type", "tool_choice", "function_call", "toolConfig", "tool_config",
		"reasoning", "reasoning_effort", "effort", "thinking", "thinkingConfig", "thinking_config", "verbosity",
		"service_tier", "include", "modalities", "responseModalities", "responseMimeType", "response_mime_type", "mimeType", "mime_type",
		"previous_response_id", "conversation", "container", "cachedContent", "context_management", "truncation",
		"cache_control", "prompt_cache_options", "prompt_cache_retention", "safetySettings", "safety_settings",
		"anthropic_version", "anthropic_beta", "encoding_format", "taskType", "provider",
		"guardrailConfig", "performanceConfig", "serviceTier", "reasoningConfig", "reasoning_config", "keep_alive", "think":
		return settingValues
	}
	return above
}

// isCredential finds what the provider needs to reach an MCP server. Like the
// client's own key, it passes through and is never recorded.
func (r *requestReader) isCredential(n, parent node) bool {
	switch r.tape[n].Key {
	case "authorization", "authorization_token":
		return r.is(n, '"')
	case "headers":
		return r.get(parent, "server_url") != none
	}
	return false
}

// IsIdentifier reports whether a key could be part of an API, and so is no one's data.
func IsIdentifier(key string) bool {
	return !strings.ContainsFunc(key, func(c rune) bool { return !isLetter(c) && c != '_' && c != '$' })
}

func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// maxNameBytes is above the longest ARN of a model.
const maxNameBytes = 200

// IsName reports whether a value looks like the name of a model or a setting, rather than text.
func IsName(s string) bool {
	return len(s) <= maxNameBytes && !strings.ContainsFunc(s, func(c rune) bool {
		return !isLetter(c) && isNotDigit(c) && !strings.ContainsRune("-_.:/@[]", c)
	})
}

// isSettingWord leaves out names with an @, which could be an address.
func isSettingWord(s string) bool { return IsName(s) && !strings.Contains(s, "@") }

// RequestModel returns the model that a request names, if it does. It reads no further than that.
func RequestModel(document string) string { return member(document, "model") }

// member returns the string that an object has under a key, if it has one.
func member(document, wanted string) string {
	if jsonscan.First(document) != '{' {
		return ""
	}
	for key, value := range jsonscan.Items(document) {
		if key == wanted && len(value) >= len(`""`) && value[0] == '"' {
			return jsonscan.Text(value)
		}
	}
	return ""
}
