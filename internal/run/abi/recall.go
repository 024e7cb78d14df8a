package abi

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash/fnv"
	"maps"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/scorers"
)

// maxListedQuestions is as many as the playground asks for one click.
const maxListedQuestions = 100

// An answerBook holds the answers that a host has paid for, and notes which of them a suite looks up.
type answerBook struct {
	// answers has the JSON of each answer, by its question's key.
	answers map[string]string
	// judge and embeddings are the settings that change an answer and are no part of its question.
	judge, embeddings string
	seen              map[string]bool
	asked             asked
}

// asked is the output of [Asked].
type asked struct {
	// Answered has the key of each question that the book answered.
	Answered []string `json:"answered"`
	// Open has the first questions with no answer, or only an error.
	Open []openQuestion `json:"open"`
}

type openQuestion struct {
	Key      string          `json:"key"`
	Question engine.Question `json:"question"`
}

func (s *suite) recall(_ *Instance, input string) (int32, error) {
	if jsonscan.First(input) != '{' || !jsonscan.Valid(input) {
		return 0, errors.New(`the input must be as in {"KEY": {"text": "…"}}`)
	}
	settings := s.program.Suite()
	judge, embeddings := cmp.Or(settings.Judge, &engine.Judge{}), cmp.Or(settings.Embeddings, &engine.Judge{})
	s.book = &answerBook{
		answers:    map[string]string{},
		judge:      judge.BaseURL + " " + string(judge.InferenceParams),
		embeddings: cmp.Or(embeddings.BaseURL, judge.BaseURL) + " " + string(embeddings.InferenceParams),
		seen:       map[string]bool{},
		asked:      asked{Answered: []string{}, Open: []openQuestion{}},
	}
	maps.Insert(s.book.answers, jsonscan.Items(strings.Clone(input)))
	return 0, nil
}

func (s *suite) listAsked(in *Instance, _ string) (int32, error) {
	if s.book == nil {
		return 0, errors.New("the suite has been given no answers to recall")
	}
	in.write(s.book.asked)
	return 0, nil
}

// step returns how the suite grades a row: with the answers that it recalls, if it was given any.
func (s *suite) step() runner.Step {
	step := runner.Step{Program: s.program}
	if s.book != nil {
		step.Resolver = s.book.resolve
	}
	return step
}

func (b *answerBook) resolve(_ runner.Attempt, questions []engine.Question) engine.Answers {
	answers := engine.Answers{}
	for _, question := range questions {
		if question.Kind == scorers.ForCommand {
			continue // the playground runs none
		}
		key := b.keyOf(question)
		var answer engine.Answer
		written, isKnown := b.answers[key]
		isKnown = isKnown && json.Unmarshal([]byte(written), &answer) == nil
		if isKnown {
			answers[question.Check] = answer
		}
		b.note(key, question, isKnown, answer)
	}
	return answers
}

func (b *answerBook) note(key string, question engine.Question, isKnown bool, answer engine.Answer) {
	if b.seen[key] {
		return
	}
	b.seen[key] = true
	if isKnown {
		b.asked.Answered = append(b.asked.Answered, key)
	}
	if answer.Text == "" && len(b.asked.Open) < maxListedQuestions {
		// A question's texts may point into the row, which the next one overwrites.
		texts := question.Texts
		question.Prompt, question.Texts = strings.Clone(question.Prompt), nil
		for _, text := range texts {
			question.Texts = append(question.Texts, strings.Clone(text))
		}
		b.asked.Open = append(b.asked.Open, openQuestion{key, question})
	}
}

// keyOf names all that a provider is sent. The check's name is left out, so that renaming it costs nothing.
func (b *answerBook) keyOf(question engine.Question) string {
	settings := b.judge
	if question.Kind == scorers.ForEmbeddings {
		settings = b.embeddings
	}
	hash := fnv.New128a()
	for _, text := range append([]string{settings, question.Model, question.System, question.Prompt, string(question.Schema)}, question.Texts...) {
		_, _ = hash.Write(jsonscan.AppendString(nil, text)) // a hash takes all
	}
	return hex.EncodeToString(hash.Sum(nil))
}
