package plugin

import (
	"slices"
	"sync"

	"github.com/tetratelabs/wazero/experimental"
)

// maxKeptBytes is the largest memory that is kept for the next case.
const maxKeptBytes = 32 << 20

var memories = sync.Pool{New: func() any { return new(memory) }}

// A memory is an instance's, and is reused because allocating one is much of what a case costs.
type memory struct{ bytes []byte }

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	m.bytes = slices.Grow(m.bytes, max(int(size)-len(m.bytes), 0))[:size]
	return m.bytes
}

// Free may be called by a timeout while the instance still runs, so recycle does the work.
func (*memory) Free() {}

func (m *memory) recycle() {
	if cap(m.bytes) <= maxKeptBytes {
		clear(m.bytes)
		m.bytes = m.bytes[:0]
		memories.Put(m)
	}
}
