package suiterows

import "hash/maphash"

const idBlockSize = 4096

// IDs remembers ids in about 24 bytes each, whatever their length. It keeps
// 96 bits of hash: among a billion ids, two collide once in 10^11 runs, and then
// give a false error rather than a false pass.
type IDs struct {
	seeds  [2]maphash.Seed
	blocks []*[idBlockSize]idEntry
	count  uint32
	// slots is an open-addressed index: 0, or an entry's number plus one. The bits that
	// the number cannot need hold part of the entry's hash, which saves fetching most entries.
	slots []uint32
}

type idEntry struct {
	hash   uint64
	check  uint32
	number uint32
}

// NewIDs returns an empty set.
func NewIDs() *IDs {
	return &IDs{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, slots: make([]uint32, 256)}
}

// Add remembers an id with a number, such as its line. For a repeat, it returns the first one's number.
func (s *IDs) Add(id string, number int) (first int, repeated bool) {
	e := idEntry{maphash.String(s.seeds[0], id), uint32(maphash.String(s.seeds[1], id)), uint32(number)}
	slot := s.slotOf(&e)
	if *slot != 0 {
		return int(s.entryIn(*slot).number), true
	}
	if s.count%idBlockSize == 0 {
		s.blocks = append(s.blocks, new([idBlockSize]idEntry))
	}
	*s.entry(s.count) = e
	s.count++
	*slot = s.tagOf(&e) | s.count
	if int(s.count) > len(s.slots)/8*5 {
		s.slots = make([]uint32, 2*len(s.slots))
		for i := range s.count {
			*s.slotOf(s.entry(i)) = s.tagOf(s.entry(i)) | (i + 1)
		}
	}
	return 0, false
}

func (s *IDs) entry(i uint32) *idEntry { return &s.blocks[i/idBlockSize][i%idBlockSize] }

func (s *IDs) numberMask() uint32 { return uint32(len(s.slots) - 1) }

func (s *IDs) tagOf(e *idEntry) uint32 { return e.check &^ s.numberMask() }

func (s *IDs) entryIn(slot uint32) *idEntry { return s.entry(slot&s.numberMask() - 1) }

// slotOf returns the slot that holds e, or the empty one where it belongs.
func (s *IDs) slotOf(e *idEntry) *uint32 {
	for i := e.hash; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == 0 {
			return slot
		}
		if *slot&^s.numberMask() != s.tagOf(e) {
			continue
		}
		if other := s.entryIn(*slot); other.hash == e.hash && other.check == e.check {
			return slot
		}
	}
}
