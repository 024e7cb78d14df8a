package abi

import (
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/jsonscan"
)

func call(in *Instance, operation Operation, handle int32, input string) (int32, string) {
	copy(in.Input(uint32(len(input))), input)
	status := in.Call(operation, handle, uint32(len(input)))
	return status, string(in.Output)
}

// FuzzOperations takes each byte of the plan as an operation and a handle, and each line of the input in turn.
func FuzzOperations(f *testing.F) {
	operations := []Operation{Compile, Score, ScoreMembers, Questions, Finish, Read, OpenFile, OpenStream, Feed, End, Summary, Free, Recall, Asked, Show, Replay}
	f.Add([]byte{0x11, 0x12, 0x13, 0x14, 0x15}, `{"output": "a@b.co"}|`+"\x06\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00output1"+`|{}|{"a":{"text":"x"}}{"output":1}|{"output":""}`)
	f.Add([]byte{0x16, 0x28, 0x28, 0x29, 0x2a, 0x28, 0x2b, 0x2b}, "{\"convert\":true}|output,b\n1,|\"[\"\"a\"\"]\"\n")
	f.Add([]byte{0x17, 0x28, 0x28, 0x29, 0x29, 0x1b, 0x00}, "|see a@b\xc3|\xa9.co x|{}|||{\"source\":\"checks: [{type: is_json}]\"}")
	f.Fuzz(func(t *testing.T, plan []byte, inputs string) {
		var in Instance
		const suite = `{"gateway": true, "source": "checks: [{type: no_personal_data, kinds: email, action: redact}, {type: not_contains, values: [xyz]}]"}`
		call(&in, Compile, 0, suite)
		for _, step := range plan {
			input, rest, _ := strings.Cut(inputs, "|")
			status, output := call(&in, operations[int(step&15)%len(operations)], int32(step>>4), input)
			inputs = rest
			if status == Failed && !strings.HasPrefix(output, `{"error":"`) {
				t.Fatalf("a failure gave %q", output)
			}
			for line := range strings.Lines(output) {
				if !jsonscan.Valid(line) {
					t.Fatalf("step %x gave %q", step, line)
				}
			}
		}
		handle, _ := call(&in, Compile, 0, suite)
		if _, output := call(&in, Score, handle, `{"output": "fine"}`); !strings.HasPrefix(output, `{"id":"1","passed":true`) {
			t.Fatalf("the instance is no longer usable: %s", output)
		}
		for handle := range in.objects {
			call(&in, Free, handle, "")
		}
	})
}

func TestSizesPastTheLimitAreRefused(t *testing.T) {
	var in Instance
	if in.Input(MaxInputBytes+1) != nil || len(in.Input(MaxInputBytes)) != MaxInputBytes || len(in.Input(1)) > keptBytes {
		t.Error("the input buffer has the wrong size")
	}
	if in.Call(Compile, 0, 1<<32-1) != Failed {
		t.Error("an input larger than its buffer was read")
	}
}

func TestAConvertedTableGradesAsItDid(t *testing.T) {
	var in Instance
	suite, _ := call(&in, Compile, 0, `{"source": "checks: [{type: contains, expectation: facts}, {type: no_secrets, stage: both}]"}`)
	read := func(options, content string) string {
		file, _ := call(&in, OpenFile, suite, options)
		_, first := call(&in, Feed, file, content)
		_, last := call(&in, End, file, "")
		return first + last
	}
	const table = "Title\n\nInput;Output;facts\n\"[{\"\"role\"\": \"\"user\"\",\n \"\"content\"\": \"\"hi\"\"}]\";\"a\nb\";\"[\"\"a\"\", \"\"c\"\"]\"\nq;\"[\"\"x\"\"]\";x\n"
	direct, converted := read("", table), read("", read(`{"convert": true}`, table))
	if direct != converted || !strings.Contains(direct, "1 of 2 values found") || strings.Count(direct, "\n") != 2 {
		t.Errorf("directly:\n%sconverted:\n%s", direct, converted)
	}
}
