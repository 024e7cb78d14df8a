package wasmbuild

import (
	"encoding/binary"
	"errors"
)

var errLayout = errors.New("the linker's output does not have the layout that joinSegments knows")

// joinSegments makes one data segment of the 100,000 that Go's linker writes to
// leave out zeros. Zeros compress better than the segments' own offsets do.
func joinSegments(r reader) ([]byte, error) {
	var memory []byte
	for range r.number() {
		head, offset, end := r.take(2), r.number(), r.take(1)
		if head[0] != 0 || head[1] != opI32Const || end[0] != opEnd {
			return nil, errLayout
		}
		content := r.take(r.number())
		memory = append(memory, make([]byte, max(offset+len(content)-len(memory), 0))...)
		copy(memory[offset:], content)
	}
	if err := dropLineNumbers(memory); err != nil {
		return nil, err
	}
	// The host writes nothing before it instantiates, so the zeros below the first segment change nothing.
	return append(binary.AppendUvarint([]byte{1, 0, opI32Const, 0, opEnd}, uint64(len(memory))), memory...), nil
}
