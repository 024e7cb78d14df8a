//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
)

const (
	// A session grows from one turn to sessionTurns, so its mean request has 60 messages and about 200 KB.
	sessionTurns = 60
	// codeBytes is the most of a file that a tool returns at once.
	codeBytes = 9 << 10
	// stamp stands in every message, and is replaced so that no message is sent in two sessions.
	stamp = "{stamp}"
)

// turns are pairs of chat messages as JSON: what a model said or called, and what it was then given.
type turns struct {
	all []string
	// sessions numbers the histories that have been made.
	sessions atomic.Uint64
}

// cleanTurns has as many turns of real chat, in six languages, as of reading Go's own sources. All pass the suite.
func (b bench) cleanTurns(suite []byte) (*turns, error) {
	program, programErr := engine.Parse("agent.yaml", suite, engine.Options{})
	questions, questionsErr := b.column("chat-corpus/replies.jsonl", "input")
	answers, answersErr := b.column("chat-corpus/replies.jsonl", "output")
	code, codeErr := goSources()
	if err := errors.Join(programErr, questionsErr, answersErr, codeErr); err != nil {
		return nil, err
	}
	isDirty := func(text string) bool {
		return program.Score(engine.Case{Input: text, Output: text}).Status != engine.Pass
	}
	said := func(text string) string { return jsonscan.Encode(stamp + "\n" + text) }
	code = slices.DeleteFunc(code, isDirty)
	t := &turns{}
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range code {
		i := random.IntN(len(answers) - 1)
		// Half of the users paste a text of a reply's length.
		question := questions[i+1]
		if random.IntN(2) == 0 {
			question += "\n\n" + answers[i+1]
		}
		if isDirty(answers[i]) || isDirty(question) {
			continue
		}
		const chat = `{"role":"assistant","content":%s},{"role":"user","content":%s}`
		const read = `{"role":"assistant","content":null,"tool_calls":[{"id":"call_1","type":"function","function":{"name":"read_file","arguments":%s}}]},` +
			`{"role":"tool","tool_call_id":"call_1","content":%s}`
		t.all = append(t.all, fmt.Sprintf(chat, said(answers[i]), said(question)), fmt.Sprintf(read, jsonscan.Encode(`{"path":"`+stamp+`.go"}`), said(file)))
	}
	return t, nil
}

// goSources returns whole lines from the start of files of the standard library.
func goSources() (pieces []string, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "*", "*", "*.go"))
	for i := 0; i < len(paths) && err == nil; i += 3 {
		var source []byte
		source, err = os.ReadFile(paths[i])
		if len(source) >= codeBytes {
			pieces = append(pieces, string(source[:bytes.LastIndexByte(source[:codeBytes], '\n')+1]))
		}
	}
	return pieces, err
}

// A session is one conversation, as the body of its latest request.
type session struct {
	turns *turns
	body  []byte
	// number is the session's own, and size how many turns it has.
	number uint64
	size   int
}

const endOfBody = `],"model":"m"}`

// restart begins a conversation. The model comes after the messages, as OpenAI's Python client has it.
func (s *session) restart(opening string) {
	s.number, s.size = s.turns.sessions.Add(1), 0
	s.body = append(s.body[:0], `{"messages":[{"role":"user","content":`...)
	s.body = append(s.body, jsonscan.Encode(s.stamp()+"\n"+opening)+"}"+endOfBody...)
}

// stamp has letters alone, since digits would be work for the detectors.
func (s *session) stamp() string {
	asLetter := func(digit rune) rune { return 'a' + digit - '0' }
	return "ref " + strings.Map(asLetter, fmt.Sprint(s.number))
}

func (s *session) addTurn() {
	turn := s.turns.all[(int(s.number)*sessionTurns+s.size)%len(s.turns.all)]
	s.body = append(s.body[:len(s.body)-len(endOfBody)], ',')
	s.body = append(s.body, strings.ReplaceAll(turn, stamp, s.stamp())...)
	s.body = append(s.body, endOfBody...)
	s.size++
}

// growing has each request add a turn to the last, so every message is new once.
func (t *turns) growing(opening string) func() func() []byte {
	return func() func() []byte {
		s := &session{turns: t, size: sessionTurns}
		return func() []byte {
			if s.size == sessionTurns {
				s.restart(opening)
			}
			s.addTurn()
			return s.body
		}
	}
}

// unseen has no message of a request in any other.
func (t *turns) unseen() func() []byte {
	s := &session{turns: t}
	return func() []byte {
		s.restart("Tell me when it is done.")
		for range sessionTurns / 2 {
			s.addTurn()
		}
		return s.body
	}
}
