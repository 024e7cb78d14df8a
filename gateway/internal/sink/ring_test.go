package sink

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARingGivesAnEntryWholeOrNotAtAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ring byteRing
	var extents []extent
	var entries []string
	for i := range 60 {
		piece := bytes.Repeat([]byte{byte(i)}, random.IntN(ringBytes/8))
		extents = append(extents, ring.write(piece, []byte("end")))
		entries = append(entries, string(piece)+"end")
	}
	since := 0
	for i, want := range slices.Backward(entries) {
		since += len(want)
		if since > ringBytes {
			want = ""
		}
		if got := ring.read(extents[i]); got != want {
			t.Errorf("entry %d has %d bytes, and not %d", i, len(got), len(want))
		}
	}
	if got := ring.read(ring.write(make([]byte, maxRingEntry), []byte("end"))); got != "" || len(ring.bytes) != ringBytes {
		t.Errorf("it kept %d bytes of a huge entry, and has %d", len(got), len(ring.bytes))
	}
}
