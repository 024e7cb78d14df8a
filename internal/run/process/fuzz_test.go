package process

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/provider/secret"
)

// afterWriting returns a dialogue with a program that has written the lines, and ended.
func afterWriting(lines []string) *dialogue {
	config := &Config{Timeout: time.Minute, Secrets: &secret.Set{}, Log: func(string) {}, IsAnswer: func(string) error { return nil }}
	ended := make(chan struct{})
	close(ended)
	w := &worker{
		config: config, cmd: &exec.Cmd{ProcessState: &os.ProcessState{}}, kill: func() {},
		lines: make(chan line, len(lines)), exited: ended, logged: ended, released: make(chan struct{}),
	}
	for _, text := range lines {
		w.lines <- line{text: text}
	}
	close(w.lines)
	return &dialogue{worker: w, config: config}
}

// FuzzAnswers holds that an answer which is kept either names its case, or has its case's place in lines that number one a case.
func FuzzAnswers(f *testing.F) {
	f.Add(`{"id":"0"} {"id":1} {"output":2}`)
	f.Add(`{"id":0} {"id":0} {"id":1} {} {}`)
	f.Add(`{} log {"id":"2"} {"id":7}`)
	f.Fuzz(func(t *testing.T, written string) {
		const questions = 3
		lines := strings.Fields(written)
		d := afterWriting(lines)
		kept, answered := map[int]string{}, 0
		for ; answered < questions; answered++ {
			i := answered
			answer, err := d.ask(t.Context(), Request{ID: strconv.Itoa(i), Withdraw: func(error) { delete(kept, i) }})
			if err != nil {
				break
			}
			kept[i] = answer
		}
		d.end(t.Context(), time.Minute)
		for i, answer := range kept {
			if !json.Valid([]byte(answer)) {
				t.Fatalf("case %d has the answer %s", i, answer)
			}
			id, named := idOf(answer)
			inPlace := answer == lines[i] && (answered < questions || len(lines) == questions)
			if named && id != strconv.Itoa(i) || !named && !inPlace && !followsNamedLine(lines, answer) {
				t.Errorf("case %d has the answer %s", i, answer)
			}
		}
	})
}

// followsNamedLine reports whether the answer comes after a line with an id, which may have been one too many.
func followsNamedLine(lines []string, answer string) bool {
	first := slices.IndexFunc(lines, func(text string) bool {
		_, named := idOf(text)
		return named
	})
	return first >= 0 && slices.Contains(lines[first+1:], answer)
}
