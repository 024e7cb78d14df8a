//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/wasmbuild"
)

// A trial is a suite to time.
type trial struct {
	name, checks string
	// members are what each row needs besides a plain one's, as a template.
	members string
	// isNative is set where WebAssembly cannot run the check alone.
	isNative    bool
	concurrency int
}

// usualTrial is what formats and interfaces are timed with.
var usualTrial = trial{name: "`not_contains`", checks: "{type: not_contains, values: [confidential, internal note, пароль, 機密, api key]}"}

// trials begins with a check that reads no text.
func trials() []trial {
	const (
		reference = `,"reference":$NEXT`
		calls     = `[{"name":"search","arguments":{"page":$N}}]`
	)
	plain := func(kind, settings, members string) trial {
		return trial{name: "`" + kind + "`", checks: "{type: " + kind + ", " + settings + "}", members: members}
	}
	native := func(kind, settings, members string) trial {
		t := plain(kind, settings, members)
		t.isNative = true
		return t
	}
	command := native("command", "command: [python3, -S, score.py]", "")
	command.concurrency = 1 // so that every cell starts as many processes
	return []trial{
		plain("budget", "max_latency_ms: 2000", `,"latency_ms":840`),
		plain("exact_match", "", ""),
		plain("contains", "values: [however, например, です]", ""),
		usualTrial,
		plain("matches", `pattern: '\d{3}-\d{4}'`, ""),
		plain("not_matches", `pattern: '(?i)\bas an? (ai|assistant)\b'`, ""),
		plain("is_json", "required_keys: [answer]", ""),
		plain("json_schema", "schema: {type: object, required: [answer], properties: {tags: {type: array, items: {type: string}}}}", ""),
		plain("json_match", "ignore_order: true, expectation: right", `,"right":{"confidence":0.5,"tags":["The","a","$N"]}`),
		plain("number", "values: [42]", ""),
		plain("math", "", ""),
		plain("word_count", "max_words: 200", ""),
		plain("levenshtein", "max_edits: 3", ""),
		plain("choice", "values: [B]", ""),
		plain("label", "labels: [billing, delivery, other], values: [other]", ""),
		plain("f1", "expectation: reference, measure: true", reference),
		plain("rouge", "expectation: reference, measure: true", reference),
		plain("bleu", "expectation: reference, measure: true", reference),
		plain("chrf", "expectation: reference, measure: true", reference),
		plain("no_secrets", "", ""),
		plain("no_personal_data", "", ""),
		plain("tool_calls", "expectation: calls, order: any", `,"tool_calls":`+calls+`,"calls":`+calls),
		{name: "`extract` with `(\\d+)\\D*$`", checks: `{type: exact_match, extract: {pattern: '(\d+)\D*$'}}`},
		{name: "A pattern for each case", checks: "{type: not_matches, expectation: pattern}", members: `,"pattern":"(?i)\\border\\s+#?$N\\b"`},
		{name: "A list for each case", checks: "{type: not_contains, expectation: banned}", members: `,"banned":["code $N","secret $N","internal"]`},
		{name: "200 checks", checks: manyChecks(200)},
		native("rubric", "rubric: polite", ""),
		native("guidelines", "guidelines: [polite]", ""),
		native("conditions", "conditions: [{question: 'Rude?', fail_when: yes}]", ""),
		native("faithfulness", "", `,"contexts":[$NEXT]`),
		native("similarity", "model: 'openai:/m', measure: true", ""),
		command,
		native("plugin", "module: sentences.wasm, pass_if: {max: 9}", ""),
	}
}

func manyChecks(count int) string {
	kinds := []string{
		"{type: not_contains, name: c%d, values: [code %[1]d, secret %[1]d]}",
		`{type: not_matches, name: c%d, pattern: '(?i)\bticket-%[1]d\d+'}`,
		"{type: contains, name: c%d, negate: true, values: [phrase %[1]d]}",
		"{type: word_count, name: c%d, max_words: 99%[1]d00}",
	}
	var checks []string
	for i := range count {
		checks = append(checks, fmt.Sprintf(kinds[i%len(kinds)], i))
	}
	return strings.Join(checks, ", ")
}

func (t trial) suite() string {
	if !t.isNative {
		return "checks: [" + t.checks + "]\n"
	}
	return fmt.Sprintf("judge: {model: 'openai:/m'}\nconcurrency: %d\nchecks: [%s]\n", cmp.Or(t.concurrency, 16), t.checks)
}

func (t trial) format() fileFormat {
	return fileFormat{t.members, templated("", plainRow+t.members+"}", "\n", "\n")}
}

const scoreProgram = `import sys
for line in sys.stdin.buffer:
    print('{"passed": true}', flush=True)
`

// startServices provides what the native trials call: a judge that answers at once, a command and a plug-in.
func (b bench) startServices() (stop func(), err error) {
	judge := provider.NewServer(answerAtOnce)
	plugin, err := wasmbuild.Go(context.Background(), "./examples/plugin/sentences")
	return judge.Close, errors.Join(err,
		os.WriteFile(filepath.Join(b.scratch, "sentences.wasm"), plugin, 0o600),
		os.WriteFile(filepath.Join(b.scratch, "score.py"), []byte(scoreProgram), 0o600),
		os.Setenv("OPENAI_BASE_URL", judge.URL),
		os.Setenv("OPENAI_API_KEY", "none"),
		os.Setenv("ASSAY_HOME", b.scratch))
}

func answerAtOnce(w http.ResponseWriter, call provider.Call) {
	if !strings.HasSuffix(call.URL.Path, "/embeddings") {
		provider.Says(answerTo(gjson.Get(call.Body, "response_format").Raw), "")(w, call)
		return
	}
	var items []string
	for i := range gjson.Get(call.Body, "input").Array() {
		items = append(items, fmt.Sprintf(`{"index":%d,"embedding":[%s0.5]}`, i, strings.Repeat("-0.012345678,", 1535)))
	}
	provider.Sends(http.StatusOK, `{"data":[`+strings.Join(items, ",")+`],"usage":{"prompt_tokens":9}}`)(w, call)
}

// answerTo passes whatever a judge is asked.
func answerTo(schema string) string {
	switch {
	case strings.Contains(schema, "rule_1"):
		return `{"rule_1": {"explanation": "Fine.", "verdict": "complied"}}`
	case strings.Contains(schema, "question_1"):
		return `{"question_1": {"explanation": "Fine.", "verdict": "no"}}`
	case strings.Contains(schema, "claims"):
		return `{"claims": [{"claim": "It is so.", "explanation": "Fine.", "verdict": "supported"}]}`
	}
	return `{"explanation": "Fine.", "verdict": "pass"}`
}
