package gateway

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
)

// filler makes a request long enough to be looked up.
var filler = strings.Repeat("So the river runs. ", 60)

func (r *rig) recalled() int {
	r.Helper()
	_, rest, _ := strings.Cut(r.call("GET "+r.admin+"/metrics", "").body, `assay_messages_recalled_total{result="hit"} `)
	figure, _, _ := strings.Cut(rest, "\n")
	count, err := strconv.Atoi(figure)
	if err != nil {
		r.Fatal(err)
	}
	return count
}

// randomHistory draws on few texts, so that the same bytes come again in other roles, blocks and APIs.
func randomHistory(random *rand.Rand) (path, body string) {
	clean := []string{`hello`, `a BAN`, `JO here`, `two\nlines`, `BAN\\\\JO`, `call 415 555`, ` 2671 now`, `4155552671`, `one two three four five six`}
	dirty := []string{`a BANJO`, `BAN\u004aO`, `BAN\\u004aO`, `ann@example.org`, `phone: 4155552671`, `a PIANO`}
	said := func() string {
		if random.IntN(8) == 0 {
			return dirty[random.IntN(len(dirty))]
		}
		return clean[random.IntN(len(clean))]
	}
	var messages []string
	for range 1 + random.IntN(4) {
		role := []string{"user", "user", "assistant", "tool", "system"}[random.IntN(5)]
		shape := []string{
			`"content":"%[1]s"`, `"content":"%[1]s"`, `"content":"%s%s"`, `"content":"%s","name":"%s"`,
			`"content":[{"type":"text","text":"%s"},{"type":"text","text":"%s"}]`,
			`"content":[{"type":"tool_result","content":"%s"},{"type":"tool_use","input":{"a":"%s"}}]`,
		}[random.IntN(6)]
		messages = append(messages, `{"role":"`+role+`",`+fmt.Sprintf(shape, said(), said())+"}")
	}
	if random.IntN(8) == 0 {
		const call = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"ask","arguments":{"system":"%s","messages":[%s]}}}`
		return "/mcp", fmt.Sprintf(call, filler, strings.Join(messages, ","))
	}
	path = []string{provider.Chat, provider.Anthropic}[random.IntN(2)]
	const request = `{"system":"%s","messages":[%s],"user":"%s","tools":[{"description":"%s"}],"model":"%s"}`
	return path, fmt.Sprintf(request, filler, strings.Join(messages, ","), said(), said(), []string{"small", "large"}[random.IntN(2)])
}

var variesByRun = regexp.MustCompile(`"(id|time|suite)":"[^"]*"|"\w+_ms":[\d.]+`)

// forget takes away the table of the suite that is loaded.
func (r *rig) forget() {
	forgetful := *r.gateway.proxy.Suite()
	forgetful.Cleared = nil
	r.gateway.proxy.SetSuite(&forgetful)
}

// trace returns all that the client and the upstream see of a call.
func (r *rig) trace(path, body string, header []string) string {
	script := provider.Says("Done.", "")
	if path == "/mcp" {
		script = sendsJSON(mcpText(filler))
	}
	before := len(r.upstream.Calls())
	got := r.answer(script).call(path, body, header...)
	trace := fmt.Sprint(got.status, got.body, got.header.Get("X-Assay-Withheld"))
	for _, sent := range r.upstream.Calls()[before:] {
		trace += sent.Body
	}
	return trace
}

func TestRememberingChangesNothing(t *testing.T) {
	const enforcing = `
  - {type: not_matches, name: calls, pattern: 'call \d', stage: request, when: {field: header.x-team, in: [red]}}
  - {type: not_contains, name: banjo, values: [BANJO], stage: both}
  - {type: not_contains, name: piano, values: [PIANO], stage: request, roles: [system, assistant], when: {field: model, in: [small]}}
  - {type: no_personal_data, stage: both, action: redact}`
	const observing = `
  - {type: not_contains, name: watches, values: [hello], stage: request, action: observe, roles: [assistant]}
  - {type: word_count, max_words: 5, stage: request, action: observe}`
	for name, suite := range map[string]string{
		"enforcing":      "checks:" + enforcing,
		"masking":        "checks:" + strings.Replace(enforcing, "redact", "mask", 1),
		"with no search": "checks:" + enforcing + "\n  - {type: word_count, max_words: 5, stage: request}",
		"recorded":       "  record: record.jsonl\nchecks:" + enforcing + observing,
	} {
		t.Run(name, func(t *testing.T) {
			suite = "  mcp: [/mcp]\n" + suite
			with, without := newRig(t, suite), newRig(t, suite)
			without.forget()
			random := rand.New(rand.NewPCG(1, 2))
			for call := range 400 {
				if call == 250 {
					// The same checks, in the same places, now forbid what has been found clean.
					for _, r := range []*rig{with, without} {
						r.writeSuite(strings.Replace(suite, "[BANJO]", "[JO here]", 1))
						if err := r.gateway.Reload(); err != nil {
							t.Fatal(err)
						}
					}
					without.forget()
				}
				path, body := randomHistory(random)
				header := []string{"X-Team", []string{"red", "blue"}[random.IntN(2)]}
				if a, b := with.trace(path, body, header), without.trace(path, body, header); a != b {
					t.Fatalf("on %s\nwith:    %s\nwithout: %s", body, a, b)
				}
			}
			if with.recalled() < 400 || without.recalled() > 0 {
				t.Errorf("%d hits with a table, and %d without", with.recalled(), without.recalled())
			}
			with.stop()
			without.stop()
			for _, file := range []string{"log.jsonl", "record.jsonl"} {
				if a, b := with.linesOf(file), without.linesOf(file); !slices.Equal(a, b) || file == "log.jsonl" && len(a) < 400 {
					t.Errorf("%s differs, or is short: %d lines with a table, and %d without", file, len(a), len(b))
				}
			}
		})
	}
}

// linesOf returns an output's lines in an order of their own, without ids and times.
func (r *rig) linesOf(file string) []string {
	content, _ := os.ReadFile(filepath.Join(r.dir, file)) // there may be no record
	return slices.Sorted(strings.Lines(variesByRun.ReplaceAllString(string(content), "")))
}

func TestWhatIsClearedIsOneTenantsUnderOneSuite(t *testing.T) {
	const suite = "checks: [{type: not_contains, values: [%s], stage: request}]"
	r := newRig(t, fmt.Sprintf(suite, "BANJO")).answer(provider.Says("Done.", ""))
	body := `{"messages":[{"role":"user","content":"` + filler + `"}]}`
	for _, call := range []struct {
		query, header, value string
		hits                 int
	}{
		{"", "Authorization", "Bearer ann", 0}, {"", "Authorization", "Bearer ann", 1}, {"", "Authorization", "Bearer bob", 0},
		{"", "X-Api-Key", "Bearer ann", 0}, {"", "X-Api-Key", "bob", 0}, {"?key=ann", "Accept", "*/*", 0}, {"?key=bob", "Accept", "*/*", 0},
	} {
		before := r.recalled()
		r.call(provider.Chat+call.query, body, call.header, call.value)
		if hits := r.recalled() - before; hits != call.hits {
			t.Errorf("%v had %d hits", call, hits)
		}
	}
	r.writeSuite(fmt.Sprintf(suite, "river"))
	if err := r.gateway.Reload(); err != nil {
		t.Fatal(err)
	}
	r.stopped(r.call(provider.Chat, body, "Authorization", "Bearer ann"), "assay_blocked")
}
