package memory

import (
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const (
	megabyte = 1 << 20
	limit    = 32 * megabyte
)

// holding returns an account of the size, and the connection that its call waits on.
func holding(t *testing.T, b *Budget, size int) (*Account, net.Conn) {
	t.Helper()
	conn, _ := net.Pipe()
	a := &Account{}
	if err := errors.Join(a.Open(b, 0, conn), a.Resize(size)); err != nil {
		t.Fatal(err)
	}
	return a, conn
}

func TestANewCallWaitsBrieflyForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		first, conn := holding(t, b, 20*megabyte)
		var second Account
		start := time.Now()
		if err := second.Open(b, 20*megabyte, conn); !errors.Is(err, ErrFull) || time.Since(start) != admissionPatience {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		time.AfterFunc(admissionPatience/2, first.Close)
		if err := second.Open(b, 20*megabyte, conn); err != nil || b.Used() != openingBytes {
			t.Errorf("got %v, with %d bytes used", err, b.Used())
		}
	})
}

func TestLargeCallsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		var calls sync.WaitGroup
		for range 30 {
			calls.Go(func() {
				a, _ := holding(t, b, 0)
				defer a.Close()
				a.AwaitTurn(10 * megabyte)
				for size := range 10 {
					if err := a.Resize((size + 1) * megabyte); err != nil {
						t.Error(err)
						return
					}
					time.Sleep(300 * time.Millisecond)
				}
			})
		}
		calls.Wait()
	})
}

func TestACallGoesAheadOfOneThatStallsInItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		stalled, _ := holding(t, b, 0)
		stalled.AwaitTurn(limit)
		for _, call := range []struct {
			size  int
			waits time.Duration
		}{{megabyte, 0}, {10 * megabyte, turnLength}, {10 * megabyte, 0}} {
			next, _ := holding(t, b, 0)
			start := time.Now()
			next.AwaitTurn(call.size)
			if err := next.Resize(call.size); err != nil || time.Since(start) != call.waits {
				t.Errorf("%v: got %v after %v", call, err, time.Since(start))
			}
		}
	})
}

func TestFloodsTakeTurnsOnlyOnceMemoryIsInDemand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		waitOf := func(a *Account, size int) time.Duration {
			start := time.Now()
			a.GrowInTurn(size, limit)
			return time.Since(start)
		}
		first, _ := holding(t, b, megabyte)
		second, _ := holding(t, b, megabyte)
		if waited := waitOf(first, megabyte) + waitOf(second, megabyte); waited != 0 {
			t.Errorf("with memory to spare, they waited %v", waited)
		}

		holding(t, b, limit/4)
		const floodLength = 4 * turnLength
		first.GrowInTurn(megabyte, limit)
		go func() {
			for range floodLength / time.Second {
				time.Sleep(time.Second)
				first.GrowInTurn(megabyte, limit)
			}
			first.Close()
		}()
		if waited := waitOf(second, openingBytes); waited != 0 {
			t.Errorf("a short one waited %v", waited)
		}
		if waited := waitOf(second, megabyte); waited != floodLength {
			t.Errorf("a long one waited %v", waited)
		}
	})
}

func TestACallThatMustEndLeavesTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		growing, _ := holding(t, b, megabyte)
		growing.AwaitTurn(limit)
		queued, _ := holding(t, b, 20*megabyte)
		go func() {
			queued.AwaitTurn(limit)
			queued.Close()
		}()
		synctest.Wait()
		start := time.Now()
		if err := growing.Resize(15 * megabyte); err != nil || time.Since(start) != 0 {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestTheLargestCallEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		largest, conn := holding(t, b, 15*megabyte)
		middle, _ := holding(t, b, 10*megabyte)
		growing, _ := holding(t, b, megabyte)
		go func() {
			if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || !largest.MustEnd() {
				t.Errorf("the largest was woken by %v", err)
			}
			largest.Close()
		}()
		if err := growing.Resize(8 * megabyte); err != nil || middle.MustEnd() {
			t.Errorf("got %v", err)
		}
		if err := growing.Resize(21 * megabyte); !errors.Is(err, ErrLargest) || middle.MustEnd() {
			t.Errorf("growing to be the largest gave %v", err)
		}
	})
}

func TestACallThatWillNotEndCannotHoldOthersForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		holding(t, b, 28*megabyte)
		growing, _ := holding(t, b, megabyte)
		if err := growing.Resize(8 * megabyte); !errors.Is(err, ErrLargest) {
			t.Errorf("got %v", err)
		}
	})
}

func TestLendingLeavesHalfToCalls(t *testing.T) {
	b := NewBudget(limit)
	if !b.Lend(limit/2) || b.Lend(1) {
		t.Error("it did not lend exactly half")
	}
	b.Return(limit / 2)
	call, _ := holding(t, b, 28*megabyte)
	if b.Lend(4*megabyte) || call.MustEnd() {
		t.Error("a loan took a call's memory")
	}
}

func TestTheBudgetIsNeverPassed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(limit)
		var calls sync.WaitGroup
		for seed := range uint64(20) {
			calls.Go(func() {
				random := rand.New(rand.NewPCG(seed, 1))
				conn, _ := net.Pipe()
				var a Account
				for range 50 {
					err := a.Open(b, random.IntN(limit/8), conn)
					for step := 0; step < 5 && err == nil; step++ {
						err = a.Resize(random.IntN(limit / 3))
						if b.Used() > limit {
							t.Errorf("%d bytes are used", b.Used())
						}
						time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
					}
					a.Close()
				}
			})
		}
		calls.Wait()
		if b.used != 0 || b.ending != 0 || len(b.accounts) != 0 {
			t.Errorf("%d bytes and %d accounts are left", b.used, len(b.accounts))
		}
	})
}
