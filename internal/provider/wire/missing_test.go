package wire_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/provider/wire"
)

// An upstream that is almost compatible may give any member another name. Its text is still read.
func TestAnyMemberOfAnEventMayBeMissing(t *testing.T) {
	const said = "PIANO 7741"
	says := provider.Reply{Reasoning: []string{said}, Text: []string{said}, Tool: "f", Arguments: []string{`{"a":"` + said + `"}`}}
	keys, object := regexp.MustCompile(`"\w+":`), regexp.MustCompile(`\{.*\}`)
	for api, path := range map[wire.API]string{wire.Chat: provider.Chat, wire.Responses: provider.Responses, wire.Anthropic: provider.Anthropic, wire.Gemini: provider.Gemini} {
		for _, event := range append(says.Events(path), says.Whole(path)) {
			event = object.FindString(event)
			for _, key := range keys.FindAllStringIndex(event, -1) {
				changed := event[:key[0]] + `"other":` + event[key[1]:]
				var d wire.Decoder
				d.Reset(api)
				read, err := d.Reply(changed)
				if err == nil && strings.Contains(changed, said) && !slices.ContainsFunc(read.Fields, func(f wire.Field) bool { return strings.Contains(f.Text, said) }) {
					t.Errorf("the text in %s was not read", changed)
				}
			}
		}
	}
}
