//go:build unix

package process

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/internal/provider/secret"
)

const childArgument = "act-as-child"

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, childArgument) {
		echoLines()
		return
	}
	m.Run()
}

// echoLines answers each line with itself. After "linger" it writes one more as it ends.
func echoLines() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		line := lines.Text()
		if line == "quit" {
			return
		}
		if line == "late" {
			answerLate()
			return
		}
		if strings.Contains(line, "linger") {
			defer fmt.Println(`{}`)
		}
		fmt.Println(line)
	}
}

// answerLate has the answer come well after this process has ended, as a long one does on a busy machine.
func answerLate() {
	late := exec.Command("sh", "-c", fmt.Sprintf("sleep %g; echo {}", (2*drainTime).Seconds()))
	late.Stdout, late.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
	if err := late.Start(); err != nil {
		panic(err)
	}
}

func echoPool(t *testing.T) *Pool {
	t.Helper()
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pool, err := NewPool(Config{
		Command:  []string{program, childArgument},
		Timeout:  time.Minute,
		Secrets:  &secret.Set{},
		Log:      func(string) {},
		IsAnswer: func(string) error { return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pool.Close(t.Context()) })
	return pool
}

func TestASlipCostsOnlyItsOwnCase(t *testing.T) {
	for line, want := range map[string]string{
		"loading":        "not a JSON object",
		`{"id":"other"}`: "another case's id",
		"quit":           "ended without replying",
	} {
		pool := echoPool(t)
		_, err := pool.Ask(t.Context(), Request{ID: "a", Line: []byte(line)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
		next := Request{ID: "b", Line: []byte(`{"id":"b"}`), Withdraw: func(why error) { t.Errorf("withdrawn: %v", why) }}
		if got, err := pool.Ask(t.Context(), next); err != nil || got != `{"id":"b"}` {
			t.Errorf("after %s: got %q, %v", line, got, err)
		}
	}
}

func TestAnAnswerIsReadToItsEndAfterItsProgramHasEnded(t *testing.T) {
	if got, err := echoPool(t).Ask(t.Context(), Request{ID: "a", Line: []byte("late")}); err != nil || got != "{}" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALineLeftOverWithdrawsTheAnswersInDoubt(t *testing.T) {
	pool := echoPool(t)
	lines := []string{`{"id":"0"}`, `{"output":"no id"}`, `{"id":"2","output":"linger"}`}
	got := make([]error, len(lines))
	for i, line := range lines {
		request := Request{ID: fmt.Sprint(i), Line: []byte(line), Withdraw: func(why error) { got[i] = why }}
		if _, err := pool.Ask(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	pool.Close(t.Context())
	if want := []error{nil, errLeftOver, errAnsweredTwice}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
