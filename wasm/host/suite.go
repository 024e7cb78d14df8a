package host

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync/atomic"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/abi"
)

const pieceBytes = 256 << 10

// A Source is a suite's text, with the files that it names.
type Source struct {
	Source string `json:"source"`
	Name   string `json:"name,omitempty"`
	// Files holds the text of each file that the suite names.
	Files   map[string]string `json:"files,omitempty"`
	Gateway bool              `json:"gateway,omitempty"`
}

// A Step is what a [Stream] makes of one more piece.
type Step struct {
	// State is open, and then released, blocked or undecided.
	State string `json:"state"`
	// Text may be shown now. It has any redactions made.
	Text string `json:"text"`
	// HeldBytes is how much of the end of all that was fed has not been released.
	HeldBytes int `json:"held_bytes"`
	// Check is what stopped the stream, or else redacted some of Text.
	Check  string `json:"check,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// A Judge returns the text of a model's answer: for a question whose Kind is embeddings, a JSON list of its Texts' vectors.
type Judge func(context.Context, engine.Question) (string, error)

// A Suite is compiled in each instance that comes to need it.
type Suite struct {
	engine *Engine
	source []byte
	closed atomic.Bool
}

// Compile checks a suite. Its error for a bad one is [engine.Problems].
func (e *Engine) Compile(ctx context.Context, source Source) (*Suite, error) {
	s := &Suite{engine: e, source: []byte(jsonscan.Encode(abi.Source{Source: source.Source, Name: source.Name, Files: source.Files, Gateway: source.Gateway}))}
	w := e.acquire()
	defer w.Unlock()
	if _, err := s.handleIn(ctx, w); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Suite) handleIn(ctx context.Context, w *worker) (handle int32, err error) {
	if s.closed.Load() {
		return 0, errors.New("the suite is closed")
	}
	if w.instance == nil || w.instance.module.IsClosed() {
		if w.instance, err = s.engine.instantiate(ctx); err != nil {
			return 0, err
		}
	}
	handle = w.instance.suites[s]
	if handle == 0 {
		if _, handle, err = w.instance.call(ctx, "assay_compile", 0, s.source); err == nil {
			w.instance.suites[s] = handle
		}
	}
	return handle, err
}

// Close frees the suite in every instance.
func (s *Suite) Close() {
	s.closed.Store(true)
	for i := range s.engine.workers {
		w := &s.engine.workers[i]
		w.Lock()
		if w.instance != nil && w.instance.suites[s] != 0 {
			w.instance.free(w.instance.suites[s])
			delete(w.instance.suites, s)
		}
		w.Unlock()
	}
}

// call also returns the object that the operation made, if it makes one.
func (s *Suite) call(ctx context.Context, operation string, input []byte) ([]byte, object, error) {
	w := s.engine.acquire()
	defer w.Unlock()
	handle, err := s.handleIn(ctx, w)
	if err != nil {
		return nil, object{}, err
	}
	output, made, err := w.instance.call(ctx, operation, handle, input)
	return output, object{w, w.instance, made}, err
}

// Score grades one case, written as a JSON object, and returns its result line.
// Where the judge is nil or fails, a check that needs it is an error.
func (s *Suite) Score(ctx context.Context, row []byte, judge Judge) ([]byte, error) {
	if judge == nil {
		line, _, err := s.call(ctx, "assay_score", row)
		return line, err
	}
	var questions []engine.Question
	output, _, err := s.call(ctx, "assay_questions", row)
	if err == nil {
		err = json.Unmarshal(output, &questions)
	}
	if err != nil {
		return nil, err
	}
	answers := engine.Answers{}
	for _, question := range questions {
		text, err := judge(ctx, question)
		answers[question.Check] = (engine.Answer{Text: text})
		if err != nil {
			answers[question.Check] = engine.Answer{Error: "the judge did not answer: " + err.Error()}
		}
	}
	line, _, err := s.call(ctx, "assay_finish", append([]byte(jsonscan.Encode(answers)), row...))
	return line, err
}

// ScoreFile grades a file in any format that `assay run` reads. It writes the lines
// of results.jsonl, and returns summary.json. The name is used in errors.
func (s *Suite) ScoreFile(ctx context.Context, name string, cases io.Reader, results io.Writer) (summary []byte, err error) {
	_, file, err := s.call(ctx, "assay_open_file", []byte(jsonscan.Encode(abi.FileOptions{Name: name})))
	if err != nil {
		return nil, err
	}
	defer file.free()
	piece := make([]byte, pieceBytes)
	for operation := "assay_feed"; operation != "assay_end"; {
		n, err := cases.Read(piece)
		if errors.Is(err, io.EOF) && n == 0 {
			operation = "assay_end"
		} else if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		lines, err := file.call(ctx, operation, piece[:n])
		if err == nil {
			_, err = results.Write(lines)
		}
		if err != nil {
			return nil, err
		}
	}
	return file.call(ctx, "assay_summary", nil)
}

// An object lives in one instance.
type object struct {
	worker   *worker
	instance *instance
	handle   int32
}

func (o object) call(ctx context.Context, operation string, input []byte) ([]byte, error) {
	o.worker.Lock()
	defer o.worker.Unlock()
	if o.worker.instance != o.instance {
		return nil, errors.New("the engine's instance has stopped")
	}
	output, _, err := o.instance.call(ctx, operation, o.handle, input)
	return output, err
}

func (o object) free() {
	_, _ = o.call(context.Background(), "assay_free", nil) // it fails only if the object is gone
}

// A Stream guards one reply as the gateway would.
type Stream struct{ object object }

// OpenStream needs a suite whose source has Gateway set. Close the stream when done.
func (s *Suite) OpenStream(ctx context.Context) (*Stream, error) {
	_, stream, err := s.call(ctx, "assay_open_stream", nil)
	if err != nil {
		return nil, err
	}
	return &Stream{stream}, nil
}

// Feed takes the reply's next bytes, which may end inside a character.
func (s *Stream) Feed(ctx context.Context, piece []byte) (Step, error) {
	return s.step(ctx, "assay_feed", piece)
}

// End returns the last step. A blocking judge needs its answer here.
func (s *Stream) End(ctx context.Context, answers engine.Answers) (Step, error) {
	return s.step(ctx, "assay_end", []byte(jsonscan.Encode(answers)))
}

func (s *Stream) step(ctx context.Context, operation string, input []byte) (Step, error) {
	var step abi.Step
	output, err := s.object.call(ctx, operation, input)
	if err == nil {
		err = json.Unmarshal(output, &step)
	}
	return Step(step), err
}

// Close frees the stream.
func (s *Stream) Close() { s.object.free() }
