//go:build linux

package main

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/internal/core/jsonscan"
)

// The most that one cell reads.
const (
	inputBytes = 8 << 20
	inputRows  = 20_000
)

// An input is one kind of reply.
type input struct {
	name    string
	samples []sample
	// isTypical marks those that every table has, and isEscaped one whose JSON has \u for all but ASCII.
	isTypical, isEscaped bool
}

// A sample is a reply, and its short right answer.
type sample struct{ reply, expected string }

// at goes round the samples.
func (in input) at(row int) sample { return in.samples[row%len(in.samples)] }

func (in input) mostRows() int {
	size := 0
	for _, s := range in.samples {
		size += len(s.reply)
	}
	return min(inputRows, inputBytes*len(in.samples)/size)
}

func (b bench) column(file, key string) (values []string, err error) {
	content, err := os.ReadFile(filepath.Join(b.workload, "..", "data", file))
	for line := range strings.Lines(string(content)) {
		values = append(values, gjson.Get(line, key).String())
	}
	return values, err
}

// samples are shuffled, so that the first few are like the rest. Where the file has no right answer, it is 42.
func (b bench) samples(file, replyKey, expectedKey string) (all []sample, err error) {
	replies, repliesErr := b.column(file, replyKey)
	expected, expectedErr := b.column(file, expectedKey)
	if err := errors.Join(repliesErr, expectedErr); err != nil {
		return nil, err
	}
	for i, reply := range replies {
		all = append(all, sample{reply, cmp.Or(expected[i], "42")})
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all, nil
}

// inputs takes its English from data that the standard workload does not use.
func (b bench) inputs() ([]input, error) {
	answers, answersErr := b.samples("gsm8k/rows.jsonl", "expected", "expected")
	prose, proseErr := b.samples("judge-llmbar/pairs.jsonl", "output_1", "")
	maths, mathsErr := b.samples("math/math-llama.jsonl", "output", "expected_output")
	chat, chatErr := b.samples("chat-corpus/replies.jsonl", "output", "")
	if err := errors.Join(answersErr, proseErr, mathsErr, chatErr); err != nil {
		return nil, err
	}
	russian := writtenIn(unicode.Cyrillic, chat)
	return []input{
		{name: "Short", samples: answers, isTypical: true},
		{name: "Prose", samples: prose, isTypical: true},
		{name: "Maths", samples: maths},
		{name: "100 KB", samples: joinedLong(prose), isTypical: true},
		{name: "JSON", samples: wrappedAsJSON(prose)},
		{name: "Japanese", samples: writtenIn(unicode.Hiragana, chat)},
		{name: "Russian", samples: russian, isTypical: true},
		{name: "Escaped", samples: russian, isEscaped: true},
	}, nil
}

func writtenIn(script *unicode.RangeTable, all []sample) (chosen []sample) {
	for _, s := range all {
		others := strings.Join(strings.FieldsFunc(s.reply, func(r rune) bool { return unicode.Is(script, r) }), "")
		if len(others) < len(s.reply)*3/4 {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

func joinedLong(prose []sample) (long []sample) {
	var all strings.Builder
	for _, s := range prose {
		all.WriteString(s.reply + "\n\n")
	}
	for i := range 8 {
		long = append(long, sample{strings.ToValidUTF8(all.String()[i*10_000:][:100_000], ""), "42"})
	}
	return long
}

func wrappedAsJSON(prose []sample) (wrapped []sample) {
	for _, s := range prose {
		words := strings.Fields(s.reply)
		object := map[string]any{"answer": s.reply, "confidence": 0.5, "tags": words[:min(len(words), 8)]}
		wrapped = append(wrapped, sample{jsonscan.Encode(object), s.expected})
	}
	return wrapped
}
