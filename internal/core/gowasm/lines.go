package gowasm

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// The layout of the runtime's pcHeader and _func, which has been the same since Go 1.20.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	functionCountAt = 8
	unitsAt         = 40
	valuesAt        = 56
	functionsAt     = 64

	stackTableAt   = 16
	fileTableAt    = 20
	lineTableAt    = 24
	otherCountAt   = 28
	startLineAt    = 36
	otherTablesAt  = 44
	functionsEntry = 8
)

var errFunctionTable = errors.New("the linker's output does not have the table of functions that dropLineNumbers knows")

// dropLineNumbers blanks the tables that give each instruction's file and line, which are 200 KB
// once gzipped, and which no flag of the linker leaves out. Only a crash's traceback reads them,
// and it still names the functions.
func dropLineNumbers(memory []byte) error {
	start := bytes.Index(memory, []byte(tableMagic))
	if start < 0 || start != bytes.LastIndex(memory, []byte(tableMagic)) {
		return errFunctionTable
	}
	header := memory[start:]
	values := header[binary.LittleEndian.Uint64(header[valuesAt:]):]
	functions := header[binary.LittleEndian.Uint64(header[functionsAt:]):]
	// The files of each compilation unit, and then their names, lie just before the values.
	clear(header[binary.LittleEndian.Uint64(header[unitsAt:]):binary.LittleEndian.Uint64(header[valuesAt:])])
	word := func(b []byte, at uint32) uint32 { return binary.LittleEndian.Uint32(b[at:]) }

	// The linker keeps equal tables once, so one of lines may also be one that the collector needs.
	needed, unneeded := map[uint32]bool{0: true}, map[uint32]bool{}
	for i := range word(header, functionCountAt) {
		function := functions[word(functions, i*functionsEntry+4):]
		needed[word(function, stackTableAt)] = true
		for n := range word(function, otherCountAt) {
			needed[word(function, otherTablesAt+4*n)] = true
		}
		unneeded[word(function, fileTableAt)] = true
		unneeded[word(function, lineTableAt)] = true
		for _, at := range []int{fileTableAt, lineTableAt, startLineAt} {
			clear(function[at : at+4])
		}
	}
	for offset := range unneeded {
		if !needed[offset] {
			clear(values[offset:][:tableLength(values[offset:])])
		}
	}
	return nil
}

// tableLength passes pairs of numbers. A zero ends them, except as the first.
func tableLength(table []byte) int {
	r := &reader{rest: table}
	for first := true; r.hasMore() && (first || r.rest[0] != 0); first = false {
		r.skipNumber()
		r.skipNumber()
	}
	return len(table) - len(r.rest)
}
