package sink

const (
	ringBytes = 8 << 20
	// maxRingEntry keeps one huge call from pushing out all the rest.
	maxRingEntry = ringBytes / 4
)

// A byteRing keeps the last ringBytes that were written to it. It takes memory only as it fills.
type byteRing struct {
	bytes   []byte
	written int
}

// An extent is a stretch of all that a ring has been given.
type extent struct{ offset, size int }

// write joins two pieces. It keeps nothing of an entry that is too large.
func (r *byteRing) write(first, second []byte) extent {
	at := extent{r.written, len(first) + len(second)}
	if at.size > maxRingEntry {
		return extent{}
	}
	r.add(first)
	r.add(second)
	return at
}

func (r *byteRing) add(piece []byte) {
	fresh := min(len(piece), ringBytes-len(r.bytes))
	r.bytes = append(r.bytes, piece[:fresh]...)
	r.written += fresh
	for piece = piece[fresh:]; len(piece) > 0; {
		copied := copy(r.bytes[r.written%ringBytes:], piece)
		r.written += copied
		piece = piece[copied:]
	}
}

// read returns "" for an entry that has been overwritten.
func (r *byteRing) read(at extent) string {
	if at.offset < r.written-ringBytes {
		return ""
	}
	start := at.offset % ringBytes
	wrapped := max(start+at.size-ringBytes, 0)
	return string(r.bytes[start:start+at.size-wrapped]) + string(r.bytes[:wrapped])
}
