package abi

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/transaction"
)

// A Source is the input of [Compile].
type Source struct {
	Source string `json:"source"`
	Name   string `json:"name,omitempty"`
	// Files holds the text of each file that the suite names.
	Files   map[string]string `json:"files,omitempty"`
	Gateway bool              `json:"gateway,omitempty"`
	// Converted is the playground's, for rows that have been taken out of their files.
	Converted *Converted `json:"converted,omitempty"`
}

// Converted says that rows come as JSON Lines, whatever the suite says of its files.
type Converted struct {
	// JoinedFields have their usual names, since the rows hold the replies from the suite's outputs.
	JoinedFields []string `json:"joined_fields"`
}

func (c *Converted) amend(suite *engine.Suite) error {
	suite.Read.Rows = ""
	for _, name := range c.JoinedFields {
		delete(suite.Fields, name)
	}
	return nil
}

type description struct {
	Checks []checkDescription `json:"checks"`
	// Expectations are the keys that the checks read from each case.
	Expectations []string `json:"expectations"`
	// Cases has the JSON of each case that the suite holds itself.
	Cases []string `json:"cases,omitempty"`
}

type checkDescription struct {
	Name     string             `json:"name"`
	Judge    bool               `json:"judge"`
	Model    string             `json:"model,omitempty"`
	Holds    bool               `json:"holds"`
	Expected suiterows.Expected `json:"expected,omitzero"`
}

type suite struct {
	program *engine.Program
	source  Source
	// book is nil until the suite is given answers to recall.
	book *answerBook
	// policy is nil unless the suite was compiled for the gateway.
	policy  *transaction.Policy
	fields  map[string]string
	decoder *cases.Decoder
	row     runner.Row
	result  engine.Result
	members []cases.Member
}

func decodeStrictly(input []byte, into any) error {
	if _, fault := jsonscan.Check(text.View(input)); fault != "" {
		return errors.New(string(fault))
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// Compile makes a suite, and describes it.
func Compile(in *Instance, _ int32, input []byte) (int32, error) {
	var source Source
	if err := decodeStrictly(input, &source); err != nil {
		return 0, fmt.Errorf(`the input must be as in {"source": "checks: …"}: %w`, err)
	}
	program, err := source.compile()
	if err != nil {
		return 0, err
	}
	return in.adopt(program, source)
}

func (s Source) compile() (*engine.Program, error) {
	options := engine.Options{Gateway: s.Gateway, ReadFile: s.readFile}
	if s.Converted != nil {
		options.Amend = s.Converted.amend
	}
	return engine.Parse(cmp.Or(s.Name, "suite.yaml"), []byte(s.Source), options)
}

// Adopt is [Compile] for a program that the caller has compiled, which many instances may share.
func (in *Instance) Adopt(program *engine.Program, forGateway bool) (int32, error) {
	return in.adopt(program, Source{Gateway: forGateway})
}

func (in *Instance) adopt(program *engine.Program, source Source) (int32, error) {
	s := &suite{program: program, source: source}
	if source.Gateway {
		s.policy = transaction.NewPolicy(program)
	} else {
		s.fields = program.Suite().Fields
	}
	s.decoder = s.mapping(suiterows.Needs(program, false)).NewDecoder()
	d := description{Expectations: append([]string{}, program.Set().Needs().Expectations...)}
	expected := suiterows.ExpectedOf(program)
	for _, check := range program.Set().Checks() {
		d.Checks = append(d.Checks, checkDescription{check.Name, check.Judge, check.Model, transaction.Holds(&check) && !check.Tools, expected[check.Name]})
	}
	for _, row := range jsonscan.Items(cmp.Or(program.Suite().Cases, "[]")) {
		d.Cases = append(d.Cases, row)
	}
	in.write(d)
	return in.keep(s)
}

func (s Source) readFile(path string) ([]byte, error) {
	content, given := s.Files[path]
	if !given {
		return nil, fmt.Errorf("%s was not given with the suite\nwrite the schema inline, or add it to files", path)
	}
	return []byte(content), nil
}

func (s *suite) mapping(needs cases.Needs) *cases.Mapping {
	mapping, _ := cases.NewMapping(s.fields, needs) // the engine has checked them
	return mapping
}

// onSuite makes an operation of a method.
func onSuite(method func(*suite, *Instance, string) (int32, error)) Operation {
	return func(in *Instance, handle int32, input []byte) (int32, error) {
		s, err := find[*suite](in, handle, "a suite")
		if err != nil {
			return 0, err
		}
		return method(s, in, text.View(input))
	}
}

// The operations on a suite.
var (
	Score        = onSuite((*suite).score)
	ScoreMembers = onSuite((*suite).scoreMembers)
	Questions    = onSuite((*suite).questions)
	Finish       = onSuite((*suite).finish)
	Read         = onSuite((*suite).read)
	OpenFile     = onSuite((*suite).openFile)
	OpenStream   = onSuite((*suite).openStream)
)

// The playground's operations. They are no part of the published ABI.
var (
	// Recall gives a suite answers by their questions' keys. It grades with those from then on.
	Recall = onSuite((*suite).recall)
	// Asked lists the questions that grading has met since then.
	Asked = onSuite((*suite).listAsked)
	// Show gives each line of JSON Lines as a whole case, graded alone.
	Show = onSuite((*suite).show)
	// Replay gives what the gateway would do with a case.
	Replay = onSuite((*suite).replay)
)

func (s *suite) score(in *Instance, row string) (int32, error) {
	c, err := s.decoder.DecodeObject(row)
	return s.grade(in, c, err, nil)
}

// grade never fails: a case that cannot be read has a result line like any other.
func (s *suite) grade(in *Instance, c *engine.Case, unreadable error, answers engine.Answers) (int32, error) {
	step := s.step()
	s.row = runner.Row{Case: c, Err: unreadable, Answers: answers}
	step.Grade(&s.row, &s.result)
	s.result.Attempt, _ = s.decoder.Attempt()
	in.Output = s.result.AppendJSON(in.Output)
	return 0, nil
}

// A member starts with three little-endian words: its key's size, its value's size, and 1 if that is JSON.
const memberHeadBytes = 12

func (s *suite) scoreMembers(in *Instance, input string) (int32, error) {
	for s.members = s.members[:0]; input != ""; {
		var head [memberHeadBytes]byte
		copy(head[:], input)
		keyEnd := memberHeadBytes + uint64(binary.LittleEndian.Uint32(head[:]))
		end := keyEnd + uint64(binary.LittleEndian.Uint32(head[4:]))
		if end > uint64(len(input)) {
			return 0, errors.New("a member runs past the end of the input")
		}
		s.members = append(s.members, cases.Member{Key: input[memberHeadBytes:keyEnd], Value: input[keyEnd:end], IsJSON: head[8] != 0})
		input = input[end:]
	}
	c, err := s.decoder.DecodeMembers(s.members)
	return s.grade(in, c, err, nil)
}

func (s *suite) questions(in *Instance, row string) (int32, error) {
	questions := []engine.Question{}
	if c, err := s.decoder.DecodeObject(row); err == nil {
		questions = append(questions, s.program.Questions(*c)...)
	}
	in.write(questions)
	return 0, nil
}

func readAnswers(input string) (answers engine.Answers, rest string, err error) {
	end, _ := jsonscan.Value(input, jsonscan.SkipSpace(input, 0))
	if err := decodeStrictly([]byte(input[:end]), &answers); err != nil {
		return nil, "", fmt.Errorf(`the answers must be as in {"CHECK": {"text": "…"}}: %w`, err)
	}
	return answers, input[end:], nil
}

func (s *suite) finish(in *Instance, input string) (int32, error) {
	answers, row, err := readAnswers(input)
	if err != nil {
		return 0, err
	}
	c, err := s.decoder.DecodeObject(row)
	return s.grade(in, c, err, answers)
}

// newInputDecoder also reads what the model was given, and some more fields, whether or not a check needs them.
func (s *suite) newInputDecoder(fields ...string) *cases.Decoder {
	needs := suiterows.Needs(s.program, false)
	needs.Input = true
	for _, field := range fields {
		if !slices.Contains(needs.Expectations, field) {
			needs.Expectations = append(slices.Clip(needs.Expectations), field)
			needs.Anywhere = append(slices.Clip(needs.Anywhere), field)
		}
	}
	return s.mapping(needs).NewDecoder()
}

func (s *suite) read(in *Instance, row string) (int32, error) {
	c, err := s.newInputDecoder().DecodeObject(row)
	in.Output = c.AppendJSON(in.Output)
	return 0, err
}
