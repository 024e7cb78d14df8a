package pastrun

import (
	"io"
	"slices"
)

// A window reads stretches of files into one buffer.
type window struct {
	// ahead is how much more it reads once the stretches follow one another. With 0, each is read afresh.
	ahead  int
	from   io.ReaderAt
	offset int64
	buffer []byte
}

// read returns bytes that are valid until the next call.
func (w *window) read(from io.ReaderAt, at extent) ([]byte, error) {
	start := at.offset - w.offset
	isNear := w.ahead > 0 && from == w.from && start >= 0 && start <= int64(len(w.buffer)+w.ahead)
	if end := start + int64(at.size); isNear && end <= int64(len(w.buffer)) {
		return w.buffer[start:end], nil
	}
	size := at.size
	if isNear {
		size += w.ahead
	}
	w.buffer = slices.Grow(w.buffer[:0], size)[:size]
	n, err := from.ReadAt(w.buffer, at.offset)
	w.from, w.offset, w.buffer = from, at.offset, w.buffer[:n]
	if n < at.size {
		return nil, err
	}
	return w.buffer[:at.size], nil
}
