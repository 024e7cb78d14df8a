package gowasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
)

// A generated function has these locals after the place: a hash of the steps that it has taken, and their count.
const trailLocal, stepsLocal = 1, 2

const opLocalTee, opStore, opAbove, opAdd, opMultiply, opAnd, i32 = 0x22, 0x36, 0x4b, 0x6a, 0x6c, 0x71, 0x7f

// startOfFunction goes up to the first stretch. Each has one place.
func startOfFunction(stretches byte) []byte {
	code := []byte{1, 2, i32, opBlock, noResult, opLoop, noResult}
	code = append(code, bytes.Repeat([]byte{opBlock, noResult}, int(stretches))...)
	code = append(code, opLocalGet, 0, opBrTable, stretches)
	for depth := range stretches {
		code = append(code, depth)
	}
	return append(code, stretches-1, opEnd)
}

// leaveTrail records a step in memory, and returns once there have been enough.
func leaveTrail(operand byte) []byte {
	const mostSteps = 60
	return []byte{
		opI32Const, 0, opLocalGet, trailLocal, opI32Const, 31, opMultiply, opI32Const, operand, opAdd, opLocalTee, trailLocal, opStore, 0, 0,
		opLocalGet, stepsLocal, opI32Const, 1, opAdd, opLocalTee, stepsLocal, opI32Const, mostSteps, opAbove,
		opIf, noResult, opI32Const, 2, opReturn, opEnd,
	}
}

// generated returns a function of the form that Go compiles. Each pair of bytes in the plan is a step.
func generated(plan []byte) []byte {
	const stretches = 5
	code := startOfFunction(stretches)
	toLoop := byte(stretches - 1)
	for step := range slices.Chunk(plan[:len(plan)&^1], 2) {
		kind, operand := step[0], step[1]%64
		code = append(code, leaveTrail(operand)...)
		sometimes := []byte{opLocalGet, trailLocal, opI32Const, operand, opAnd}
		place := operand % (stretches + 1)
		switch kind % 7 {
		case 0:
			code = append(code, jumpTo(place, toLoop)...)
		case 1:
			code = slices.Concat(code, sometimes, []byte{opIf, noResult}, jumpTo(place, toLoop+1), []byte{opEnd})
		case 2: // to any block, which may be the one that unwinds
			code = slices.Concat(code, sometimes, []byte{opBrIf, operand % (toLoop + 2)})
		case 3:
			code = append(code, opLocalGet, 0, opLocalSet, trailLocal)
		case 4:
			code = append(code, opI32Const, place, opLocalSet, 0)
		default:
			if toLoop > 0 {
				code = append(code, opEnd)
				toLoop--
			}
		}
	}
	code = append(code, bytes.Repeat([]byte{opEnd}, int(toLoop))...)
	return append(code, opI32Const, 0, opReturn, opEnd, opEnd, opI32Const, 1, opEnd)
}

// runnable exports the function as "f". Each four bytes of data are an address, and what to put there.
func runnable(function, data []byte) []byte {
	const typeSection, functionSection, memorySection, exportSection = 1, 3, 5, 7
	segments := binary.AppendUvarint(nil, uint64(len(data)/4))
	for segment := range slices.Chunk(data[:len(data)&^3], 4) {
		segments = appendSized(append(segments, 0, opI32Const, segment[0]%64, opEnd), segment[1:])
	}
	module := appendSized([]byte("\x00asm\x01\x00\x00\x00\x00"), append(appendSized(nil, []byte(goSection)), "id"...))
	module = appendSized(append(module, typeSection), []byte{1, 0x60, 1, 0x7f, 1, 0x7f})
	module = appendSized(append(module, functionSection), []byte{1, 0})
	module = appendSized(append(module, memorySection), []byte{1, 0, 1})
	module = appendSized(append(module, exportSection), []byte{1, 1, 'f', 0, 0})
	module = appendSized(append(module, codeSection), appendSized([]byte{1}, function))
	return appendSized(append(module, dataSection), segments)
}

// behaviour describes the memory at the start, and what the function does from each place.
func behaviour(t *testing.T, module []byte, places []uint64) string {
	t.Helper()
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	instance, err := runtime.Instantiate(t.Context(), module)
	if err != nil {
		t.Fatal(err)
	}
	memory, _ := instance.Memory().Read(0, 128)
	seen := fmt.Sprint(crc32.ChecksumIEEE(memory))
	for _, place := range places {
		result, err := instance.ExportedFunction("f").Call(t.Context(), place)
		seen += fmt.Sprintf(" %v %v %x", result, err, memory[:4])
	}
	return seen
}

func FuzzAQuickenedModuleDoesTheSame(f *testing.F) {
	f.Add([]byte{1, 2, 2, 5, 5, 0, 0, 3, 5, 0, 1, 7, 5, 0, 1, 1}, []byte("\x09abc\x0ade\x00"))
	f.Add([]byte{0, 2, 5, 0, 5, 0, 3, 0}, []byte{})
	f.Fuzz(func(t *testing.T, plan, data []byte) {
		module := runnable(generated(plan), data)
		places := []uint64{0, 1, 2, 3, 4, 5}
		if got, want := behaviour(t, Quicken(module), places), behaviour(t, module, places); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
