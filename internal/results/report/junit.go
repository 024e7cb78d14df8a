package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
)

const (
	// maxJUnitCases is as many tests as CI systems display; above it there is one for each check.
	maxJUnitCases   = 10_000
	maxMessageBytes = 2000
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// newTest takes rationales and never the reply, since CI systems publish this file.
func (r *Report) newTest(name string, status scorers.Status, detail string) junitCase {
	test := junitCase{Name: name, Class: r.suite}
	first, _, _ := strings.Cut(detail, "\n")
	message := junitMessage{Message: first, Text: detail}
	switch status {
	case engine.Error:
		test.Error = &message
	case engine.Fail:
		test.Failure = &message
	case engine.Skipped:
		test.Skipped = &message
	case engine.Measured:
		test.Skipped = &junitMessage{Message: "only measured", Text: detail}
	case engine.Pass:
	}
	return test
}

func (r *Report) addTest(e Entry) {
	r.testsFull = r.testsFull || len(r.tests) == maxJUnitCases
	if r.testsFull {
		r.tests = nil
		return
	}
	var scratch [512]byte
	detail := append(scratch[:0], e.Error...)
	reasons := outcomes.Reasons(e.Result)
	for i := range reasons {
		v := &reasons[i]
		explainsStatus := v.Status == e.Status && v.Status != engine.Pass && v.Status != engine.Measured
		if explainsStatus && len(detail) < maxMessageBytes {
			detail = append(detail, v.Check...)
			detail = append(detail, ": "...)
			detail = append(detail, v.Rationale...)
			detail = append(detail, '\n')
		}
	}
	r.tests = append(r.tests, r.newTest(CaseName(shown.Head(e.ID, 500), e.Variant), e.Status, strings.TrimSuffix(string(detail), "\n")))
}

// testsOfChecks stand in for the cases where those are too many.
func (r *Report) testsOfChecks() (tests []junitCase) {
	for _, c := range r.Summary.Checks {
		status := engine.Pass
		switch {
		case c.Errors > 0:
			status = engine.Error
		case c.Failed > 0:
			status = engine.Fail
		case c.Passed == 0:
			status = engine.Skipped
		}
		tests = append(tests, r.newTest(c.Name, status, fmt.Sprintf("%d passed, %d failed, %d errors", c.Passed, c.Failed, c.Errors)))
	}
	// A case whose reply was cut off fails, though every check may have passed.
	isFailure := func(test junitCase) bool { return test.Failure != nil }
	if r.Summary.Failed > 0 && !slices.ContainsFunc(tests, isFailure) {
		tests = append(tests, r.newTest("whole case", engine.Fail, shown.Headline(&r.Summary)))
	}
	return tests
}

func (r *Report) testsOfGates() (tests []junitCase) {
	for _, name := range slices.Sorted(maps.Keys(r.Summary.Gates)) {
		status := engine.Fail
		if r.Summary.Gates[name].Passed {
			status = engine.Pass
		}
		tests = append(tests, r.newTest("gate "+name, status, describeGate(name, r.Summary.Gates[name])))
	}
	return tests
}

// WriteJUnit writes junit.xml.
func (r *Report) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: r.suite, Cases: r.tests}
	if r.testsFull {
		suite.Cases = r.testsOfChecks()
	}
	suite.Cases = append(slices.Clip(suite.Cases), r.testsOfGates()...)
	// A run with no verdict must not look green, even if no case is to blame.
	isError := func(test junitCase) bool { return test.Error != nil }
	if r.Summary.State == engine.StateError && !slices.ContainsFunc(suite.Cases, isError) {
		detail := shown.Headline(&r.Summary)
		if r.Fault != nil {
			detail = r.Fault.Error()
		}
		suite.Cases = append(suite.Cases, r.newTest("the run", engine.Error, detail))
	}
	for _, test := range suite.Cases {
		suite.Tests++
		if test.Error != nil {
			suite.Errors++
		} else if test.Failure != nil {
			suite.Failures++
		}
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	err := encoder.Encode(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite})
	if err == nil {
		_, err = io.WriteString(w, "\n")
	}
	return err
}
