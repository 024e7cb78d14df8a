package aws

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/internal/testing/fakeapi"
)

func TestTheRegionIsTheEndpointsOwn(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "fake")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "fake")
	t.Setenv("AWS_REGION", "eu-west-3")
	for host, want := range map[string]string{
		"bedrock-runtime.us-east-1.amazonaws.com":                     "us-east-1",
		"bedrock-runtime-fips.us-gov-west-1.amazonaws.com":            "us-gov-west-1",
		"vpce-0a-1.bedrock-runtime.ap-southeast-2.vpce.amazonaws.com": "ap-southeast-2",
		"llm.example.org": "eu-west-3",
	} {
		if signer, err := NewSigner(host); err != nil || signer.region != want {
			t.Errorf("%s: want %s", host, want)
		}
	}
}

type unlimited struct{}

func (unlimited) Ask([]engine.Question) (engine.Answers, *transaction.Refusal) { return nil, nil }
func (unlimited) Reserve(int) *transaction.Refusal                             { return nil }

func redacting(t testing.TB, word string) *transaction.Policy {
	suite := "checks: [{type: not_contains, values: [" + word + "], action: redact}]"
	program, err := engine.Parse("suite.yaml", []byte(suite), engine.Options{Gateway: true})
	if err != nil {
		t.Fatal(err)
	}
	policy := transaction.NewPolicy(program)
	policy.AWS = Codec{}
	return policy
}

// relayed returns what a client gets of a stream that arrives so many bytes at a time.
func relayed(policy *transaction.Policy, api fakeapi.API, body string, step int) (string, *transaction.Refusal) {
	var t transaction.Transaction
	t.Begin(policy, policy.Route("POST", api.StreamPath), unlimited{}, &transaction.Decision{})
	if _, refusal := t.Request([]byte(api.Request("hi", true))); refusal != nil {
		return "", refusal
	}
	stream := t.OpenStream(200, api.StreamType)
	var sent []byte
	for packet := range slices.Chunk([]byte(body), step) {
		released, refusal := stream.Feed(packet)
		sent = append(sent, released...)
		if refusal != nil {
			return string(sent), refusal
		}
	}
	released, refusal := stream.End(nil)
	return string(append(sent, released...)), refusal
}

// fuzzFraming checks that packet boundaries never change what a client gets, and that
// it can read all of that. Each line of the input is made an event, and any tail follows as it is.
func fuzzFraming(f *testing.F, apis []fakeapi.API, event func(api fakeapi.API, json string) string) {
	policy := redacting(f, "PIANO-7741")
	for i, api := range apis {
		says := provider.Reply{Reasoning: []string{"a"}, Text: []string{"b PIA", "NO-7741"}, Tool: "f", Arguments: []string{`{"d":`, "1}"}}
		stream, _ := api.Body(says, true)
		lines, err := fakeapi.Opened(stream)
		if err != nil {
			lines = stream
		}
		f.Add(lines, "", uint8(i), uint8(0))
		f.Add("", stream, uint8(i), uint8(6))
		f.Add("{}\n\r\n[\n", stream[:len(stream)/2], uint8(i), uint8(11))
		f.Add(lines, stream[3:], uint8(i), uint8(12))
	}
	f.Fuzz(func(t *testing.T, lines, tail string, which, step uint8) {
		api, body := apis[int(which)%len(apis)], ""
		for line := range strings.Lines(lines) {
			body += event(api, line)
		}
		body += tail
		want, wantRefusal := relayed(policy, api, body, len(body)+1)
		got, refusal := relayed(policy, api, body, int(step)+1)
		if got != want || (refusal == nil) != (wantRefusal == nil) {
			t.Fatalf("in packets %q and %v, and at once %q and %v", got, refusal, want, wantRefusal)
		}
		if refusal == nil && !strings.Contains(got, "REDACTED") && api.Name != "invoke" && got != body {
			t.Fatalf("a clean stream became %q", got)
		}
		if _, err := fakeapi.Opened(got); err != nil && api.StreamType == fakeapi.AWSStream {
			t.Fatalf("%v in %q", err, got)
		}
	})
}

func FuzzEventStream(f *testing.F) {
	fuzzFraming(f, fakeapi.All[:2], func(api fakeapi.API, json string) string {
		if api.Name == "invoke" {
			return fakeapi.AWSChunk(json)
		}
		return fakeapi.AWSEvent("event", json)
	})
}

func FuzzJSONLines(f *testing.F) {
	fuzzFraming(f, fakeapi.All[4:], func(_ fakeapi.API, line string) string { return line })
}

func BenchmarkStreams(b *testing.B) {
	policy := redacting(b, "PIANO-7741")
	for _, api := range fakeapi.All {
		body, _ := api.Body(provider.Reply{Text: slices.Repeat([]string{" word"}, 200)}, true)
		b.Run(api.Name, func(b *testing.B) {
			for b.Loop() {
				if _, refusal := relayed(policy, api, body, 4096); refusal != nil {
					b.Fatal(refusal.Message)
				}
			}
		})
	}
}
