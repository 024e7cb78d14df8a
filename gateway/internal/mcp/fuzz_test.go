package mcp

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/transaction"
)

// Each has a space, so that it cannot pass for an id.
const blocked, redacted = "PIANO 7741", "VIOLA 12"

type roomyHost struct{ transaction.Host }

func (roomyHost) Reserve(int) *transaction.Refusal { return nil }

func newExchange(policy *transaction.Policy) *Exchange {
	check := func(p *transaction.Passage) ([]byte, *transaction.Refusal) {
		var t transaction.Transaction
		t.Begin(policy, transaction.Route{Treatment: transaction.CheckMessages}, roomyHost{}, &transaction.Decision{})
		edited, refusal := t.Passage(p)
		t.Close(refusal)
		return edited, refusal
	}
	return &Exchange{FromClient: check, FromServer: check}
}

func noHeaders(func([]byte, []byte) bool) {}

func holdsForbidden(json string) bool {
	plain := jsonscan.Unescape(json)
	return strings.Contains(plain, blocked) || strings.Contains(plain, redacted)
}

// relay returns what a client gets of a stream that arrives so many bytes at a time.
func relay(policy *transaction.Policy, events string, step int) string {
	stream := newExchange(policy).Stream(1 << 20)
	var shown []byte
	for piece := range slices.Chunk([]byte(events), step) {
		released, _ := stream.Feed(piece, false)
		shown = append(shown, released...)
	}
	released, _ := stream.Feed(nil, true)
	return string(append(shown, released...))
}

// FuzzMessages checks, of any bytes as a request, a reply or a stream, that nothing forbidden
// passes, that what the gateway writes is JSON that passes, and that packet boundaries change nothing.
func FuzzMessages(f *testing.F) {
	program, err := engine.Parse("suite.yaml", []byte(`checks:
  - {type: not_contains, name: blocks, values: [`+blocked+`]}
  - {type: not_contains, name: redacts, values: [`+redacted+`], action: redact, stage: request}`), engine.Options{Gateway: true})
	if err != nil {
		f.Fatal(err)
	}
	policy := transaction.NewPolicy(program)
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"f","arguments":{"a":"TEXT"},"_meta":{"progressToken":1}}}`,
		`{"id":1,"result":{"content":[{"type":"text","text":"TEXT"},{"type":"resource","resource":{"blob":"VklPTEEgMTI="}}],"structuredContent":{"TEXT":1}}}`,
		`{"id":"a","result":{"tools":[{"name":"f"},{"name":"g","description":"TEXT"}],"prompts":[{"name":"TEXT"}], "TEXT" : [1]}}`,
		`[{"method":"notifications/message","params":{"level":"info","data":["TEXT"]}},{"id":"TEXT","error":{"code":1,"message":"TEXT"}}]`,
		`{"id":2,"method":"sampling/createMessage","params":{"messages":[{"role":"user","content":{"type":"image","data":"TEXT"}}]}}`,
		`{"id":3,"result":{"inputRequests":{"TEXT":{"method":"TEXT"}},"content":{"type":"tool_use","name":"f","input":{"a":"TEXT"}}}}`,
	} {
		for _, text := range []string{"fine", blocked, redacted, `PIANO\u00207741`} {
			f.Add(strings.ReplaceAll(seed, "TEXT", text))
		}
	}
	f.Fuzz(func(t *testing.T, document string) {
		if _, refusal := newExchange(policy).Request([]byte(document), noHeaders); refusal == nil && holdsForbidden(document) {
			t.Error("the request passed")
		}

		shown, refusal := newExchange(policy).Reply(document, "application/json", false)
		if refusal == nil && shown != "" {
			again, _ := newExchange(policy).Reply(shown, "application/json", false)
			if holdsForbidden(shown) || !jsonscan.Valid(shown) || again != shown {
				t.Errorf("the reply became %s, and then %s", shown, again)
			}
		}

		events := "id: 1\r\ndata: " + document + "\r\n\r\n: ping\n\ndata: " + document
		whole := relay(policy, events, len(events))
		if split := relay(policy, events, 3); split != whole {
			t.Errorf("the stream became %q whole, and %q in pieces", whole, split)
		}
		for line := range strings.FieldsFuncSeq(whole, func(r rune) bool { return r == '\r' || r == '\n' }) {
			if strings.HasPrefix(line, "data:") && holdsForbidden(line) {
				t.Errorf("the stream became %q", whole)
			}
		}
	})
}
