//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/fakeapi"
)

// textsInDeltas finds the strings of two events in a row that each go on with a text.
var textsInDeltas = regexp.MustCompile(`("(?:text|delta)":"(?:[^"\\]|\\.)+)"[^\n]*\n+(?:event: .*\n)?[^\n]*?"(?:text|delta)":"()`)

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
			// A hit in signed reasoning or in a tool call is blocked instead.
			if strings.Contains(edited, "[REDACTED]") {
				redacted[c.Case] = true
			}
		}
	}
	if len(redacted) < 99 {
		t.Errorf("only these were redacted: %v", redacted)
	}
}
