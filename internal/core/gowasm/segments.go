package gowasm

import "errors"

// maxDataBytes is far more than a program's data, and keeps a stray offset from taking memory.
const maxDataBytes = 128 << 20

var errLayout = errors.New("the module's data does not have the layout that Go's linker gives it")

// joinSegments makes one data segment of the 100,000 that Go's linker writes to leave out zeros.
// Zeros compress better than the segments' own offsets do, and one copy starts an instance sooner.
func joinSegments(section *reader) ([]byte, error) {
	memory, err := initialMemory(section)
	return oneSegment(memory), err
}

func joinSegmentsWithoutLines(section *reader) ([]byte, error) {
	memory, err := initialMemory(section)
	if err == nil {
		err = dropLineNumbers(memory)
	}
	return oneSegment(memory), err
}

func initialMemory(section *reader) ([]byte, error) {
	var memory []byte
	for range section.count() {
		memoryIndex, op, offset, end := section.byte(), section.byte(), section.number(), section.byte()
		if memoryIndex != 0 || op != opI32Const || end != opEnd || offset > maxDataBytes {
			return nil, errLayout
		}
		content := section.take(section.number())
		memory = append(memory, make([]byte, max(offset+len(content)-len(memory), 0))...)
		copy(memory[offset:], content)
	}
	return memory, section.err
}

// oneSegment starts at address 0. Memory is zero until it is written, so the zeros below the first segment change nothing.
func oneSegment(memory []byte) []byte {
	return appendSized([]byte{1, 0, opI32Const, 0, opEnd}, memory)
}
