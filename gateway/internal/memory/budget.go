// Package memory keeps all the bodies that a gateway holds within one budget.
package memory

import (
	"errors"
	"runtime"
	"sync"
	"time"
)

var (
	// ErrFull is for a new call, when no room was made for it in time.
	ErrFull = errors.New("the memory budget is used up")
	// ErrLargest is for a call under way that must end so that others can go on.
	ErrLargest = errors.New("the call is the largest, and the memory budget is used up")
	// ErrNeverFits is for a call that is larger than all of the budget.
	ErrNeverFits = errors.New("the call is larger than the memory budget")
)

const (
	// An account opens with this much, which is all that most calls need.
	openingBytes = 16 << 10
	// admissionPatience is how long a new call waits for room, unless the queue is moving.
	admissionPatience = 2 * time.Second
	// writeGrace is how long a call that must end may go on writing.
	writeGrace = 2 * time.Second
	// growthPatience is how long a call waits for a larger one to end.
	growthPatience = 5 * writeGrace
)

// A Budget is safe for concurrent use.
type Budget struct {
	limit int

	mu       sync.Mutex
	accounts []*Account
	// growing are the accounts that have a turn.
	growing []*Account
	// progress counts turns that were ended or renewed. It leaves out calls that were made to end, since those show no queue to be moving.
	progress int
	// used is all that accounts hold and that is lent. Of that, ending is held by accounts that must end.
	used, ending, lent int
	// garbage is what large accounts have given back since the last collection that was asked for.
	garbage    int
	collecting bool
	// changed is closed when memory is freed, or an account is told to end.
	changed chan struct{}
}

// NewBudget returns a budget of so many bytes.
func NewBudget(limit int) *Budget { return &Budget{limit: limit} }

// Limit returns the budget's size in bytes.
func (b *Budget) Limit() int { return b.limit }

// Used returns how many bytes are taken.
func (b *Budget) Used() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// ceiling keeps the last sixteenth for small calls, so that stalled uploads cannot shut them out.
func (b *Budget) ceiling(size int) int {
	if b.isSmall(size) {
		return b.limit
	}
	return b.limit - b.limit/16
}

func (b *Budget) isSmall(size int) bool { return size <= max(b.limit/256, openingBytes) }

// Lend takes memory for work that no client waits on, if there is some to spare.
// It never waits or ends a call, and leaves half of the budget to calls.
func (b *Budget) Lend(size int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lent+size > b.limit/2 || b.used+size > b.ceiling(size) {
		return false
	}
	b.lent += size
	b.used += size
	return true
}

// Return gives back what was lent.
func (b *Budget) Return(size int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lent -= size
	b.used -= size
	b.announce()
}

// needsCollecting reports whether the room that an account would grow into may still be full of garbage.
func (b *Budget) needsCollecting(size, spare int) bool {
	return !b.isSmall(size) && b.garbage > max(spare, b.limit/16)
}

// collect makes what was given back free in fact. Left to itself, the collector
// falls behind when large calls end and others grow into their room at once.
func (b *Budget) collect() {
	if b.collecting {
		b.wait(nil)
		return
	}
	b.collecting = true
	collected := b.garbage
	b.mu.Unlock()
	runtime.GC()
	b.mu.Lock()
	b.collecting = false
	b.garbage -= collected
	b.announce()
}

// wait lets go of the lock until something changes. It reports false if it gave up first.
func (b *Budget) wait(giveUp <-chan time.Time) bool {
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	changed := b.changed
	b.mu.Unlock()
	defer b.mu.Lock()
	select {
	case <-changed:
		return true
	case <-giveUp:
		return false
	}
}

func (b *Budget) announce() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}
