// Package report presents a run to people and to CI systems, in bounded memory.
package report

import (
	"fmt"
	"strings"

	"github.com/assay/assay/engine"
)

const (
	maxFailures       = 5
	maxChecksInDetail = 4 // of one failed case
	maxCauses         = 20
)

// A Report gathers what is worth showing from a run's results.
type Report struct {
	Summary engine.Summary
	// Folder is where the result files went, if anywhere.
	Folder string
	// Fault is what was wrong with the run as a whole, if anything.
	Fault error

	suite       string
	failures    []failure
	causes      []*cause
	otherErrors int
	tests       []junitCase
	testsFull   bool
}

// An Entry is one result, and where its case is.
type Entry struct {
	*engine.Result
	File string
	Line int
	// Cause is why the case could not be graded at all, without its position.
	Cause error
}

func (e Entry) where() string { return fmt.Sprintf("%s:%d", e.File, e.Line) }

type failure struct {
	id, where string
	checks    []failedCheck
	more      int
}

type failedCheck struct {
	name, rationale string
	excerpt         Excerpt
}

// A cause is one reason for errors, and the first case that had it.
type cause struct {
	check, text string
	count       int
	example     string
}

// New returns an empty report on the suite of the given name.
func New(suite string) *Report { return &Report{suite: suite} }

// Add takes the next result. It keeps copies, and calls source only if it wants to quote the case.
func (r *Report) Add(e Entry, source func() *engine.Case) {
	r.addTest(e)
	switch {
	case e.Cause != nil:
		r.addCause("", e.Cause.Error(), e)
	case e.Error != "":
		r.addCause("", e.Error, e)
	case e.Status == engine.Error:
		for _, v := range e.Verdicts {
			if v.Status == engine.Error {
				r.addCause(v.Check, v.Rationale, e)
			}
		}
	case e.Status == engine.Fail && len(r.failures) < maxFailures:
		f, c := failure{id: strings.Clone(e.ID), where: e.where()}, source()
		for _, v := range e.Verdicts {
			if v.Status == engine.Fail && len(f.checks) < maxChecksInDetail {
				f.checks = append(f.checks, failedCheck{v.Check, v.Rationale, NewExcerpt(*c, e.Result, v)})
			} else if v.Status == engine.Fail {
				f.more++
			}
		}
		r.failures = append(r.failures, f)
	}
}

func (r *Report) addCause(check, text string, e Entry) {
	for _, c := range r.causes {
		if c.check == check && c.text == text {
			c.count++
			return
		}
	}
	if len(r.causes) == maxCauses {
		r.otherErrors++
		return
	}
	r.causes = append(r.causes, &cause{check, text, 1, fmt.Sprintf("case %.80s at %s", e.ID, e.where())})
}
