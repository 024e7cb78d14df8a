package engine

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/scorers"
)

// UnmarshalJSON reads a line of results.jsonl.
func (r *Result) UnmarshalJSON(line []byte) error {
	if string(line) == "null" {
		return nil // as encoding/json does for its own types
	}
	*r = Result{}
	return r.Parse(string(line))
}

// Parse reads a line of results.jsonl, and reuses the memory of the result's Verdicts. Its strings may be
// parts of line. After an error, the status is Error.
func (r *Result) Parse(line string) error {
	*r = Result{Verdicts: r.Verdicts[:0]}
	if _, fault := jsonscan.Check(line); fault != "" {
		return errors.New(string(fault))
	}
	p := resultParser{line: line}
	p.result(r, jsonscan.SkipSpace(line, 0))
	switch {
	case p.malformed || r.ID == "":
		r.Status = Error
		return resultfmt.ErrNoResult
	case p.unfounded:
		r.Status = Error
		return resultfmt.ErrUnfounded
	}
	return nil
}

// A resultParser reads valid JSON to its end, and notes what is wrong on the way.
// A method that takes the offset of a value returns that of its end, so nested values are read once.
type resultParser struct {
	line      string
	malformed bool
	unfounded bool
	inAttempt bool
}

func (p *resultParser) result(r *Result, start int) (end int) {
	var passed string
	var undecided scorers.Status
	var hasOthers bool
	c := p.enter(start, '{')
	for c.Next() {
		if c.Key == "checks" {
			c.Offset = p.verdicts(r, c.Offset)
			continue
		}
		if c.Key == "attempts" {
			c.Offset = p.attempts(r, c.Offset)
			continue
		}
		raw := c.Raw()
		switch c.Key {
		case "id":
			r.ID = jsonscan.Text(raw)
		case "group":
			r.Group = jsonscan.Text(raw)
		case "variant":
			r.Variant = jsonscan.Text(raw)
		case "attempt":
			r.Attempt = jsonscan.Text(raw)
		case "passed":
			passed = raw
		case "relaxed":
			r.Relaxed = raw == "true"
		case "cut_off":
			r.CutOff = raw == "true"
		case "empty":
			r.Empty = raw == "true"
		case "skipped":
			undecided = Skipped
		case "measured":
			undecided = p.measured(raw)
		case "error":
			r.Error = jsonscan.Text(raw)
		case "output":
			r.Reply = &scorers.Reply{Output: p.text(raw)}
		case "partial":
			r.Partial = raw != "false"
		case "row":
			r.Row = new(p.number(raw))
		case "digest":
			r.Digest = jsonscan.Text(raw)
		default:
			hasOthers = true
		}
	}
	if len(r.Verdicts) > 0 {
		r.Error = "" // it follows from them
	}
	if hasOthers && r.Reply != nil {
		p.decode(p.line[start:c.Offset], r.Reply)
	}
	var known bool
	r.Status, known = statusOf(passed, undecided)
	if !known || !r.isFounded() {
		p.unfounded = true
	}
	return c.Offset
}

// isFounded keeps another tool's lines, and edited ones, from passing.
func (r *Result) isFounded() bool {
	has := func(s scorers.Status) bool {
		return slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Status == s })
	}
	switch {
	case len(r.Verdicts) == 0, has(Error), slices.ContainsFunc(r.Attempts, func(a Result) bool { return a.Status == Error }):
		return r.Status == Error
	case r.Status == Skipped:
		return !has(Pass) && !has(Fail)
	case r.Status == Measured:
		return has(Measured) && !has(Pass) && (!has(Fail) || len(r.Attempts) > 0)
	case r.Status == Pass:
		return r.Relaxed || has(Pass) && !has(Fail)
	}
	return true
}

// statusOf reads "passed". Where that is null, the other members have said why.
func statusOf(passed string, undecided scorers.Status) (status scorers.Status, known bool) {
	switch passed {
	case "true":
		return Pass, true
	case "false":
		return Fail, true
	case "null":
		return undecided, true
	}
	return Error, false
}

func (p *resultParser) measured(raw string) scorers.Status {
	if raw != "true" {
		p.malformed = true
	}
	return Measured
}

func (p *resultParser) attempts(r *Result, start int) (end int) {
	if p.inAttempt {
		return p.refuse(start)
	}
	p.inAttempt = true
	c := p.enter(start, '[')
	for c.Next() {
		var attempt Result
		c.Offset = p.result(&attempt, c.Offset)
		r.Attempts = append(r.Attempts, attempt)
	}
	p.inAttempt = false
	return c.Offset
}

func (p *resultParser) verdicts(r *Result, start int) (end int) {
	c := p.enter(start, '{')
	for c.Next() {
		r.Verdicts = append(r.Verdicts, Verdict{Check: c.Key})
		c.Offset = p.verdict(&r.Verdicts[len(r.Verdicts)-1], c.Offset)
	}
	return c.Offset
}

func (p *resultParser) verdict(v *Verdict, start int) (end int) {
	var passed string
	var undecided scorers.Status
	c := p.enter(start, '{')
	for c.Next() {
		if c.Key == "spans" {
			v.Spans, c.Offset = p.spans(c.Offset)
			continue
		}
		raw := c.Raw()
		switch c.Key {
		case "passed":
			passed = raw
		case "rationale":
			v.Rationale = jsonscan.Text(raw)
		case "error":
			v.Rationale = jsonscan.Text(raw)
			undecided = Error
		case "skipped":
			v.Rationale = jsonscan.Text(raw)
			undecided = Skipped
		case "measured":
			undecided = p.measured(raw)
		case "attempt":
			v.Attempt = p.number(raw)
		case "excluded":
			v.Excluded = raw == "true"
		case "findings":
			p.decode(raw, &v.Findings)
		default:
			p.scoreMember(v, c.Key, raw)
		}
	}
	var known bool
	v.Status, known = statusOf(passed, undecided)
	isUngraded := v.Status == Error || v.Status == Skipped
	if !known || v.Excluded && v.Status != Skipped || isUngraded && v.Score != nil {
		p.malformed = true
	}
	return c.Offset
}

func (p *resultParser) spans(start int) (spans []scorers.Span, end int) {
	list := p.enter(start, '[')
	for list.Next() {
		var span scorers.Span
		c := p.enter(list.Offset, '{')
		for c.Next() {
			raw := c.Raw()
			switch c.Key {
			case "start":
				span.Start = p.number(raw)
			case "end":
				span.End = p.number(raw)
			case "part":
				span.Part = p.text(raw)
			}
		}
		list.Offset = c.Offset
		spans = append(spans, span)
	}
	return spans, list.Offset
}

// enter returns a cursor on a value. Unless that has the given opening bracket, the cursor is at its end.
func (p *resultParser) enter(start int, bracket byte) jsonscan.Cursor {
	if p.line[start] != bracket {
		return jsonscan.Cursor{Offset: p.refuse(start), Fault: "another kind of value"}
	}
	return jsonscan.Enter(p.line, start)
}

// refuse passes a value that does not belong where it is.
func (p *resultParser) refuse(start int) (end int) {
	p.malformed = true
	end, _ = jsonscan.Value(p.line, start)
	return end
}

func (p *resultParser) text(raw string) string {
	if raw[0] != '"' {
		p.malformed = true
	}
	return jsonscan.Text(raw)
}

func (p *resultParser) number(raw string) int {
	n, err := strconv.Atoi(raw)
	if err != nil || n < 0 {
		p.malformed = true
	}
	return n
}

func (p *resultParser) decode(raw string, into any) {
	if json.Unmarshal([]byte(raw), into) != nil {
		p.malformed = true
	}
}
