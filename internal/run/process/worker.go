package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assay/assay/internal/provider/httpcall"
)

const (
	// drainTime is how long a dead worker's last words may take to arrive.
	drainTime = 200 * time.Millisecond
	// readingTime is how long its last lines may take to be read, once all that it started is dead too.
	// Its output ends well before that, unless a child that left its group holds it open.
	readingTime = 3 * time.Second
)

// A worker is one running copy of the program.
type worker struct {
	config *Config
	cmd    *exec.Cmd
	kill   func() // the worker and all that it started
	// With pipes of our own, Wait does not wait for children that inherited them.
	stdin, stdout, stderr pipe

	lines    chan line   // closed when its output ends
	tooLong  atomic.Bool // a line past the limit ended its output
	exited   chan struct{}
	logged   chan struct{} // closed when its standard error ends
	released chan struct{}
	lastLog  atomic.Pointer[string]
}

type pipe struct{ read, write *os.File }

func (p *pipe) open() (err error) {
	p.read, p.write, err = os.Pipe()
	return err
}

type line struct {
	text string
	// followed is set where more output came with it.
	followed bool
}

func startWorker(cmd *exec.Cmd, config *Config) (*worker, error) {
	w := &worker{
		config:   config,
		cmd:      cmd,
		lines:    make(chan line, 2),
		exited:   make(chan struct{}),
		logged:   make(chan struct{}),
		released: make(chan struct{}),
	}
	err := errors.Join(w.stdin.open(), w.stdout.open(), w.stderr.open())
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = w.stdin.read, w.stdout.write, w.stderr.write
		w.kill, err = startTethered(cmd)
	}
	// The reading end of its input stays open here too, to see later what it left unread.
	closeAll(w.stdout.write, w.stderr.write)
	if err != nil {
		w.closePipes()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // its state says how it ended
		close(w.exited)
	}()
	go w.readLines()
	go w.readLog()
	return w, nil
}

func (w *worker) readLines() {
	defer close(w.lines)
	scanner := bufio.NewScanner(w.stdout.read)
	scanner.Buffer(nil, httpcall.MaxReplyBytes+len("\r\n"))
	var followed bool
	searched := 0
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// A long line comes in many reads, and ScanLines would search all of it after each.
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		n, token, err := bufio.ScanLines(data, atEOF)
		followed = n > 0 && len(bytes.TrimSpace(data[n:])) > 0
		return n, token, err
	})
	for scanner.Scan() {
		text := strings.TrimSpace(scanner.Text())
		if text == "" {
			continue
		}
		select {
		case w.lines <- line{text, followed}:
		case <-w.released:
		}
	}
	w.tooLong.Store(errors.Is(scanner.Err(), bufio.ErrTooLong))
}

func (w *worker) readLog() {
	defer close(w.logged)
	scanner := bufio.NewScanner(w.stderr.read)
	scanner.Buffer(nil, 1<<20)
	for scanner.Scan() {
		if brief := w.config.Secrets.Brief(scanner.Text()); brief != "" {
			w.lastLog.Store(&brief)
			w.config.Log(w.config.Secrets.Mask(scanner.Text()))
		}
	}
	_, _ = io.Copy(io.Discard, w.stderr.read) // past an endless line, keep it from blocking
}

// isQuiet reports whether the worker is alive and has said nothing unasked.
func (w *worker) isQuiet() bool {
	select {
	case <-w.exited:
		return false
	default:
		return len(w.lines) == 0
	}
}

func (w *worker) send(request []byte) {
	w.lastLog.Store(nil)
	// A worker that does not read would block this; receive reports its silence.
	go w.stdin.write.Write(append(request, '\n')) //nolint:errcheck // a dead worker is noticed by its output
}

// receive returns the next line. After an error other than the context's, the worker is dead.
func (w *worker) receive(ctx context.Context, deadline <-chan time.Time, timeout time.Duration) (line, error) {
	exited := w.exited
	for {
		select {
		case l, open := <-w.lines:
			if !open {
				return line{}, w.explainSilence()
			}
			return l, nil
		case <-exited:
			// A child of it may hold its output open.
			exited = nil
			defer time.AfterFunc(drainTime, w.kill).Stop()
			deadline = time.After(readingTime)
		case <-deadline:
			if exited == nil {
				return line{}, w.explainSilence()
			}
			w.kill()
			return line{}, httpcall.NoAnswer{Err: fmt.Errorf("no reply within %v; flush each line, or raise timeout_seconds", timeout)}
		case <-ctx.Done():
			return line{}, context.Cause(ctx)
		}
	}
}

// explainSilence ends a worker whose output has ended, and says why it did.
func (w *worker) explainSilence() error {
	waitFor(w.exited, drainTime)
	w.kill()
	<-w.exited
	if w.tooLong.Load() {
		return httpcall.ErrTooLarge
	}
	waitFor(w.logged, drainTime)
	message := "it ended without replying (" + w.cmd.ProcessState.String() + ")"
	if last := w.lastLog.Load(); last != nil {
		message += ": " + *last
	}
	return httpcall.NoAnswer{Err: errors.New(message)}
}

// finish closes the worker's input, and passes on the rest of its lines. It
// kills the worker after the grace, and reports whether it had ended before that.
func (w *worker) finish(ctx context.Context, grace time.Duration, rest func(text string)) (inTime bool) {
	closeAll(w.stdin.write)
	over := make(chan struct{})
	go func() {
		defer close(over)
		select {
		case <-w.exited:
			inTime = true
		case <-time.After(grace):
		case <-ctx.Done():
			waitFor(w.exited, interruptedGrace)
		}
		w.kill()
		<-w.exited
	}()
	w.readUntil(over, rest)
	<-over
	drained, cancel := context.WithTimeout(context.Background(), readingTime)
	defer cancel()
	w.readUntil(drained.Done(), rest)
	return inTime
}

// readUntil passes on lines until the output ends or done is closed.
func (w *worker) readUntil(done <-chan struct{}, rest func(text string)) {
	for {
		select {
		case l, open := <-w.lines:
			if !open {
				return
			}
			rest(l.text)
		case <-done:
			return
		}
	}
}

// failedWithUnreadInput is for after finish. It is false for a worker that chose to exit.
func (w *worker) failedWithUnreadInput() bool {
	if w.cmd.ProcessState.Success() {
		return false
	}
	// Requests end in a line break, which a reader might well leave.
	unread, _ := io.ReadFull(w.stdin.read, make([]byte, 2))
	return unread == 2
}

// release is called once, after finish.
func (w *worker) release() {
	waitFor(w.logged, drainTime)
	close(w.released)
	w.closePipes()
	waitFor(w.logged, drainTime)
}

func (w *worker) closePipes() {
	closeAll(w.stdin.read, w.stdin.write, w.stdout.read, w.stderr.read)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // it may be nil, or closed already
	}
}

func waitFor(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
