package sink

import (
	"cmp"
	"strconv"
	"sync"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/judges"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/transaction"
)

// A Suite is what a sink needs of the suite that a call began under.
type Suite struct {
	Hash   string
	Judges *judges.Panel
	// Logged and Recorded are set where it has a log, and a record.
	Logged, Recorded bool
}

// An Entry is all that is kept of a call. It must not point into the call's own memory.
type Entry struct {
	transaction.Decision
	*Suite
	ID, TraceID string
	// Path has no query, which can hold a key.
	Path  string
	Start time.Time
	// UpstreamWait is until the upstream's headers came.
	UpstreamWait, Duration time.Duration
	Status                 int
	Streamed               bool

	lentBytes   int
	textDropped bool
}

var entries = sync.Pool{New: func() any { return new(Entry) }}

// NewEntry returns an entry whose decision is yet to be begun.
func NewEntry() *Entry { return entries.Get().(*Entry) }

// Discard ends an entry that is not to be submitted.
func (e *Entry) Discard() { e.free() }

func (e *Entry) free() {
	e.DropText()
	*e = Entry{Decision: e.Decision}
	entries.Put(e)
}

func (e *Entry) apiName() string {
	if !e.Checked {
		return "other"
	}
	if e.Label.From != "" {
		return "mcp"
	}
	return e.API.String()
}

// A jsonLine is a line of JSON that is being written. Its methods take a key with the punctuation around it.
type jsonLine []byte

func (l *jsonLine) raw(json string) { *l = append(*l, json...) }

// text leaves out an empty value.
func (l *jsonLine) text(key, value string) {
	if value != "" {
		l.raw(key)
		*l = jsonscan.AppendString(*l, value)
	}
}

func (l *jsonLine) milliseconds(key string, duration time.Duration) {
	l.raw(key)
	*l = strconv.AppendFloat(*l, float64(duration.Microseconds())/1000, 'f', -1, 64)
}

// appendLogLine leaves out the rationale of a pass or a failure, since a judge's can quote the text.
func (e *Entry) appendLogLine(dst []byte) []byte {
	line := jsonLine(dst)
	line.text(`{"id":`, e.ID)
	line.raw(`,"time":"`)
	line = e.Start.UTC().AppendFormat(line, time.RFC3339Nano)
	line.raw(`"`)
	line.text(`,"trace_id":`, e.TraceID)
	line.text(`,"suite":`, e.Hash)
	line.text(`,"api":`, e.apiName())
	line.text(`,"path":`, e.Path)
	line.text(`,"model":`, e.Model)
	line.text(`,"from":`, e.Label.From)
	line.text(`,"method":`, e.Label.Method)
	line.text(`,"tool":`, e.Label.Tool)
	line.text(`,"outcome":`, string(e.Outcome))
	line.raw(`,"status":`)
	line = strconv.AppendInt(line, int64(e.Status), 10)
	line.raw(`,"stream":`)
	line = strconv.AppendBool(line, e.Streamed)
	if e.Refusal != nil {
		line.text(`,"stage":`, e.Stage)
		line.text(`,"check":`, e.Refusal.Check)
		line.text(`,"reason":`, e.Refusal.Message)
	}
	line.milliseconds(`,"upstream_ms":`, e.UpstreamWait)
	line.milliseconds(`,"duration_ms":`, e.Duration)
	line.raw(`,"checks":{`)
	for i := range e.Verdicts {
		if i > 0 {
			line.raw(",")
		}
		e.addCheck(&line, i)
	}
	line.raw("}}\n")
	return line
}

func (e *Entry) addCheck(line *jsonLine, i int) {
	v := &e.Verdicts[i]
	line.text("", v.Check)
	switch v.Status {
	case engine.Pass:
		line.raw(`:{"passed":true`)
	case engine.Fail:
		line.raw(`:{"passed":false`)
	case engine.Skipped:
		line.text(`:{"passed":null,"skipped":`, reasonOf(v))
	default:
		line.text(`:{"passed":null,"error":`, reasonOf(v))
	}
	if v.Score != nil {
		line.raw(`,"score":` + jsonscan.Encode(v.Score))
	}
	line.text(`,"action":`, e.Policy.Checks[i].Action)
	if finding := e.Finding(i); finding.Stage != "" {
		line.text(`,"stage":`, finding.Stage)
		line.text(`,"place":`, finding.Place)
		line.text(`,"role":`, finding.Role)
		if len(finding.Kinds) > 0 {
			line.raw(`,"kinds":` + jsonscan.Encode(finding.Kinds))
		}
	}
	line.raw("}")
}

func reasonOf(v *engine.Verdict) string {
	return cmp.Or(v.Unquoted, v.Rationale, "the call ended before this check")
}
