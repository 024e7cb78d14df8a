//go:build linux

package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/assay/assay/bench/provider"
)

func (b bench) suiteLimits() []limit {
	repeat := strings.Repeat
	setting := func(format string) func(int) (answer, error) {
		return func(n int) (answer, error) { return b.askValidate(fmt.Sprintf(format, n)) }
	}
	list := func(format, item string) func(int) (answer, error) {
		return func(n int) (answer, error) { return b.askValidate(fmt.Sprintf(format, numberedList(item, n))) }
	}
	const answersOne = `target: {command: [python3, -uc, 'for _ in open(0): print("""{"output":1}""")']}` + "\n"
	return []limit{
		exactly("bytes in a suite", 16<<20, "larger than", func(n int) (answer, error) { return b.askRun(padded(anyCheck+"#", "", n), outputRow("1")) }),
		exactly("bytes in a schema file", 16<<20, "larger than", func(n int) (answer, error) {
			err := b.save("schema.json", padded(`{"description":"`, `"}`, n))
			got, runErr := b.askCheck("{type: json_schema, schema: schema.json}", "1")
			return got, errors.Join(err, runErr)
		}),
		exactly("levels in a suite", 256, "deep", func(n int) (answer, error) {
			return b.askCheck("{type: json_schema, schema: {const: "+nested(n-3)+"}}", "1")
		}),
		exactly("values in a suite", 2_000_000, "expands to more", func(n int) (answer, error) {
			return b.askCheck("{type: exact_match, values: ["+repeat("1,", n-8)+"]}", "1")
		}),
		exactly("criteria", 100, "at most 100", list("checks: [{type: guidelines, model: 'openai:/m', guidelines: %s}]", "rule %d")),
		exactly("references for similarity", 100, "at most 100", list("embeddings: {model: 'openai:/m'}\nchecks: [{type: similarity, pass_if: {min: 0.5}, values: %s}]", "text %d")),
		exactly("steps of a scale", 100, "at most 100", setting("checks: [{type: rubric, model: 'openai:/m', rubric: Good., pass_if: {min: 1}, scale: [0, %d]}]")),
		exactly("names of cases' own checks", 1000, "more than 1000 names", list("cases: %s", "{output: a, checks: [{type: is_json, name: n%d}]}")),
		exactly("variants", 100, "the limit is 100", list(anyCheck+"target: {model: %s}", "'openai:/m%d'")),
		exactly("concurrency", 4096, "must be from", setting(anyCheck+"concurrency: %d")),
		exactly("repeats", 1000, "must be from", setting(anyCheck+"target: {command: [cat]}\nrepeats: %d")),
		exactly("max_retries", 100, "must be from", setting(anyCheck+"judge: {max_retries: %d}")),
		exactly("max_turns", 1000, "must be from", setting(anyCheck+answersOne+"user: {model: 'openai:/m', max_turns: %d}")),
		exactly("seconds for a command", 600, "must be from", setting("checks: [{type: command, command: [cat], timeout_seconds: %d}]")),
		exactly("turns", 1000, "up to 1000", func(n int) (answer, error) {
			return b.askRun(anyCheck+answersOne, `{"turns":`+numberedList(`"q%d"`, n)+"}")
		}),
		exactly("bytes in a target model's reply", 64<<20, "64 MiB", func(n int) (answer, error) {
			return b.askModel(anyCheck+"target: %s", `{"input":"q"}`, n)
		}),
		exactly("bytes in a judge's reply", 64<<20, "64 MiB", func(n int) (answer, error) {
			return b.askModel("checks: [{type: rubric, rubric: Good.}]\njudge: %s", `{"input":"q","output":"a"}`, n)
		}),
		{"seconds that a command takes", 1, 6, "within 5s", func(n int) (answer, error) {
			const suite = `checks: [{type: command, timeout_seconds: 5, command: [sh, -c, 'read question; sleep %d; echo {\"passed\":true}']}]`
			return b.askRun(fmt.Sprintf(suite, n), outputRow("1"))
		}},
		exactly("bytes in a target command's answer", 64<<20, "64 MiB", func(n int) (answer, error) {
			return b.askCommand(anyCheck+"target: {command: %s}", `{"input":"q"}`, padded(`{"output":"`, `"}`, n))
		}),
		exactly("bytes in a command check's answer", 64<<20, "64 MiB", func(n int) (answer, error) {
			return b.askCommand("checks: [{type: command, command: %s}]", outputRow("1"), padded(`{"passed":true,"reason":"`, `"}`, n))
		}),
	}
}

// askModel runs a suite whose model answers with so many bytes.
func (b bench) askModel(suite, row string, size int) (answer, error) {
	const head, tail = `{"choices":[{"finish_reason":"stop","message":{"content":"{\"verdict\":\"pass\",\"explanation\":\"`, `\"}"}}]}`
	model := provider.NewServer(provider.Sends(http.StatusOK, padded(head, tail, size)))
	defer model.Close()
	return b.askRun(fmt.Sprintf(suite, "{model: 'openai:/m', base_url: '"+model.URL+"'}"), row)
}

// askCommand runs a suite whose command answers with the line.
func (b bench) askCommand(suite, row, line string) (answer, error) {
	err := b.save("line", line+"\r\n")
	got, runErr := b.askRun(fmt.Sprintf(suite, `[sh, -c, "read question; cat line"]`), row)
	return got, errors.Join(err, runErr)
}
