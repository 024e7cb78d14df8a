package wasm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/wasm/host"
)

func compile(t testing.TB, e *host.Engine, source host.Source) *host.Suite {
	t.Helper()
	suite, err := e.Compile(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func TestTheHost(t *testing.T) {
	e := newEngine(t)
	t.Run("is safe for concurrent use", func(t *testing.T) {
		suite := compile(t, e, host.Source{Source: "checks: [{type: exact_match}]"})
		var calls sync.WaitGroup
		for n := range 200 {
			calls.Go(func() {
				line, err := suite.Score(t.Context(), fmt.Appendf(nil, `{"id": %d, "output": %d, "expected_output": 1}`, n, n%2), nil)
				if want := fmt.Sprintf(`{"id":"%d","passed":%t,`, n, n%2 == 1); err != nil || !strings.HasPrefix(string(line), want) {
					t.Errorf("got %s, %v; want %s", line, err, want)
				}
			})
		}
		calls.Wait()
		suite.Close()
		if _, err := suite.Score(t.Context(), []byte("{}"), nil); err == nil {
			t.Error("a closed suite scored")
		}
	})
	t.Run("gives a bad suite's positions", func(t *testing.T) {
		_, err := e.Compile(t.Context(), host.Source{Source: "checks:\n  - type: nope"})
		if problems, _ := errors.AsType[engine.Problems](err); len(problems) == 0 || problems[0].Line != 2 || problems[0].Code != "unknown_type" {
			t.Errorf("got %v", err)
		}
	})
	t.Run("passes no judge's check without an answer", func(t *testing.T) {
		suite := compile(t, e, host.Source{Source: "judge: {model: 'openai:/m'}\nchecks: [{type: rubric, rubric: polite}]"})
		for want, judge := range map[string]host.Judge{
			`"passed":null,"error":"no judge was asked"`: nil,
			`"passed":null,"error":"the judge did not`:   func(context.Context, engine.Question) (string, error) { return "", errors.New("down") },
			`"passed":true,"rationale":"kind"`: func(context.Context, engine.Question) (string, error) {
				return `{"explanation": "kind", "verdict": "pass"}`, nil
			},
		} {
			if line, err := suite.Score(t.Context(), []byte(`{"output": "Hello"}`), judge); err != nil || !strings.Contains(string(line), want) {
				t.Errorf("got %s, %v; want %s", line, err, want)
			}
		}
	})
	t.Run("guards a stream", func(t *testing.T) {
		const reply = "Écris à a@example.com, code ПИАНО-7."
		for check, want := range map[string]string{
			"{type: not_contains, values: [пиано-7]}":                  "Écris à a@example.com, code |blocked",
			"{type: no_personal_data, action: redact}":                 "Écris à [REDACTED], code ПИАНО-7.|released",
			"{type: word_count, max_words: 2}":                         "|blocked",
			"{type: word_count, max_words: 2, action: observe}":        reply + "|released",
			"{type: rubric, rubric: polite, model: 'openai:/a-model'}": "|undecided",
		} {
			stream, err := compile(t, e, host.Source{Source: "checks: [" + check + "]", Gateway: true}).OpenStream(t.Context())
			shown, step := "", host.Step{State: "open"}
			for i := 0; err == nil && step.State == "open"; i++ {
				if i < len(reply) {
					step, err = stream.Feed(t.Context(), []byte{reply[i]})
				} else {
					step, err = stream.End(t.Context(), nil)
				}
				shown += step.Text
			}
			if got := shown + "|" + step.State; err != nil || got != want {
				t.Errorf("%s: got %q, %v; want %q", check, got, err, want)
			}
			stream.Close()
		}
	})
}

func TestTheHostRefusesOtherModules(t *testing.T) {
	for _, module := range []string{"", "\x00asm\x01\x00\x00\x00"} {
		if _, err := host.New(t.Context(), []byte(module), host.Options{CacheDir: t.TempDir()}); err == nil {
			t.Errorf("%q was taken for the engine", module)
		}
	}
}
