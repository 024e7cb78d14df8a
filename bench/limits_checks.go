//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
)

func (b bench) askAgainst(check, output, expected string) (answer, error) {
	return b.askRun("checks: ["+check+"]", jsonscan.Encode(map[string]string{"output": output, "expected_output": expected}))
}

func (b bench) askMath(expression, expected string) (answer, error) {
	return b.askAgainst("{type: math}", `\boxed{`+expression+"}", expected)
}

func (b bench) askLabels(n int) (answer, error) {
	got, runErr := b.askRun("checks: [{type: label}]", numbered(`{"output":"l%[1]d","expected_output":"l%[1]d"}`+"\n", n))
	summary, err := os.ReadFile(filepath.Join(b.scratch, "results", "summary.json"))
	if !bytes.Contains(summary, []byte(`"confusion"`)) {
		got.text += "no confusion matrix"
	}
	return got, errors.Join(runErr, err)
}

func (b bench) checkLimits() []limit {
	repeat := strings.Repeat
	words := func(check string) limit {
		return exactly("words for "+check, 2_000_000, "2,000,000", func(n int) (answer, error) {
			return b.askAgainst("{pass_if: {min: 0}, type: "+check+"}", numbered("w%d ", n-1), "w1")
		})
	}
	return []limit{
		exactly("nested groups in a pattern", 200, "bad pattern", func(n int) (answer, error) {
			return b.askCheck("{type: matches, pattern: '"+repeat("(", n)+"a"+repeat(")", n)+"'}", "a")
		}),
		// A character takes one, and each round of a repeat two more.
		exactly("instructions in a pattern", 250_000, "too large", func(n int) (answer, error) {
			const rounds = 80_000
			return b.askCheck(fmt.Sprintf("{type: matches, pattern: '^a{%d}%s'}", rounds, repeat("b", n-3*rounds-2)), repeat("a", rounds)+repeat("b", n))
		}),
		exactly("levels for json_schema", 256, "deep", func(n int) (answer, error) {
			return b.askCheck("{type: json_schema, schema: {items: {$ref: '#'}}}", nested(n))
		}),
		exactly("levels for a path", 256, "deep", func(n int) (answer, error) {
			return b.askCheck("{type: is_json, extract: {path: '$[0]'}}", nested(n))
		}),
		{"memory: characters for extract", 4 << 20, 32 << 20, "out of memory", func(n int) (answer, error) {
			return b.askCheck("{type: is_json, extract: {pattern: '^(?:a|ab)*(1)'}}", repeat("a", n)+"1")
		}},
		exactly("a number's exponent", 5000, "digits", func(n int) (answer, error) {
			return b.askCheck("{type: number, values: [1]}", fmt.Sprint("1e", n))
		}),
		exactly("labels", 10_000, "no confusion matrix", b.askLabels),
		exactly("levels of JSON in strings", 16, "more than 16 deep", func(n int) (answer, error) {
			output := `\`
			for range n {
				output = jsonscan.Encode(output)
			}
			return b.askCheck("{type: no_secrets}", output)
		}),
		exactly("digits in a number", 5000, "digits", func(n int) (answer, error) { return b.askCheck("{type: number, values: [1]}", repeat("1", n)) }),
		exactly("tool calls", 1000, "cannot be matched", func(n int) (answer, error) {
			calls := numberedList(`{"name":"f","arguments":{"n":%d}}`, n)
			return b.askRun("checks: [{type: tool_calls, expectation: calls, order: any}]", `{"tool_calls":`+calls+`,"calls":`+calls+"}")
		}),
		{"symbols for math", 99_999, 100_001, "100000 symbols", func(n int) (answer, error) { return b.askMath(repeat("1+", n/2)+"1", "50000") }},
		{"brackets for math", 130, 140, "400 levels", func(n int) (answer, error) { return b.askMath(repeat("(1+", n)+"1"+repeat(")", n), "131") }},
		{"bits for math", 65_000, 66_000, "65536 bits", func(n int) (answer, error) {
			return b.askMath(fmt.Sprintf("2^{%d}+1", n), fmt.Sprintf("1+4^{%d}", n/2))
		}},
		words("f1"), words("rouge"), words("bleu"),
		exactly("characters for chrf", 2_000_000, "2,000,000", func(n int) (answer, error) {
			return b.askAgainst("{type: chrf, pass_if: {min: 0}}", numbered("%d", n)[:n-1], "1")
		}),
		exactly("bytes for json_match", 4<<20, "over 4 MiB", func(n int) (answer, error) {
			value := padded("["+repeat("1,", n/2-4)+`"`, `"]`, n)
			return b.askAgainst("{type: json_match}", value, value)
		}),
	}
}

// stepLimits are met by what docs/limits.md says that they are enough for.
func (b bench) stepLimits() []limit {
	repeat := strings.Repeat
	return []limit{
		{"steps: characters for a back-reference", 12, 60, "out of steps", func(n int) (answer, error) {
			return b.askCheck(`{type: matches, pattern: '^(a+)+\1(?![a!])'}`, repeat("a", n)+"!")
		}},
		{"steps: levels of a schema that branches", 14, 40, "out of steps", func(n int) (answer, error) {
			return b.askCheck("{type: json_schema, schema: {allOf: [{items: {$ref: '#'}}, {items: {$ref: '#'}}]}}", nested(n))
		}},
		{"steps: large powers for math", 10, 5000, "50000000 steps", func(n int) (answer, error) {
			return b.askMath(numbered("3^{30000+%d}+", n)+"1", "2")
		}},
		{"steps: edits for levenshtein", 10_000, 20_000, "out of steps", func(n int) (answer, error) {
			return b.askAgainst(fmt.Sprintf("{type: levenshtein, max_edits: %d}", n), repeat("a", n), repeat("b", n))
		}},
		{"steps: words for rouge L", 100_000, 102_000, "out of steps", func(n int) (answer, error) {
			return b.askAgainst("{type: rouge, kind: L, pass_if: {min: 0}}", numbered("w%d ", n), "x "+numbered("w%d ", n-2)+"x")
		}},
		{"steps: objects for json_match", 1000, 2001, "out of steps", func(n int) (answer, error) {
			return b.askAgainst("{type: json_match, ignore_order: true}", numberedList(`{"a":%d,"b":1}`, n), numberedList(`{"a":%d,"b":2}`, n))
		}},
	}
}
