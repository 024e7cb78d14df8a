package pattern

const (
	memoPageBits = 1 << 13
	maxMemoBytes = 128 << 20
	maxMemoPages = maxMemoBytes / (memoPageBits / 8)
	// maxMemoIndex bounds the table of pages, most of whose entries can be nil.
	maxMemoIndex = 64 * maxMemoPages
	// maxSparePages are kept from one search to the next.
	maxSparePages = 64
)

type memoPage [memoPageBits / 64]uint64

// A memo has a bit for each choice at each position, set once that choice has
// been tried there. Pages exist only where the search has been and can return.
type memo struct {
	slots    uint64
	first    uint64 // the number of pages[0]
	pages    []*memoPage
	spare    []*memoPage
	inUse    int
	overflow bool
}

func (m *memo) reset(slots int) {
	m.dropPages(len(m.pages))
	m.spare = m.spare[:min(len(m.spare), maxSparePages)]
	clear(m.spare[len(m.spare):cap(m.spare)])
	m.slots, m.first, m.overflow = uint64(slots), 0, false
}

// tried sets a bit, and reports whether it was set already.
func (m *memo) tried(slot int32, pos int) bool {
	bit := uint64(pos)*m.slots + uint64(slot)
	index := bit/memoPageBits - m.first
	hasPage := index < uint64(len(m.pages)) && m.pages[index] != nil
	if !hasPage && !m.grow(index) {
		return true // which ends the search, whose caller then sees the overflow
	}
	word := &m.pages[index][bit%memoPageBits/64]
	mask := uint64(1) << (bit % 64)
	was := *word&mask != 0
	*word |= mask
	return was
}

func (m *memo) grow(index uint64) bool {
	if m.inUse == maxMemoPages || index >= maxMemoIndex {
		m.overflow = true
		return false
	}
	for uint64(len(m.pages)) <= index {
		m.pages = append(m.pages, nil)
	}
	if last := len(m.spare) - 1; last >= 0 {
		m.pages[index] = m.spare[last]
		m.spare = m.spare[:last]
		clear(m.pages[index][:])
	} else {
		m.pages[index] = new(memoPage)
	}
	m.inUse++
	return true
}

// dropBefore frees what no search from pos on can need.
func (m *memo) dropBefore(pos int) {
	if first := uint64(pos) * m.slots / memoPageBits; first > m.first {
		m.dropPages(int(min(first-m.first, uint64(len(m.pages)))))
		m.first = first
	}
}

func (m *memo) dropPages(n int) {
	for _, page := range m.pages[:n] {
		if page != nil {
			m.spare = append(m.spare, page)
			m.inUse--
		}
	}
	clear(m.pages[:n])
	if n == len(m.pages) {
		m.pages = m.pages[:0]
	} else {
		m.pages = m.pages[n:]
	}
}

// forget clears the bits at pos.
func (m *memo) forget(pos int) {
	end := uint64(pos+1) * m.slots
	for bit := uint64(pos) * m.slots; bit < end; {
		inWord := min(end-bit, 64-bit%64)
		if index := bit/memoPageBits - m.first; index < uint64(len(m.pages)) && m.pages[index] != nil {
			m.pages[index][bit%memoPageBits/64] &^= (1<<inWord - 1) << (bit % 64)
		}
		bit += inWord
	}
}
