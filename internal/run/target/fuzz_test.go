package target

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/provider/secret"
)

// FuzzLines holds that a command's reply is the output that encoding/json finds, and that its own error is never a reply.
func FuzzLines(f *testing.F) {
	f.Add(`{"id":"a","output":"caf\u00e9","error":null}`)
	f.Add(`{"output":"x","error":"no model"}`)
	f.Add(`{"output":{"role":"assistant","content":"x"},"tool_calls":[{"name":"f","arguments":{}}],"finish_reason":"stop"}`)
	mapping, _ := cases.NewMapping(nil, cases.Needs{FromTarget: true, Calls: true})
	f.Fuzz(func(t *testing.T, line string) {
		reply, err := readLine(line, mapping, &secret.Set{})
		if err != nil || !utf8.ValidString(line) {
			return
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &members); err != nil {
			t.Fatalf("got %+v, where encoding/json says: %v", reply, err)
		}
		var output, failure string
		if json.Unmarshal(members["error"], &failure) == nil && failure != "" {
			t.Errorf("got %+v, despite the error %q", reply, failure)
		}
		isText := json.Unmarshal(members["output"], &output) == nil && output != ""
		if isText && !strings.ContainsAny(output, "{[<") && reply.Output != output {
			t.Errorf("got %q, want %q", reply.Output, output)
		}
	})
}
