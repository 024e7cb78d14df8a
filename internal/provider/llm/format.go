package llm

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/journal"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// anthropicMaxTokens is sent because Anthropic requires one. It leaves room for thinking.
const anthropicMaxTokens = 8192

type object = map[string]any

// body sends no sampling parameter of its own, since reasoning models reject them.
func (m *Model) body(r Request) []byte {
	var params map[string]json.RawMessage
	_ = json.Unmarshal([]byte(m.params), &params) // the engine has checked them
	schema := json.RawMessage(r.Schema)
	messages := append(slices.Clone(r.Earlier), scorers.Message{Role: "user", Content: r.Prompt})
	body := object{"model": m.name}
	switch {
	case r.System == "":
	case m.api == wire.Anthropic:
		body["system"] = r.System
	default:
		messages = slices.Insert(messages, 0, scorers.Message{Role: "system", Content: r.System})
	}
	body["messages"] = messages
	if r.Messages != nil {
		m.setMessages(body, r.Messages)
	}
	if m.api == wire.Anthropic {
		body["max_tokens"] = anthropicMaxTokens
	} else if schema != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "verdict", "strict": true, "schema": schema}}
	}
	for key, value := range params {
		body[key] = value
	}
	if m.api == wire.Anthropic && schema != nil {
		config := object{"format": object{"type": "json_schema", "schema": schema}}
		_ = json.Unmarshal(params["output_config"], &config) // adds the user's, such as effort
		body["output_config"] = config
	}
	return []byte(jsonscan.Encode(body))
}

// setMessages moves the instructions to where Anthropic takes them.
func (m *Model) setMessages(body object, messages []json.RawMessage) {
	var turns, instructions []json.RawMessage
	for _, message := range messages {
		role, content := gjson.GetBytes(message, "role").Str, gjson.GetBytes(message, "content")
		switch {
		case m.api != wire.Anthropic || role != "system" && role != "developer":
			turns = append(turns, message)
		case content.IsArray():
			for _, block := range content.Array() {
				instructions = append(instructions, json.RawMessage(block.Raw))
			}
		default:
			instructions = append(instructions, json.RawMessage(jsonscan.Encode(object{"type": "text", "text": content.Str})))
		}
	}
	body["messages"] = turns
	if len(instructions) == 1 && !gjson.GetBytes(instructions[0], "cache_control").Exists() {
		body["system"] = gjson.GetBytes(instructions[0], "text").Str // servers that copy the API may take only text
	} else if instructions != nil {
		body["system"] = instructions
	}
}

// readBill adds what a reply's usage says beyond the two counts that every API has.
func readBill(body string, entry *journal.Entry) {
	usage := gjson.Get(body, "usage")
	var decoder wire.Decoder
	counted := decoder.StoredUsage(usage.Raw)
	entry.InputTokens += counted.Apart
	entry.CachedTokens = counted.Cached
	// Some compatible servers bill thinking as output, yet count it only in the total.
	if entry.InputTokens > 0 {
		entry.OutputTokens = max(entry.OutputTokens, int(usage.Get("total_tokens").Int())-entry.InputTokens)
	}
	if entry.InputTokens < 0 || entry.OutputTokens < 0 {
		entry.InputTokens, entry.OutputTokens = 0, 0 // unknown, rather than a refund
	}
	if cost := usage.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && !math.IsInf(cost.Num, 0) {
		entry.Cost = &cost.Num
	}
}

// read takes a 200's body. It has failed if that holds an error and no reply.
func (m *Model) read(body string) (entry journal.Entry, failed bool) {
	var decoder wire.Decoder
	decoder.Reset(m.api)
	event, err := decoder.Reply(body)
	if err != nil || !event.Known {
		entry.Error = fmt.Sprintf("the %s's server did not answer in its API's format; check base_url", m.role)
		return entry, false
	}
	var reply wire.Reply
	reply.AddEvent(event)
	choices := reply.Choices()
	choice := choices[0]
	if event.Failed && choice.Output == "" {
		return entry, true
	}
	entry.InputTokens = event.Usage.Input
	entry.OutputTokens = event.Usage.Output
	readBill(body, &entry)
	// Some compatible servers give no reason for ending. Anthropic always does.
	if event.Failed || len(choices) > 1 || choice.Finish == "" && m.api == wire.Anthropic {
		entry.Error = abnormalEnd(m.role, choice.Finish)
		return entry, false
	}
	entry.Reply = &choice.Reply
	entry.Reply.FinishReason = choice.Finish
	return entry, false
}

func abnormalEnd(role, finish string) string {
	return fmt.Sprintf("the %s's answer did not end normally (%.40q)", role, finish)
}
