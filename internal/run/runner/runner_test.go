package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/casefile"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/scorers"
)

func compile(t *testing.T, suite string) *engine.Program {
	t.Helper()
	program, err := engine.Parse("suite.yaml", []byte(suite), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func open(t *testing.T, program *engine.Program, content io.Reader) *File {
	t.Helper()
	reader, err := casefile.Open("cases", content, program, suiterows.Needs(program, program.Suite().Target != nil))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(reader.Close)
	return &File{Name: "cases", Reader: reader}
}

// A trial is a runner whose sink keeps all that it is given.
type trial struct {
	*Runner
	lines   []string
	results []engine.Result
}

func newTrial(program *engine.Program, change func(*Config)) *trial {
	tr := &trial{}
	config := Config{Step: Step{Program: program}, Tally: program.NewTally(), Attempts: AttemptsOf(program)}
	config.Sinks = []Sink{func(r *Record) error {
		tr.lines = append(tr.lines, string(r.JSON))
		tr.results = append(tr.results, r.OwnResult())
		return nil
	}}
	if change != nil {
		change(&config)
	}
	tr.Runner = New(config)
	return tr
}

func grade(t *testing.T, suite, rows string, change func(*Config)) (*trial, engine.Summary) {
	t.Helper()
	program := compile(t, suite)
	tr := newTrial(program, change)
	readErr := tr.Read(open(t, program, strings.NewReader(rows)).Rows)
	summary, err := tr.Finish()
	if err := errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	return tr, summary
}

func nothing() error { return nil }

func TestEveryCoreGivesWhatOneDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	for range 20_000 {
		if random.IntN(100) == 0 {
			rows.WriteString("{broken\n")
			continue
		}
		fmt.Fprintf(&rows, `{"id": "c%d", "try": %d, "output": "%d%*s"}`+"\n", random.IntN(30_000), random.IntN(9), random.IntN(12), random.IntN(200), "")
	}
	for _, fields := range []string{"", "fields: {attempt: try}\n"} {
		suite := fields + "checks: [{type: not_contains, values: ['1']}]"
		one, want := grade(t, suite, rows.String(), nil)
		program := compile(t, suite)
		every := newTrial(program, nil)
		readErr := every.ReadInParallel(t.Context(), open(t, program, strings.NewReader(rows.String())), nothing)
		got, err := every.Finish()
		if err := errors.Join(readErr, err); err != nil || every.Rows() != 20_000 {
			t.Fatal(err, every.Rows())
		}
		if fmt.Sprint(every.lines) != fmt.Sprint(one.lines) || got.Counts != want.Counts || got.Passed*got.Failed*got.Errors == 0 {
			t.Errorf("%sgot %+v, want %+v", fields, got.Counts, want.Counts)
		}
	}
}

func TestOnlyRealIDsCanRepeat(t *testing.T) {
	const suite = "checks: [{type: is_json}]"
	const rows = `{"id": 2, "output": 1}
{broken
{"id": "a"}
{"id": "a", "output": 1}
{"id": 2, "output": 1}`
	tr, _ := grade(t, suite, rows, nil)
	for i, want := range []string{`"passed":true`, "cases:2: not valid JSON", "cases:3: ", "cases:4: repeated id, first used on line 3", "first used on line 1"} {
		if !strings.Contains(tr.lines[i], want) {
			t.Errorf("got %s, want %s", tr.lines[i], want)
		}
	}
	var gradable []int
	err := Gradable(open(t, compile(t, suite), strings.NewReader(rows)).Rows)(func(row *Row) error {
		gradable = append(gradable, row.Number)
		return nil
	})
	if err != nil || fmt.Sprint(gradable) != "[1]" {
		t.Error(gradable, err)
	}
}

func TestAStepAsksItsTargetAndThenItsResolver(t *testing.T) {
	program := compile(t, "target: {command: [x]}\nrepeats: 2\ncombine: any\njudge: {model: 'openai:/m'}\nchecks: [{type: rubric, rubric: r}]")
	var events []string
	tr := newTrial(program, func(c *Config) {
		c.Target = func(a Attempt) (scorers.Reply, error) {
			events = append(events, fmt.Sprint("target ", a.Case.ID, a.Index))
			if a.Case.ID == "b" && a.Index == 1 {
				return scorers.Reply{}, errors.New("down")
			}
			return scorers.Reply{Output: []string{"fail!", "pass!"}[a.Index]}, nil
		}
		c.Resolver = func(_ Attempt, questions []engine.Question) engine.Answers {
			verdict := "fail"
			if strings.Contains(questions[0].Prompt, "pass!") {
				verdict = "pass"
			}
			return engine.Answers{questions[0].Check: {Text: `{"explanation": "", "verdict": "` + verdict + `"}`}}
		}
		c.Review = func(_ Attempt, r *engine.Result) { events = append(events, r.Status.String()) }
	})
	if err := tr.Read(Cases([]engine.Case{{ID: "a"}, {ID: "b"}})); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(events, ", "); got != "target a0, fail, target a1, pass, target b0, fail, target b1, error" {
		t.Error(got)
	}
	if a, b := tr.results[0], tr.results[1]; a.Status != engine.Pass || a.Reply.Output != "pass!" || b.Status != engine.Error || b.Error != "down" {
		t.Error(tr.lines)
	}
}

func TestARunEndsAtASinksErrorOrWhenItIsTold(t *testing.T) {
	program := compile(t, "checks: [{type: is_json}]")
	rows := strings.Repeat(`{"output": 1}`+"\n", 50_000)
	errFull := errors.New("the disk is full")
	tr := newTrial(program, func(c *Config) { c.Sinks = []Sink{func(*Record) error { return errFull }} })
	if err := tr.ReadInParallel(t.Context(), open(t, program, strings.NewReader(rows)), nothing); !errors.Is(err, errFull) || tr.Rows() != 1 {
		t.Error(err, tr.Rows())
	}

	silent, keepOpen := io.Pipe()
	defer keepOpen.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tr = newTrial(program, nil)
	err := tr.ReadInParallel(ctx, open(t, program, io.MultiReader(strings.NewReader(rows), silent)), func() error {
		if tr.Rows() == 50_000 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestNoSinkIsAtWorkOnceARunHasReturned(t *testing.T) {
	program := compile(t, "checks: [{type: is_json}]")
	rows := strings.Repeat(`{"output": 1}`+"\n", 50_000)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	finished := 0
	err := newTrial(program, nil).ReadInParallel(ctx, open(t, program, strings.NewReader(rows)), func() error {
		cancel()
		time.Sleep(20 * time.Millisecond) // long enough for a run that does not wait to return
		finished++
		return nil
	})
	if !errors.Is(err, context.Canceled) || finished != 1 {
		t.Error(err, finished)
	}
}
