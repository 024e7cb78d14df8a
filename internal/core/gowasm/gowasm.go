// Package gowasm rewrites the WebAssembly that Go's toolchain writes, so that it is smaller and quicker and does the same.
package gowasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	headerBytes = 8
	codeSection = 10
	dataSection = 11
)

var errMalformed = errors.New("the module ends within a section")

// goSection is the name of a custom section that Go's linker always writes first.
const goSection = "go:buildid"

// Quicken returns a module that starts sooner and jumps less. One that Go did not
// link stays as it is, and so does one that cannot be read, for its runtime to refuse.
func Quicken(module []byte) []byte {
	if !bytes.Contains(module[:min(len(module), 32)], []byte(goSection)) {
		return module
	}
	quickened, err := rewrite(module, map[byte]sectionRewriter{codeSection: straightenJumps, dataSection: joinSegments})
	if err != nil {
		return module
	}
	return quickened
}

// Shrink is [Quicken] for the engine's own module, in which it also restores loops and drops line numbers.
func Shrink(module []byte) ([]byte, error) {
	return rewrite(module, map[byte]sectionRewriter{codeSection: restoreLoops, dataSection: joinSegmentsWithoutLines})
}

// RestoreLoops rewrites the code as [Shrink] does, and keeps the line numbers. The engine's tests run that way.
func RestoreLoops(module []byte) ([]byte, error) {
	return rewrite(module, map[byte]sectionRewriter{codeSection: restoreLoops})
}

type sectionRewriter func(section *reader) ([]byte, error)

func rewrite(module []byte, rewriters map[byte]sectionRewriter) ([]byte, error) {
	r := &reader{rest: module}
	rewritten := slices.Clone(r.take(headerBytes))
	for r.hasMore() {
		id := r.byte()
		section := r.take(r.number())
		if rewriter := rewriters[id]; rewriter != nil {
			var err error
			if section, err = rewriter(&reader{rest: section}); err != nil {
				return nil, err
			}
		}
		rewritten = appendSized(append(rewritten, id), section)
	}
	return rewritten, r.err
}

func appendSized(dst, content []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(content))), content...)
}
