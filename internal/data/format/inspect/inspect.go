// Package inspect reads the logs of Inspect, in both their forms. A sample is a case,
// and its epochs are attempts.
package inspect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/source"
)

const samplesKey = "samples"

// Open is the [source.Format] of Inspect's logs.
func Open(file *source.File, options source.Options) (source.Source, error) {
	switch {
	case source.IsInspectArchive(file):
		return openArchive(file, options)
	case source.IsInspectJSON(file):
		return openJSON(file, options)
	}
	return nil, source.ErrOtherFormat
}

// A header is what a log says of the run as a whole.
type header struct {
	Status string
	Eval   struct{ Config struct{ Epochs int } }
}

// read takes a log's members up to its samples or its end, and reports whether it has come to the samples.
func (h *header) read(document *source.Document) (atSamples bool, err error) {
	for {
		key, ok, err := document.Key()
		if err != nil || !ok || key == samplesKey {
			return ok, err
		}
		switch key {
		case "status":
			err = decodeNext(document, &h.Status)
		case "eval":
			err = decodeNext(document, &h.Eval)
		default:
			err = document.Skip()
		}
		if err != nil {
			return false, err
		}
	}
}

var errNotAnObject = errors.New("a part of the log is not as Inspect writes it")

func enterObject(document *source.Document) error {
	if ok, err := document.Enter('{'); !ok {
		return cmp.Or(err, errNotAnObject)
	}
	return nil
}

// decodeNext reads the document's next value.
func decodeNext(document *source.Document, into any) error {
	value, err := nextValue(document)
	if err != nil {
		return err
	}
	return decode(value, into)
}

// nextValue returns a copy of the document's next value, as valid JSON.
func nextValue(document *source.Document) (string, error) {
	value, err := document.Value()
	if err != nil {
		return "", err
	}
	value, _ = jsonscan.NullNonFinite(value)
	if _, fault := jsonscan.Check(value); fault != "" {
		return "", errors.New(string(fault))
	}
	return strings.Clone(strings.TrimSpace(value)), nil
}

// decode takes valid JSON.
func decode(value string, into any) error {
	if json.Unmarshal([]byte(value), into) != nil {
		return errNotAnObject
	}
	return nil
}

func (h *header) hasEpochs() bool { return h.Eval.Config.Epochs > 1 }

func (h *header) layout(options source.Options) source.Layout {
	layout := source.Layout{Chosen: options.Rows == samplesKey, Attempts: h.hasEpochs(), ProvidersWords: true}
	if h.Status != "success" {
		layout.Fault = fmt.Errorf("the log's status is %.20q, so samples may be missing; finish the run with inspect eval-retry", cmp.Or(h.Status, "started"))
	}
	return layout
}

// A jsonLog is the .json form, which is one document.
type jsonLog struct {
	file     *source.File
	document *source.Document
	options  source.Options
	header   header
}

func openJSON(file *source.File, options source.Options) (source.Source, error) {
	l := &jsonLog{file: file, document: source.NewDocument(file), options: options}
	if err := enterObject(l.document); err != nil {
		return nil, err
	}
	atSamples, err := l.header.read(l.document)
	if err == nil && atSamples {
		atSamples, err = l.document.Enter('[')
	}
	if err == nil && !atSamples {
		err = errNoSamples
	}
	return l, err
}

var errNoSamples = errors.New("the Inspect log holds no samples; it may have failed to start, or have been run with --no-log-samples")

func (l *jsonLog) Layout() source.Layout { return l.header.layout(l.options) }

func (l *jsonLog) Next(row *source.Row) error {
	closed, err := l.document.Enter(']')
	if err != nil {
		return err
	}
	if closed {
		return l.finish()
	}
	line := l.file.Line()
	s, err := readSample(l.document)
	if err == nil {
		*row = s.row(line, l.header.hasEpochs())
	}
	return err
}

// finish makes sure that the log is whole, and that no other follows it.
func (l *jsonLog) finish() error {
	moreSamples, err := l.header.read(l.document)
	if err == nil && !moreSamples {
		_, err = l.document.Peek()
	}
	return cmp.Or(err, errors.New("more follows the log; keep one in a file"))
}
