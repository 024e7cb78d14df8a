package gowasm

import (
	"bytes"
	"slices"
	"testing"
)

// function is as Go compiles one of three stretches, of which the first holds some code.
func function(first ...byte) []byte {
	start := []byte{0, opBlock, noResult, opLoop, noResult, opBlock, noResult, opBlock, noResult, opBlock, noResult, opLocalGet, 0, opBrTable, 3, 0, 1, 2, 2, opEnd}
	return slices.Concat(start, first, []byte{opEnd, opEnd, opEnd, opEnd, opI32Const, 1, opEnd})
}

func jumpTo(place, depth byte) []byte { return []byte{opI32Const, place, opLocalSet, 0, opBr, depth} }

func TestJumpsAndUnwinding(t *testing.T) {
	inIf := func(code ...byte) []byte { return slices.Concat([]byte{opIf, noResult}, code, []byte{opEnd}) }
	for name, test := range map[string]struct{ code, want []byte }{
		"forward":          {jumpTo(2, 2), []byte{opBr, 1}},
		"forward in an if": {inIf(jumpTo(1, 3)...), inIf(opBr, 1)},
		"backward":         {jumpTo(0, 2), jumpTo(0, 2)},
		"unwinding":        {[]byte{opBrIf, 3}, inIf(opI32Const, 1, opReturn)},
		"reads the place":  {append(jumpTo(2, 2), opLocalGet, 0), nil},
		"bare loop":        {append(jumpTo(2, 2), opBr, 2), nil},
		"unknown opcode":   {append(jumpTo(2, 2), 0xfd, 0), nil},
	} {
		want := function(test.want...)
		if test.want == nil {
			want = function(test.code...)
		} else {
			want = bytes.Replace(want, []byte{opLocalGet, 0, opBrTable}, []byte{opLocalGet, 0, opI32Eqz, opBrIf, 0, opLocalGet, 0, opBrTable}, 1)
		}
		if got := straightened(function(test.code...)); !bytes.Equal(got, want) {
			t.Errorf("%s: got % x, want % x", name, got, want)
		}
	}
}

func module(data ...byte) []byte {
	sections := appendSized([]byte("\x00asm\x01\x00\x00\x00\x00"), appendSized(nil, []byte(goSection)))
	sections = appendSized(append(sections, codeSection), appendSized([]byte{1}, function(jumpTo(0, 2)...)))
	return appendSized(append(sections, dataSection), data)
}

var twoSegments = module(2, 0, opI32Const, 1, opEnd, 1, 'a', 0, opI32Const, 3, opEnd, 1, 'b')

func TestSegmentsAreJoined(t *testing.T) {
	want := appendSized([]byte{dataSection}, []byte{1, 0, opI32Const, 0, opEnd, 4, 0, 'a', 0, 'b'})
	if got := Quicken(twoSegments); !bytes.HasSuffix(got, want) {
		t.Errorf("got % x, want it to end in % x", got, want)
	}
}

func FuzzQuickeningTwiceChangesNoMore(f *testing.F) {
	for size := range twoSegments {
		f.Add(twoSegments[:size])
	}
	f.Fuzz(func(t *testing.T, module []byte) {
		once := Quicken(module)
		if twice := Quicken(once); len(twice) != len(once) {
			t.Errorf("% x went from %d bytes to %d", module, len(once), len(twice))
		}
	})
}
