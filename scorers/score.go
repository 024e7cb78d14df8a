package scorers

import (
	"slices"

	"github.com/assay/assay/internal/core/traffic"
)

// Score returns a verdict for each compiled check; those that the set leaves out are skipped. The
// answers are to the case's [Set.Questions], and a check without its answer is an error.
//
// Given the verdicts that another selection returned, it merges its own into them, in place. Given
// an empty slice, it reuses that slice's memory.
func (s *Set) Score(c *Case, answers Answers, verdicts []Verdict) []Verdict {
	if len(verdicts) == 0 {
		verdicts = s.compiled.unscored(verdicts)
	}
	if len(s.request) > 0 {
		s.compiled.score(traffic.Request, s.request, c, answers, verdicts)
	}
	if len(s.response) > 0 {
		s.compiled.score(traffic.Response, s.response, c, answers, verdicts)
	}
	return verdicts
}

// Questions returns what must be asked before the case can be scored. A
// check that can only be an error or a failure asks nothing.
func (s *Set) Questions(c *Case) []Question {
	ofRequest := s.compiled.questions(traffic.Request, s.request, c)
	return append(ofRequest, s.compiled.questions(traffic.Response, s.response, c)...)
}

// unscored returns a skipped verdict for each check.
func (s *compiledSet) unscored(reuse []Verdict) []Verdict {
	verdicts := slices.Grow(reuse[:0], len(s.checks))[:len(s.checks)]
	for i, check := range s.checks {
		verdicts[i] = Verdict{Check: check.Name, Status: Skipped, Spans: verdicts[i].Spans[:0]}
	}
	return verdicts
}

// score merges the verdicts of the checks at the places into those that are there.
func (s *compiledSet) score(stage string, places []int, c *Case, answers Answers, verdicts []Verdict) {
	w := s.workspace(c, answers)
	defer s.release(w)
	asRestored := w
	if stage == traffic.Response {
		w.findAnswer()
		if restored := c.restored(); restored != nil {
			asRestored = s.workspace(restored, answers)
			defer s.release(asRestored)
			asRestored.findAnswer()
		}
	}
	for _, i := range places {
		check := s.checks[i]
		earlier := verdicts[i]
		v := &verdicts[i]
		*v = Verdict{Check: check.Name}
		if earlier.Status == Skipped {
			v.Spans = earlier.Spans // empty, and only their memory is wanted
		}
		if check.varies() {
			check = check.forCase(w, v)
		}
		switch {
		case check == nil:
		case stage == traffic.Request:
			check.scoreRequest(w, v)
		case asRestored != w && check.readsRestored():
			check.scoreResponse(asRestored, v)
		default:
			check.scoreResponse(w, v)
		}
		if v.Status != Fail {
			v.Spans = v.Spans[:0]
		} else if len(v.Spans) > 1 {
			v.tidySpans()
		}
		// A pass on the request says nothing of a response that was skipped.
		if earlier.Status.isFault() || earlier.Status == Pass && v.Status != Skipped {
			v.Merge(earlier)
		}
	}
}

func (s *compiledSet) questions(stage string, places []int, c *Case) []Question {
	var questions []Question
	for _, i := range places {
		if !s.checks[i].asksCaller() {
			continue
		}
		check := s.applied(s.checks[i], c)
		about := c
		if check == nil || stage == traffic.Response && check.skipReason(c) != "" {
			continue
		}
		if stage == traffic.Request {
			about = check.joinedRequest(c)
			if about == nil {
				continue
			}
		}
		if question, ok := s.question(stage, check, about); ok {
			questions = append(questions, question)
		}
	}
	return questions
}

// applied is [check.forCase] for a caller that wants no verdict.
func (s *compiledSet) applied(c *check, to *Case) *check {
	w := s.workspace(to, nil)
	defer s.release(w)
	return c.forCase(w, &Verdict{})
}

func (s *compiledSet) question(stage string, c *check, about *Case) (Question, bool) {
	w := s.workspace(about, nil)
	defer s.release(w)
	w.stage = stage
	if stage == traffic.Response {
		w.findAnswer()
	}
	return c.question(w)
}

func (c *check) scoreResponse(w *workspace, v *Verdict) {
	if reason := c.skipReason(w.current); reason != "" {
		v.skip(reason)
	} else {
		c.score(w, v)
		if v.Status == Pass && w.current.Traffic == traffic.Partial {
			v.skip(incomplete)
		}
	}
	if call := w.current.Call; call != nil {
		v.noteUnread(call.UnreadReply)
	}
}

func (c *check) subject(w *workspace) (subject, error) {
	if c.extract.find == nil {
		return subject{w, c, w.outputFor(c)}, nil
	}
	return subject{w, c, &w.extracted}, w.extract(c)
}

func (c *check) score(w *workspace, v *Verdict) {
	in, err := c.subject(w)
	if err != nil {
		v.undecided("extract: " + err.Error())
		return
	}
	if doubt := in.doubt(); doubt != "" {
		v.undecided(doubt)
		return
	}
	// Grade even when there is nothing to grade: a missing expectation outranks a failure.
	c.grade(in, v)
	if c.Forbidding && v.Status == Pass && !in.isCutOff() {
		if doubt := in.doubtNothingFound(); doubt != "" {
			v.undecided(doubt)
		}
	}
	switch {
	case v.Status == Error:
	case in.isCutOff():
		v.fail(in.cutOffRationale())
		v.Spans = v.Spans[:0]
	case in.isMissing() && v.Status == Measured:
		v.Rationale = c.extract.nothing
	case in.isMissing():
		v.fail(c.extract.nothing)
		v.Spans = v.Spans[:0]
	case c.negate && v.Status == Pass:
		v.Status = Fail
	case c.negate:
		v.Status = Pass
	}
}
