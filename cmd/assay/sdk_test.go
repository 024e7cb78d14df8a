//go:build unix

package main

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/assay/assay/bench/provider"
)

// A conversation sends a message with all that came before. It answers any tool
// call with the next message, and returns the reply's text and tool arguments.
type conversation func(ctx context.Context, message string) (string, error)

func chatSDK(url string, streamed bool) conversation {
	client := openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("key"))
	params, pending := openai.ChatCompletionNewParams{Model: "m"}, ""
	return func(ctx context.Context, message string) (string, error) {
		params.Messages = append(params.Messages, openai.UserMessage(message))
		if pending != "" {
			params.Messages[len(params.Messages)-1] = openai.ToolMessage(message, pending)
		}
		var whole openai.ChatCompletionAccumulator
		reply, err := &whole.ChatCompletion, error(nil)
		if streamed {
			stream := client.Chat.Completions.NewStreaming(ctx, params)
			for stream.Next() {
				whole.AddChunk(stream.Current())
			}
			err = stream.Err()
		} else {
			reply, err = client.Chat.Completions.New(ctx, params)
		}
		if err != nil {
			return "", err
		}
		m := reply.Choices[0].Message
		params.Messages, pending = append(params.Messages, m.ToParam()), ""
		for _, call := range m.ToolCalls {
			pending, m.Content = call.ID, m.Content+call.Function.Arguments
		}
		return m.Content, nil
	}
}

func responsesSDK(url string, streamed bool) conversation {
	client := openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("key"))
	var items responses.ResponseInputParam
	pending := ""
	return func(ctx context.Context, message string) (string, error) {
		items = append(items, responses.ResponseInputItemParamOfMessage(message, "user"))
		if pending != "" {
			result := responses.ResponseInputItemFunctionCallOutputParam{}
			result.Output.OfString = openai.String(message)
			items[len(items)-1] = responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &result}
		}
		params := responses.ResponseNewParams{Model: "m", Input: responses.ResponseNewParamsInputUnion{OfInputItemList: items}}
		reply, err := &responses.Response{}, error(nil)
		if streamed {
			stream := client.Responses.NewStreaming(ctx, params)
			for stream.Next() {
				*reply = stream.Current().Response
			}
			err = stream.Err()
		} else {
			reply, err = client.Responses.New(ctx, params)
		}
		if err != nil {
			return "", err
		}
		text := reply.OutputText()
		items, pending = append(items, responses.ResponseInputItemParamOfMessage(text, "assistant")), ""
		for _, item := range reply.Output {
			call := item.AsFunctionCall()
			if item.Type == "function_call" {
				items, pending, text = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.CallID, call.Name)), call.CallID, text+call.Arguments
			}
		}
		return text, nil
	}
}

func anthropicSDK(url string, streamed bool) conversation {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("key"))
	params, pending := anthropic.MessageNewParams{Model: "m", MaxTokens: 9}, ""
	return func(ctx context.Context, message string) (text string, err error) {
		block := anthropic.NewTextBlock(message)
		if pending != "" {
			block = anthropic.NewToolResultBlock(pending, message, false)
		}
		params.Messages = append(params.Messages, anthropic.NewUserMessage(block))
		reply := &anthropic.Message{}
		if streamed {
			stream := client.Messages.NewStreaming(ctx, params)
			for err == nil && stream.Next() {
				err = reply.Accumulate(stream.Current())
			}
			err = errors.Join(err, stream.Err())
		} else {
			reply, err = client.Messages.New(ctx, params)
		}
		if err != nil {
			return "", err
		}
		params.Messages, pending = append(params.Messages, reply.ToParam()), ""
		for _, block := range reply.Content {
			pending, text = block.ID, text+block.Text+string(block.Input)
		}
		return text, nil
	}
}

func TestOfficialSDKs(t *testing.T) {
	replies := make(chan provider.Reply, 1)
	upstream := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		select {
		case reply := <-replies:
			reply.Serve(w, call)
		default:
			t.Error("a call was retried")
		}
	})
	defer upstream.Close()
	g := startGateway(t, upstream.URL, `checks:
  - {type: not_contains, values: [PIANO-7741], stage: both}
  - {type: no_personal_data, action: redact, stage: both}
  - {type: not_matches, pattern: '^(z+)+\1(?![z!])'}`)
	lookup := provider.Reply{Reasoning: []string{"I should ", "look."}, Text: []string{"Wait."}, Tool: "find", Arguments: []string{`{"order":`, `7}`}}
	for name, sdk := range officialSDKs {
		for _, streamed := range []bool{false, true} {
			say := sdk(g.url, streamed)
			for _, turn := range []struct {
				message string
				reply   provider.Reply
				want    string
			}{
				{"I am ann@example.org", lookup, `Wait.{"order":7}`},
				{`{"owner":"bob@example.org"}`, provider.Reply{Text: []string{"Ask eve@", "example.org", " now."}}, "Ask [REDACTED] now."},
				{"And the other?", lookup, `Wait.{"order":7}`},
				{"not found", provider.Reply{Text: []string{"Call +44 20 ", "7946 0958"}}, "Call [REDACTED]"},
				{"Thanks", provider.Reply{Text: []string{"Good", "bye."}}, "Goodbye."},
			} {
				replies <- turn.reply
				got, err := say(t.Context(), turn.message)
				if sent := upstream.Calls()[len(upstream.Calls())-1].Body; got != turn.want || err != nil || strings.Contains(sent, "@") || !strings.Contains(sent, "I am [REDACTED]") {
					t.Fatalf("%s, streamed %v: got %q, %v after sending %s", name, streamed, got, err, sent)
				}
			}
			for text, code := range map[string]string{"so |PIANO|-7741": "assay_blocked", strings.Repeat("z", 60) + "|!": "assay_undecided"} {
				replies <- provider.Reply{Text: strings.Split(text, "|")}
				if _, err := sdk(g.url, streamed)(t.Context(), "hi"); err == nil || !strings.Contains(describe(err), code) {
					t.Errorf("%s, streamed %v: got %v, want %s", name, streamed, err, code)
				}
			}
			if _, err := sdk(g.url, streamed)(t.Context(), "PIANO-7741"); err == nil || !strings.Contains(describe(err), "assay_blocked") {
				t.Errorf("%s, streamed %v: a blocked request gave %v", name, streamed, err)
			}
		}
	}
}

// describe adds the body, which an SDK may leave out of its message.
func describe(err error) string {
	var withBody interface{ RawJSON() string }
	if errors.As(err, &withBody) {
		return withBody.RawJSON()
	}
	return err.Error()
}
