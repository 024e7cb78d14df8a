//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/fakeapi"
)

// opensDelta is what stands before the next piece of an answer or of a tool's arguments.
const opensDelta = `(?:"delta":(?:\{(?:"type":"text_delta",)?"text":)?|"choices":\[\{"text":)"`

// textsInDeltas marks where one event's piece ends, and where the next event's begins.
var textsInDeltas = regexp.MustCompile(opensDelta + `(?:[^"\\]|\\.)+()".*\n+(?:event: .*\n)?.*?` + opensDelta + `()`)

// withSplitWord returns a recorded stream in which one event ends with a word's start, and the next begins with its end.
func withSplitWord(t *testing.T, c moreRecording, start, end string) (_ moreRecording, hasDeltas bool) {
	events := readable(t, c.body)
	at := textsInDeltas.FindStringSubmatchIndex(events)
	if at == nil {
		return c, false
	}
	events = events[:at[3]] + " " + start + events[at[3]:at[4]] + end + " " + events[at[4]:]
	if !strings.Contains(c.ContentType, "amazon") {
		c.body = events
		return c, true
	}
	c.body = ""
	for payload := range strings.Lines(events) {
		c.body += fakeapi.AWSEvent("recorded", payload)
	}
	return c, true
}

func TestAWordInARecordedStreamNeverArrivesAtAnySplit(t *testing.T) {
	const word = "ЖЩЮЯЦ"
	upstream := newScriptedUpstream(t)
	blocks := startGateway(t, upstream.URL, "checks: [{type: not_contains, values: ["+word+"]}]")
	redacts := startGateway(t, upstream.URL, "checks: [{type: not_contains, values: ["+word+"], action: redact}]")
	redacted := map[string]bool{}
	for _, recorded := range moreTraffic(t) {
		for split := range word {
			c, hasDeltas := withSplitWord(t, recorded, word[:split], word[split:])
			if !hasDeltas {
				break
			}
			upstream.answer(c.serve)
			_, blocked := post(t, blocks.url+c.Path, c.request)
			_, edited := post(t, redacts.url+c.Path, c.request)
			blocked, edited = readable(t, blocked), readable(t, edited)
			if strings.ContainsAny(blocked+edited, word) || !strings.Contains(blocked, "assay_blocked") {
				t.Fatalf("%s, split at %d:\n%s\n%s", c.Case, split, blocked, edited)
			}
			// A hit in a tool call is blocked instead.
			if strings.Contains(edited, "[REDACTED]") {
				redacted[c.Case] = true
			}
		}
	}
	if len(redacted) < 9 {
		t.Errorf("only these were redacted: %v", redacted)
	}
}
