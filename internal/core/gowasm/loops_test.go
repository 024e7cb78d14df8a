package gowasm

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// tangled returns a function whose stretches jump at random, and the places where Go could resume it. Only a call unwinds.
func tangled(random *rand.Rand) (function []byte, entries []uint64) {
	const stretches = 9
	function = startOfFunction(stretches)
	entries = []uint64{0}
	for stretch := range byte(stretches) {
		toLoop := stretches - 1 - stretch
		operand := byte(random.IntN(64))
		sometimes := []byte{opLocalGet, trailLocal, opI32Const, operand, opAnd}
		if random.IntN(6) == 0 {
			// A recovered panic resumes at the start of a call, which the compiler may pad.
			padding := bytes.Repeat([]byte{opNop}, random.IntN(2))
			function = slices.Concat(function, padding, []byte{opLocalGet, 1, opI32Const, 8, opI32Sub, opDrop})
			entries = append(entries, uint64(stretch))
		}
		function = append(function, leaveTrail(operand)...)
		if random.IntN(2) == 0 {
			function = slices.Concat(function, sometimes, []byte{opIf, noResult}, jumpTo(byte(random.IntN(stretches)), toLoop+1), []byte{opEnd})
		}
		switch random.IntN(4) {
		case 0:
			function = append(function, jumpTo(byte(random.IntN(stretches)), toLoop)...)
		case 1:
			function = slices.Concat(function, sometimes, []byte{opI32Eqz, opBrIf, toLoop + 1})
			if toLoop > 0 {
				entries = append(entries, uint64(stretch+1))
			}
		}
		if toLoop > 0 {
			function = append(function, opEnd)
		}
	}
	return append(function, opI32Const, 0, opReturn, opEnd, opUnreachable, opEnd, opI32Const, 1, opEnd), entries
}

func TestRestoredLoopsDoTheSameFromEveryEntry(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	restored := 0
	for range 500 {
		function, entries := tangled(random)
		rewritten := looped(function)
		if !bytes.Equal(rewritten, straightened(function)) {
			restored++
		}
		if got, want := behaviour(t, runnable(rewritten, nil), entries), behaviour(t, runnable(function, nil), entries); got != want {
			t.Fatalf("% x: got %s, want %s", function, got, want)
		}
	}
	if restored < 200 {
		t.Errorf("only %d functions had their loops restored", restored)
	}
}
