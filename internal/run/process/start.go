package process

import "time"

// watchStart times a new worker, whose start is over once it reads its first question. The function that it returns ends
// the watch, and gives began the last time at which the question was seen unread. So no answer seems quicker than it was.
func (w *worker) watchStart(began func(at time.Time)) (end func()) {
	ended, watched := make(chan struct{}), make(chan struct{})
	var lastUnread time.Time
	go func() {
		defer close(watched)
		ticks := time.NewTicker(time.Millisecond)
		defer ticks.Stop()
		for {
			select {
			case <-ended:
				return
			case <-ticks.C:
			}
			now := time.Now()
			if holdsInput(w.stdin.read) {
				lastUnread = now
			} else if !lastUnread.IsZero() {
				return
			}
		}
	}()
	return func() {
		close(ended)
		<-watched
		// One that answers and leaves some unread has not shown when it began.
		if !lastUnread.IsZero() && !holdsInput(w.stdin.read) {
			began(lastUnread)
		}
	}
}
