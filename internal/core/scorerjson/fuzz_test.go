package scorerjson

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

// FuzzRead holds that a verdict is the one outcome that encoding/json finds in the line.
func FuzzRead(f *testing.F) {
	f.Add(`{"id":1,"passed":false,"reason":"rude"}`)
	f.Add(`{"sc\u006fre": 2.5e-1, "error": null}`)
	f.Add(`{"label":"sp\u00e4m","passed":null}`)
	f.Fuzz(func(t *testing.T, line string) {
		value, _, err := Read(line, "command")
		if err != nil || !utf8.ValidString(line) {
			return
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &members); err != nil {
			t.Fatalf("got %v, where encoding/json says: %v", value, err)
		}
		for _, key := range []string{"passed", "score", "label", "error"} {
			var outcome any
			_ = json.Unmarshal(members[key], &outcome) // it stays nil where there is none
			if outcome != nil && (outcome != value || key == "error") {
				t.Errorf("got %v, though %q is %v", value, key, outcome)
			}
		}
	})
}
