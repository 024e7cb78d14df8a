package gateway

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay/assay/bench/provider"
)

const megabyte = 1 << 20

func (r *rig) awaitMemory(what string, enough func(used int) bool) {
	r.Helper()
	r.eventually(what, func() bool { return enough(r.gateway.budget.Used()) })
}

func (r *rig) overloaded(got reply, says string) {
	r.Helper()
	r.holds(got.body, "assay_overloaded", "max_memory_mb", says)
	r.holds(r.logged(got), `"outcome":"overloaded"`)
	if got.status != http.StatusOK && (got.status != http.StatusServiceUnavailable || got.header.Get("Retry-After") == "" || got.header.Get("X-Should-Retry") != "") {
		r.Errorf("got %v", got)
	}
}

func requestOfSize(size int) string { return `{"input":"` + strings.Repeat("a", size) + `"}` }

func TestADeclaredSizeTakesNoMemory(t *testing.T) {
	r := newRig(t, blocksWordInRequest).answer(hello.Serve)
	var stalled []net.Conn
	for range 24 {
		stalled = append(stalled, r.upload(60e6, "{"))
	}
	r.eventually("the uploads", func() bool {
		return strings.Contains(r.call("GET "+r.admin+"/metrics", "").body, "\nassay_calls_in_flight 24\n")
	})
	if used := r.gateway.budget.Used(); used > megabyte {
		t.Errorf("they took %d bytes", used)
	}
	if got := r.call(provider.Chat, requestOfSize(5*megabyte)); got.status != http.StatusOK {
		t.Errorf("a real request got %v", got)
	}
	for _, conn := range stalled {
		_ = conn.Close()
	}
	r.awaitMemory("all of it to be given back", func(used int) bool { return used == 0 })
}

func TestPastTheBudget(t *testing.T) {
	t.Parallel()
	r := newRig(t, "  max_memory_mb: 32\n"+blocksWord).answer(hello.Serve)
	// An upload counts twice, since its parts are joined at its end.
	stall := func(megabytes int) net.Conn {
		before := r.gateway.budget.Used()
		conn := r.upload((megabytes+1)*megabyte, strings.Repeat("a", megabytes*megabyte))
		r.awaitMemory("the upload", func(used int) bool { return used >= before+2*megabytes*megabyte })
		return conn
	}
	largest := stall(6)
	smaller := stall(3)

	r.overloaded(r.call(provider.Chat, requestOfSize(7*megabyte)), "Try again")
	if got := r.call(provider.Chat, "{}"); got.status != http.StatusOK {
		t.Errorf("a small call got %v", got)
	}
	if got := r.call(provider.Chat, requestOfSize(17*megabyte)); got.status != http.StatusRequestEntityTooLarge || !strings.Contains(got.body, "max_memory_mb") {
		t.Errorf("a call that can never fit got %v", got)
	}

	// This reply needs more than is left, and less than the largest upload holds.
	stall(2)
	long := provider.Reply{Text: []string{strings.Repeat("a", 3*megabyte/2)}}
	if got := r.relay(modes[0], long); got.body != long.Whole(provider.Chat) {
		t.Errorf("got %.300v", got)
	}
	r.overloaded(r.readReply(largest), "largest")
	r.answer(hello.Serve)
	if _, err := smaller.Write([]byte(strings.Repeat("a", megabyte))); err != nil {
		t.Fatal(err)
	}
	r.holds(r.readReply(smaller).body, "Hello")
}

func TestAHeldStreamPastTheBudgetEndsWithAnError(t *testing.T) {
	r := newRig(t, "  max_memory_mb: 4\nchecks: [{type: contains, values: [a]}]")
	for _, m := range modes {
		got := r.relay(m, provider.Reply{Text: slices.Repeat([]string{strings.Repeat("a", 16<<10)}, 128)})
		r.overloaded(got, "largest")
		if strings.Contains(got.body, "aaa") {
			t.Errorf("%v: some of the reply arrived", m)
		}
	}
	r.awaitMemory("all of it to be given back", func(used int) bool { return used == 0 })
}

func TestHeldStreamsThatDoNotFitTogetherTakeTurns(t *testing.T) {
	t.Parallel()
	const streams = 14
	events := provider.Reply{Text: slices.Repeat([]string{strings.Repeat("a", 16<<10)}, 96)}.Events(provider.Chat)
	stream := strings.Join(events, "")
	var calls sync.WaitGroup
	r := newRig(t, "  max_memory_mb: 32\n  max_body_mb: 4\nchecks: [{type: contains, values: [a]}]")
	r.answer(func(w http.ResponseWriter, call provider.Call) {
		provider.Streams(events[:len(events)-1]...)(w, call)
		time.Sleep(100 * time.Millisecond) // in which the others would grow too
		_, _ = io.WriteString(w, events[len(events)-1])
	})
	for range streams {
		calls.Go(func() {
			if got := r.call(provider.Chat, "{}"); !strings.HasSuffix(got.body, stream) {
				t.Errorf("got %.300v", got)
			}
		})
	}
	calls.Wait()
}

func TestAClientThatDoesNotReadGivesWay(t *testing.T) {
	t.Parallel()
	long := provider.Reply{Text: []string{strings.Repeat("a", 12*megabyte)}}
	r := newRig(t, "  max_memory_mb: 96\n"+blocksWord).answer(long.Serve)
	deaf := r.upload(2, "{}")
	head, err := http.ReadResponse(bufio.NewReader(deaf), nil) //nolint:bodyclose // closing it would read it
	if err != nil {
		t.Fatal(err)
	}
	shorter := provider.Reply{Text: []string{strings.Repeat("a", 11*megabyte)}}
	if got := r.relay(modes[0], shorter); got.body != shorter.Whole(provider.Chat) {
		t.Errorf("got %.300v", got)
	}
	r.holds(r.logged(reply{header: head.Header}), `"outcome":"overloaded"`)
}

func TestWhatTakesFarMoreMemoryThanItsSizeIsCounted(t *testing.T) {
	r := newRig(t, "  max_memory_mb: 16\nchecks: [{type: no_personal_data, action: redact, stage: both}]")
	sparse, dense := "a@b.org "+strings.Repeat("a b c d ", 1e5), strings.Repeat("a@b.org ", 1e5)
	r.answer(hello.Serve)
	r.holds(r.call(provider.Chat, `{"input":"`+sparse+`"}`).body, "Hello")
	r.overloaded(r.call(provider.Chat, `{"input":"`+dense+`"}`), "largest")
	r.overloaded(r.call(provider.Chat, `{"x":[`+strings.Repeat(`"a",`, 2e4)+`"a"]}`), "largest")
	for _, m := range modes[:2] {
		r.holds(r.relay(m, provider.Reply{Text: []string{sparse}}).body, "[REDACTED] a b c d")
		r.overloaded(r.relay(m, provider.Reply{Text: []string{dense}}), "largest")
	}
	var calls []string
	for i := range 1000 {
		calls = append(calls, chunk(fmt.Sprintf(`{"delta":{"tool_calls":[{"index":%d,"function":{"arguments":"{"}}]}}`, i)))
	}
	r.overloaded(r.answer(provider.Streams(append(calls, finished)...)).call(provider.Chat, "{}"), "largest")
}
