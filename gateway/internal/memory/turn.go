package memory

import (
	"slices"
	"time"
)

const (
	// turnLength is how long others leave room for a call to grow, so that a slow upload cannot hold them up.
	turnLength = 5 * time.Second
	// queuePatience is the longest that a new call waits in a queue that is moving.
	queuePatience = time.Minute
)

// A turn is the size that a call expects to grow to, and until when others leave room for that.
type turn struct {
	expected int
	until    time.Time
}

// AwaitTurn waits until a large call can expect to grow to the size, beside the others that
// have their turn. If they all grew at once, they would end each other.
// A turn takes no memory and refuses nobody: where the queue has stopped, the call goes ahead.
func (a *Account) AwaitTurn(expected int) {
	b := a.budget
	if a.turn != nil || expected <= b.limit/16 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queueUntil(turnLength, func() bool {
		growth, current := b.expectedGrowth()
		return current == 0 || a.MustEnd() || b.used+growth+expected <= b.ceiling(expected)
	})
	a.turn = &turn{expected: expected, until: time.Now().Add(turnLength)}
	b.growing = append(b.growing, a)
}

// GrowInTurn is for a body that has come to the size, and grows as fast as it can be read. It may come to cost as much
// as most. Nobody knows that it will, so it awaits a turn only once memory is in demand. Each call renews the turn.
func (a *Account) GrowInTurn(size, most int) {
	b := a.budget
	if size > b.limit/1024 && b.Used() > b.limit/4 {
		a.AwaitTurn(most)
	}
	if a.turn == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	a.turn.until = time.Now().Add(turnLength)
	b.progress++
}

// EndTurn says that the call no longer expects to grow.
func (a *Account) EndTurn() {
	if a.turn == nil {
		return
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	a.turn = nil
	b.growing = slices.DeleteFunc(b.growing, func(other *Account) bool { return other == a })
	if !a.MustEnd() {
		b.progress++
	}
	b.announce()
}

// expectedGrowth returns what the turns that have not run out are still to take, and how many those are.
func (b *Budget) expectedGrowth() (growth, turns int) {
	now := time.Now()
	for _, a := range b.growing {
		if now.Before(a.turn.until) {
			growth += max(a.turn.expected-a.held, 0)
			turns++
		}
	}
	return growth, turns
}

// queueUntil waits for room, and renews its patience while the queue makes progress. It reports false if it gave up.
func (b *Budget) queueUntil(patience time.Duration, hasRoom func() bool) bool {
	for waited := patience; !hasRoom(); waited += patience {
		before, giveUp := b.progress, time.After(patience)
		for b.wait(giveUp) {
			if hasRoom() {
				return true
			}
		}
		if b.progress == before || waited >= queuePatience {
			return false
		}
	}
	return true
}
