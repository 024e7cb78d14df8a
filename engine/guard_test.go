package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/scorers"
)

var guardRounds = flag.Int("rounds", 3000, "how many suites or texts the tests of streams generate")

func guarded(t *testing.T, checks string) *engine.Program {
	t.Helper()
	program, err := engine.Parse("suite.yaml", []byte("checks: ["+checks+"]"), engine.Options{Gateway: true})
	if err != nil {
		t.Fatal(checks, err)
	}
	return program
}

// screen feeds the pieces and then the end. It returns what each step released,
// how much of the text that was, and the verdict that stopped it.
func screen(program *engine.Program, part string, pieces []string) (shown []string, released int, stop *engine.Verdict) {
	guard, s := program.Set().Guard(part), ""
	for i, piece := range append(slices.Clip(pieces), "") {
		s += piece
		stop = guard.Update(s, i == len(pieces))
		if stop != nil {
			return shown, released, stop
		}
		text, _ := guard.Redact(s, released, guard.Safe)
		shown, released = append(shown, text), guard.Safe
	}
	return shown, released, nil
}

func TestOnlyTheUndecidedTailIsHeld(t *testing.T) {
	for _, test := range []struct{ check, pieces, want string }{
		{"not_contains, values: [PIANO-7]", "a pia|no|s. Pi|ano-|7|!", "a ||pianos. ||[REDACTED]|!|"},
		{"not_contains, values: [abc, bcd]", "xab|c|d|e", "x|[REDACTED]||e|"},
		{`not_matches, pattern: '\bsorry\b'`, "unsorry| sorry|ish sorry|.", "unsorry| |sorryish |[REDACTED].|"},
		{`not_matches, pattern: '\d+$'`, "a 12|\n|b 3", "a ||12\nb |[REDACTED]"},
		{`not_matches, pattern: 'key(?!board)'`, "a key|boa|rd or key|s ", "a ||keyboard or |[REDACTED]s |"},
		{`not_matches, pattern: '\b(\w+) \1\b'`, "so so|, to be.| ", "|[REDACTED], to be.| |"},
		{`not_contains, values: ["can't go"]`, "I **can|’t|** |\n|stay. **|So can|’t\u00a0g|o", "I **||||can’t** \nstay. **|So ||[REDACTED]|"},
		{"not_contains, values: [café]", "a cafe|s, a cafe|\u0301|!", "a |cafes, a ||[REDACTED]!|"},
		{"not_matches, pattern: é", "a b|e|s e|\u0301|.", "a b||es ||[REDACTED].|"},
		{"no_personal_data", "Mail bo|b@a.|org, ok.| ", "Mail ||[REDACTED], |ok. |"},
		{"no_personal_data", `{"a": "\n2022-01-01", |"b": "x y"|}`, `{"a": "\n2022-01-01", |"b": "x y"|}|`},
		{"not_contains, values: [key]", `{"a": "\u00|e9 \u006|be|y", "b"|: 1}`, `{"a": "|\u00e9 ||||[REDACTED]", "b": 1}`},
	} {
		shown, _, stop := screen(guarded(t, "{action: redact, type: "+test.check+"}"), "output", strings.Split(test.pieces, "|"))
		if got := strings.Join(shown, "|"); got != test.want || stop != nil {
			t.Errorf("%s:\ngot  %q, %v\nwant %q", test.check, got, stop, test.want)
		}
	}
}

func TestAnySplitGivesTheWholeTextsOutcome(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	some := func(most int, choices ...string) (s string) {
		for range 1 + r.IntN(most) {
			s += pick(choices...)
		}
		return s
	}
	stopped, redacted := 0, 0
	for range *guardRounds {
		var checks []string
		for i := range 1 + r.IntN(3) {
			check := fmt.Sprintf("not_contains, values: ['%s', '%s']", "a"+some(3, "a", "b", "ss", " ", `"`, "*", "á"), "b"+some(3, "b", "s", "😀", "_"))
			if r.IntN(3) > 0 {
				context := []string{"", "", "", `\b`, `\B`, "^", "$", `\Z`, "(?m:^)", "(?=b)", "(?!ab)", `(?!\w*$)`, "(?<=a)", `(?<!b\b)`, "(?<=(?=.b).)", `(?<=\w$)`}
				check = "not_matches, pattern: '" + pick(context...) + pick("a", "á", "[ab]", "(?i:ss)", "(?:a|ab)", `(\w)\1`, "(?>a+)") +
					some(2, "b", "b*", "a+?", `\s?`, ".{0,2}", "(?:ba)*", "") + pick(context...) + pick("", "", "s") + "'"
			}
			checks = append(checks, fmt.Sprintf("{name: c%d, action: %s, type: %s}", i, pick("block", "redact", "redact", "redact"), check))
		}
		program := guarded(t, strings.Join(checks, ", "))
		for range 10 {
			content := func() string {
				return some(8, "a", "a", "b", "b", "s", "ß", " ", "x", "A", `\n`, `\u0061`, `\u0062`, `\\u0061`, `\u005cu0062`, `\ud83d\ude00`, `\"`,
					"*", "_", "\u0301", `\u0301`, "\u0323", "á", "\u200b", "\u00a0", "ａ", "”")
			}
			whole := pick(strings.ReplaceAll(content(), `\n`, "\n"), `"`+content()+`"`, `["`+content()+`", "`+content()+`"]`, `{"`+content(),
				`["\"`+content()+`\""]`, content()+"\n```json\n[\""+content()+"\"]\n```\n"+content(), content()+`\`+content()+`\u00`+content(),
				content()+`{ "`+content()+pick(`": 1}`, "")+content(), "x"+content()+`[["`+content()+pick(`"]]`, "")+content())
			part, c := "output", engine.Case{Output: whole}
			if r.IntN(4) == 0 {
				part, c = "tool_calls", engine.Case{ToolCalls: []scorers.ToolCall{{Arguments: whole}}}
			}
			var pieces []string
			for rest := []rune(whole); len(rest) > 0; {
				n := min(1+r.IntN(4), len(rest))
				pieces, rest = append(pieces, string(rest[:n])), rest[n:]
			}
			shown, released, stop := screen(program, part, pieces)
			want, firstBlocked := expected(program, c, whole)
			if got := strings.Join(shown, ""); (stop != nil) != (firstBlocked >= 0) || stop == nil && got != want || stop != nil && released > firstBlocked {
				t.Fatalf("%s\n%s %q: showed %q and stopped with %+v\nwant %q, or a block at %d", checks, part, pieces, got, stop, want, firstBlocked)
			}
			if stop != nil {
				stopped++
			} else if want != whole {
				redacted++
			}
		}
	}
	if stopped < 500 || redacted < 1000 {
		t.Errorf("only %d were blocked and %d redacted", stopped, redacted)
	}
}

// expected works out from an ordinary score what may be shown, and where the first blocked byte is.
func expected(program *engine.Program, c engine.Case, whole string) (shown string, firstBlocked int) {
	firstBlocked = -1
	hidden, joined := make([]bool, len(whole)), make([]bool, len(whole))
	for i, v := range program.Score(c).Verdicts {
		for _, span := range v.Spans {
			if program.Set().Checks()[i].Action == traffic.Block && (firstBlocked < 0 || span.Start < firstBlocked) {
				firstBlocked = span.Start
			}
			for at := span.Start; at < span.End; at++ {
				hidden[at], joined[at] = true, joined[at] || at > span.Start
			}
		}
	}
	for at := range len(whole) {
		if !hidden[at] {
			shown += whole[at : at+1]
		} else if !joined[at] {
			shown += resultfmt.Redacted
		}
	}
	return shown, firstBlocked
}

func TestWhatTheGatewayRefuses(t *testing.T) {
	for check, want := range map[string]string{
		"type: exact_match":                                           "only: run",
		"type: not_contains, expectation: words":                      "only: run",
		"type: is_json, action: redact":                               "only: run",
		"type: no_secrets, action: redact, negate: true":              "only: run",
		"type: no_secrets, action: redact, extract: {path: a}":        "only: run",
		"type: not_matches, pattern: 'a*', action: redact":            "only: run",
		"type: rubric, rubric: r, include: [reference]":               "only: run",
		"type: is_json, only: run":                                    "no checks",
		"type: is_json, sample: 0.5":                                  "action: observe",
		"type: is_json, roles: [system]":                              "stage: request",
		"type: is_json, action: blok":                                 `did you mean "block"`,
		"type: tool_calls, max_calls: 1, stage: both":                 "in the response",
		"type: is_json}]\ngateway: {routes: [{path: /a, input: b":     "its input and its output",
		"type: is_json}]\ngateway: {upstream: {v1: 'http://a'}}\n#[{": "must start with /",
	} {
		suite := "judge: {model: 'openai:/m'}\nchecks: [{" + check + "}]" + strings.Repeat("}", strings.Count(check, "routes"))
		if _, err := engine.Parse("suite.yaml", []byte(suite), engine.Options{Gateway: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", check, err, want)
		}
	}
}

func TestKnownFormatsAreRedactedAlikeInAnySplit(t *testing.T) {
	program, r := guarded(t, "{type: no_secrets, action: redact}, {type: no_personal_data, action: redact}"), rand.New(rand.NewPCG(2, 2))
	snippets := []string{
		"a@example.org", "logo@2x.png", "4111 1111 1111 1111", "4111111111111112", "+44 20 7946 0958", "415-555-0123", "123-45-6789", "DE89 3704 0044 0532 0130 00",
		"sk-" + strings.Repeat("x1", 12), "-----BEGIN PRIVATE KEY-----\nx1", "-----END PRIVATE KEY-----", " ", " ", ".", "0", "-", "x", "\n", "は", `"`, "```",
		"2022-01-01", "Tel.: ", "5550 1234", "**", "\u2011", "\u00a0", `\n`, `\u0031`, `\u0040`, `", "`, "ssh ", "a", "example.org",
	}
	for range *guardRounds {
		var whole string
		for range 1 + r.IntN(6) {
			whole += snippets[r.IntN(len(snippets))]
		}
		if r.IntN(2) == 0 {
			whole = `["` + strings.ReplaceAll(whole, "\n", `\n`) + `"]`
		}
		want, _ := expected(program, engine.Case{Output: whole}, whole)
		if shown, _, stop := screen(program, "output", strings.Split(whole, "")); stop != nil || strings.Join(shown, "") != want {
			t.Fatalf("%q: showed %q and stopped with %+v; want %q", whole, shown, stop, want)
		}
	}
}
