package main

import (
	"net/http"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/scorers"
)

func TestCachedInputHasItsOwnPrice(t *testing.T) {
	const (
		price = "{input: 1000, cached_input: 100, output: 2000}"
		check = "\nchecks: [{type: is_json}]"
		chat  = `{"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 900}}`
		apart = `{"input_tokens": 60, "cache_creation_input_tokens": 40, "cache_read_input_tokens": 900, "output_tokens": 50}`
	)
	want := func(t *testing.T, usage *scorers.Usage, cost *float64, wantCost float64) {
		t.Helper()
		if *usage != (scorers.Usage{InputTokens: 1000, CachedTokens: 900, OutputTokens: 50}) || *cost != wantCost {
			t.Errorf("%+v cost %v", *usage, *cost)
		}
	}
	for model, body := range map[string]string{
		"openai:/m":    `{"choices": [{"message": {"role": "assistant", "content": "1"}, "finish_reason": "stop"}], "usage": ` + chat + "}",
		"anthropic:/m": `{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "1"}], "stop_reason": "end_turn", "usage": ` + apart + "}",
	} {
		t.Run(model, func(t *testing.T) {
			p := newExperiment(t, provider.Sends(http.StatusOK, body))
			suite := "target: {model: '" + model + "'}" + check + "\nprices: {'" + model + "': "
			p.write(suite+price+"}", `{"input": "q"}`)
			p.run(0, 0, 1)
			want(t, p.summary().Usage, p.summary().Cost, 0.29)
			p.write(suite+"{input: 1000, output: 2000}}", `{"input": "q"}`)
			p.run(0, 0, 0, "--regrade")
			want(t, p.summary().Usage, p.summary().Cost, 1.1)
		})
	}
	t.Run("stored", func(t *testing.T) {
		p := newProject(t, nil, nil)
		for _, usage := range []string{
			chat, apart,
			`{"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": {"cached_tokens": 900}}`,
			`{"prompt_tokens": 1000, "completion_tokens": 50, "cache_read_input_tokens": 900}`,
			`{"promptTokenCount": 1000, "candidatesTokenCount": 50, "cachedContentTokenCount": 900}`,
		} {
			p.write("fields: {variant: model}\nprices: {m: "+price+"}"+check, `{"id": 1, "model": "m", "output": "1", "usage": `+usage+"}")
			p.run(0, 0, 0)
			want(t, p.summary().Variants["m"].Usage, p.summary().Variants["m"].Cost, 0.29)
		}
	})
}
