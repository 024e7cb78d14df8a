package bridge

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/assay/assay/engine"
)

func row(content []byte, isJSON bool) []byte {
	head := binary.LittleEndian.AppendUint32(nil, uint32(len(content)))
	head = append(head, 0, 0, 0, 0)
	if isJSON {
		head[wordBytes] = 1
	}
	return append(head, content...)
}

// scored sends rows through the pipe's framing, and returns their lines, or nil if they are refused.
func scored(t *testing.T, program *engine.Program, rows ...[]byte) (lines []json.RawMessage) {
	t.Helper()
	b := &bridge{}
	handle := binary.LittleEndian.AppendUint32(nil, b.suites.add(&suite{program: program}))
	sent := frame{"score", 7, append(handle, slices.Concat(rows...)...)}.bytes()
	if _, err := readFrame(bytes.NewReader(sent[:len(sent)-1])); err == nil {
		t.Fatal("a frame that was cut short was read")
	}
	request, err := readFrame(iotest.HalfReader(bytes.NewReader(sent)))
	if err != nil {
		t.Fatal(err)
	}
	reply := b.answer(t.Context(), request)
	if reply.kind == kindFailed {
		return nil
	}
	if err := json.Unmarshal(reply.payload, &lines); err != nil || reply.kind != kindDone || reply.id != 7 {
		t.Fatalf("the reply is %s %d %s", reply.kind, reply.id, reply.payload)
	}
	return lines
}

// FuzzScoring holds that any bytes get a reply that can be read, and that a row's line does not depend on the row before it.
// It leaves out the other operations, which run commands and write files wherever they are told to.
func FuzzScoring(f *testing.F) {
	program, err := engine.Parse("suite", []byte(`checks: [{type: exact_match}, {type: no_personal_data}, {type: tool_calls, expectation: calls}]`), engine.Options{})
	if err != nil {
		f.Fatal(err)
	}
	whole := []byte(`{"id": "a", "output": "a@b.co", "expected_output": "x", "calls": ["f"], "tool_calls": [{"name": "f"}]}`)
	members := []byte("\x06\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00outputx" + "\x05\x00\x00\x00\x05\x00\x00\x00\x01\x00\x00\x00calls[\"f\"]")
	f.Add(whole, []byte(`{"output": 1}`), true, true)
	f.Add(members, whole, false, true)
	f.Add(row(whole, true), members, true, false)
	f.Fuzz(func(t *testing.T, first, second []byte, firstIsJSON, secondIsJSON bool) {
		scored(t, program, first)
		a, b := row(first, firstIsJSON), row(second, secondIsJSON)
		want := slices.Concat(scored(t, program, a), scored(t, program, b))
		if len(want) < 2 {
			want = nil
		}
		if got := scored(t, program, a, b); !reflect.DeepEqual(got, want) {
			t.Errorf("together they give %s, and apart %s", got, want)
		}
	})
}
