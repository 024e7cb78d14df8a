package gowasm

import (
	"encoding/binary"
	"math"
)

// A reader gives zeros once it has failed.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) hasMore() bool { return len(r.rest) > 0 }

func (r *reader) fail() { r.rest, r.err = nil, errMalformed }

func (r *reader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// number reads a LEB128 that is not negative.
func (r *reader) number() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > math.MaxInt32 {
		r.fail()
		return 0
	}
	r.take(size)
	return int(n)
}

// count reads how many items follow, each of at least a byte.
func (r *reader) count() int {
	n := r.number()
	if n > len(r.rest) {
		r.fail()
		return 0
	}
	return n
}

func (r *reader) skipNumber() {
	for more := true; more; {
		more = r.byte() >= 0x80
	}
}
