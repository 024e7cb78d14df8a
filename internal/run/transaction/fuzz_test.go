package transaction

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/wire"
)

// frames cuts s as it would be cut if it arrived so many bytes at a time.
func frames(t *testing.T, framer framer, s string, step int) (all []frame) {
	for start, end := 0, 0; start < len(s); {
		last := end == len(s)
		end = min(end+step, len(s))
		for start < end {
			f := framer.next(s[start:end], last)
			if f.size == 0 && last {
				t.Fatalf("%q is never framed", s[start:])
			}
			if f.size == 0 {
				break
			}
			all, start = append(all, f), start+f.size
		}
	}
	return all
}

// FuzzStream checks that packet boundaries never change the frames, and that an
// edit to any text leaves JSON.
func FuzzStream(f *testing.F) {
	says := provider.Reply{Reasoning: []string{"a"}, Text: []string{"b", "c"}, Tool: "f", Arguments: []string{`{"d":`, "1}"}}
	for api, path := range []string{provider.Chat, provider.Responses, provider.Anthropic, provider.Gemini} {
		f.Add(says.Whole(path), uint8(api))
		f.Add(strings.Join(says.Events(path), ""), uint8(api))
		f.Add("data: "+says.Whole(path)+"\r\r: a\r\ndata:\ndata: 1\n\n", uint8(api))
	}
	f.Add(`data: {"user":"u","messages":[{"content":[{"type":"tool_result","content":"a"},{"file_data":"YQ=="}]}]}`, uint8(0))
	f.Add(`data: {"user":1234567,"rows":[["a", -1234567.5 ,{"b":[1,12345678]}]],"messages":[{"content":[1234567,"a"]}]}`, uint8(0))
	f.Fuzz(func(t *testing.T, s string, api uint8) {
		var decoder wire.Decoder
		var reply wire.Reply
		decoder.Reset(wire.API(api % uint8(wire.Custom+1)))
		events, array := frames(t, &eventFramer{}, s, len(s)), frames(t, &arrayFramer{}, "["+s+"]", len(s)+2)
		if !slices.Equal(events, frames(t, &eventFramer{}, s, 1)) || !slices.Equal(array, frames(t, &arrayFramer{}, "["+s+"]", 1)) {
			t.Fatal("the frames depend on the packets")
		}
		for _, frame := range append(events, array...) {
			requireEditable := func(start, end int) {
				edited := string(applyEdits([]byte(frame.data), []edit{{start, end, `"x"`}}))
				if !jsonscan.Valid(edited) || !strings.Contains(edited, `"x"`) {
					t.Fatalf("%d to %d in %s", start, end, frame.data)
				}
			}
			if request, err := decoder.Request(frame.data); err == nil {
				for _, section := range request.Sections {
					for _, text := range section.Texts {
						if _, editable := text.Edited("{}"); editable {
							requireEditable(text.Start, text.End)
						}
					}
				}
			}
			event, err := decoder.Reply(frame.data)
			if err != nil {
				continue
			}
			reply.AddEvent(event)
			for _, field := range event.Fields {
				if !field.Fixed {
					requireEditable(field.Start, field.End)
				}
			}
		}
		reply.Choices()
	})
}
