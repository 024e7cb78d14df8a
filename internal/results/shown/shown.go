// Package shown describes cases and runs as every page shows them. Its types are the twins of those in
// web/src/model.ts, which says what each member means. It is pure, and the WebAssembly module links it.
package shown

import (
	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

// A Status is a [scorers.Status] in words.
type Status string

// The statuses.
const (
	Pass     Status = "pass"
	Fail     Status = "fail"
	Error    Status = "error"
	Skipped  Status = "skipped"
	Measured Status = "measured"
)

// A Kind says what a part is.
type Kind string

// The kinds of part.
const (
	TextPart      Kind = "text"
	RefusalPart   Kind = "refusal"
	ReasoningPart Kind = "reasoning"
	CallPart      Kind = "call"
	ResultPart    Kind = "result"
	FieldPart     Kind = "field"
	OtherPart     Kind = "other"
)

// A Part is one text of a message.
type Part struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	Text string `json:"text"`
}

// A Message is one turn.
type Message struct {
	Role  string `json:"role"`
	Parts []Part `json:"parts"`
}

// A Reply is all that the model produced.
type Reply struct {
	Messages     []Message      `json:"messages"`
	Answer       string         `json:"answer"`
	Contexts     []string       `json:"contexts,omitempty"`
	FinishReason string         `json:"finish_reason,omitempty"`
	Usage        *scorers.Usage `json:"usage,omitempty"`
	LatencyMS    *float64       `json:"latency_ms,omitempty"`
	Cost         *float64       `json:"cost,omitempty"`
}

// A Mark is a range of a part in UTF-16 units, by which JavaScript cuts strings.
type Mark struct {
	Part   string `json:"part"`
	InName bool   `json:"in_name,omitempty"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
}

// A Verdict is what one check made of a case, with its evidence.
type Verdict struct {
	Check     string            `json:"check"`
	Status    Status            `json:"status"`
	Reason    string            `json:"reason,omitempty"`
	Score     *float64          `json:"score,omitempty"`
	Label     string            `json:"label,omitempty"`
	Findings  []scorers.Finding `json:"findings,omitempty"`
	Expected  []string          `json:"expected,omitempty"`
	Forbidden []string          `json:"forbidden,omitempty"`
	Withheld  bool              `json:"withheld,omitempty"`
	Marks     []Mark            `json:"marks,omitempty"`
	Attempt   int               `json:"attempt,omitempty"`
}

// An Attempt is one try at a case.
type Attempt struct {
	Name     string    `json:"name,omitempty"`
	Status   Status    `json:"status"`
	Relaxed  bool      `json:"relaxed,omitempty"`
	CutOff   bool      `json:"cut_off,omitempty"`
	Error    string    `json:"error,omitempty"`
	Input    []Message `json:"input,omitempty"`
	Reply    *Reply    `json:"reply,omitempty"`
	Verdicts []Verdict `json:"verdicts"`
}

// A Field is one of a row's other values.
type Field struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A Case is one case, whole.
type Case struct {
	Key     string `json:"key"`
	ID      string `json:"id"`
	Group   string `json:"group,omitempty"`
	Variant string `json:"variant,omitempty"`
	Where   string `json:"where,omitempty"`
	Note    string `json:"note,omitempty"`
	Attempt
	Attempts []Attempt `json:"attempts,omitempty"`
	Fields   []Field   `json:"fields,omitempty"`
}

// A Cell is one verdict in a table.
type Cell struct {
	Check  string   `json:"check"`
	Status Status   `json:"status"`
	Score  *float64 `json:"score,omitempty"`
	Label  string   `json:"label,omitempty"`
}

// A Row is a case in a table.
type Row struct {
	Key     string `json:"key"`
	ID      string `json:"id"`
	Group   string `json:"group,omitempty"`
	Variant string `json:"variant,omitempty"`
	Status  Status `json:"status"`
	Relaxed bool   `json:"relaxed,omitempty"`
	Input   string `json:"input,omitempty"`
	Reply   string `json:"reply,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Cells   []Cell `json:"cells"`
}

// A Page is some of the rows that match a query. Rows must not be nil.
type Page struct {
	Rows    []Row `json:"rows"`
	Total   int   `json:"total"`
	Lacking int   `json:"lacking,omitempty"`
	Place   *int  `json:"place,omitempty"`
}

// A Cause is one reason for errors.
type Cause struct {
	Check string `json:"check,omitempty"`
	Text  string `json:"text"`
	Count int    `json:"count"`
}

// A Spread counts a check's scores in ranges of equal width.
type Spread struct {
	Check  string  `json:"check"`
	From   float64 `json:"from"`
	Step   float64 `json:"step"`
	Counts []int   `json:"counts"`
}

// An Overview is a run as a whole.
type Overview struct {
	Title       string         `json:"title"`
	Headline    string         `json:"headline"`
	Fault       string         `json:"fault,omitempty"`
	Summary     engine.Summary `json:"summary"`
	Checks      []string       `json:"checks"`
	GroupBy     string         `json:"group_by,omitempty"`
	MinPassRate *float64       `json:"min_pass_rate,omitempty"`
	Causes      []Cause        `json:"causes,omitempty"`
	OtherErrors int            `json:"other_errors,omitempty"`
	Spreads     []Spread       `json:"spreads,omitempty"`
}
