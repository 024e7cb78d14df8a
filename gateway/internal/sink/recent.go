package sink

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/scorers"
)

const (
	// CallsOfEachKind is how many of the last calls are kept of each outcome, and as many again where a check
	// did not pass. So no flood of ordinary calls pushes out a rare one.
	CallsOfEachKind = 500
	// countedSuites leaves room for calls that end after several reloads.
	countedSuites = 8
	// keptRunes bounds a reason, which may have a client's or a provider's words.
	keptRunes = 500
)

// Recent is what the live page shows. Like the log it holds no text, except of calls that are recorded.
// It is safe for concurrent use.
type Recent struct {
	mu       sync.Mutex
	total    int
	outcomes map[transaction.Outcome]int
	// suites has the newest last.
	suites []*suiteCounts
	calls  map[callKind]*callRing
	// The cases of ordinary calls have a ring of their own, for the same reason as their calls.
	ordinaryCases, otherCases byteRing
	scratch                   []byte
}

type suiteCounts struct {
	hash   string
	checks []string
	counts []Counts
}

// Counts are a check's verdicts.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errors  int `json:"errors"`
	Skipped int `json:"skipped"`
}

func (c *Counts) add(status scorers.Status) {
	switch status {
	case engine.Pass:
		c.Passed++
	case engine.Fail:
		c.Failed++
	case engine.Error:
		c.Errors++
	case engine.Skipped, engine.Measured:
		c.Skipped++
	}
}

type callKind struct {
	outcome  transaction.Outcome
	hasFault bool
}

type callRing struct {
	calls []RecentCall
	added int
}

// next returns the place for another call. It may hold the oldest, whose memory can be reused.
func (r *callRing) next() *RecentCall {
	if len(r.calls) < CallsOfEachKind {
		r.calls = append(r.calls, RecentCall{})
	}
	r.added++
	return &r.calls[(r.added-1)%CallsOfEachKind]
}

// A RecentCall is one of the last decisions.
type RecentCall struct {
	ID, API, Path, Model, Suite string
	Start                       time.Time
	Duration                    time.Duration
	Outcome                     transaction.Outcome
	Status                      int
	// Refusal is the message that ended the call, if one did.
	Refusal string
	// Checked is set where it came as far as its checks, and Recorded where it was then meant for the record.
	Checked, Recorded bool

	number   int
	checks   []string
	verdicts []recentVerdict
	ring     *byteRing
	at       extent
}

type recentVerdict struct {
	status   scorers.Status
	hasScore bool
	score    float64
	reason   string
}

// Verdicts returns each check's worst verdict, with no more of its reason than the log has.
func (c *RecentCall) Verdicts() []engine.Verdict {
	verdicts := make([]engine.Verdict, len(c.verdicts))
	for i, v := range c.verdicts {
		verdicts[i] = engine.Verdict{Check: c.checks[i], Status: v.status, Rationale: v.reason}
		if v.hasScore {
			verdicts[i].Score = new(v.score)
		}
	}
	return verdicts
}

// add takes a settled entry, and its lines of the record if it has any. It reuses the memory of the call that makes way.
func (r *Recent) add(e *Entry, recorded []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls == nil {
		r.calls = map[callKind]*callRing{}
		r.outcomes = map[transaction.Outcome]int{}
	}
	r.total++
	r.outcomes[e.Outcome]++
	suite := r.countsOf(e)
	kind := callKind{outcome: e.Outcome}
	for i := range e.Verdicts {
		status := e.Verdicts[i].Status
		suite.counts[i].add(status)
		kind.hasFault = kind.hasFault || status == engine.Fail || status == engine.Error
	}
	if r.calls[kind] == nil {
		r.calls[kind] = &callRing{}
	}
	call := r.calls[kind].next()
	call.describe(e)
	call.number = r.total
	call.checks = suite.checks
	if len(recorded) == 0 {
		return
	}
	call.ring = &r.otherCases
	if kind == (callKind{outcome: transaction.Forwarded}) {
		call.ring = &r.ordinaryCases
	}
	// A judge's reasons can quote the call, so they are kept only with its text.
	r.scratch = engine.Result{ID: e.ID, Verdicts: e.Verdicts}.AppendJSON(emptied(r.scratch))
	call.at = call.ring.write(recorded, r.scratch)
}

func (r *Recent) countsOf(e *Entry) *suiteCounts {
	for _, suite := range slices.Backward(r.suites) {
		if suite.hash == e.Hash {
			return suite
		}
	}
	suite := &suiteCounts{hash: e.Hash, counts: make([]Counts, len(e.Policy.Checks))}
	for _, check := range e.Policy.Checks {
		suite.checks = append(suite.checks, check.Name)
	}
	r.suites = append(r.suites[max(len(r.suites)+1-countedSuites, 0):], suite)
	return suite
}

func (c *RecentCall) describe(e *Entry) {
	*c = RecentCall{
		ID:       e.ID,
		API:      e.apiName(),
		Path:     e.Path,
		Model:    e.Model,
		Suite:    e.Hash,
		Start:    e.Start,
		Duration: e.Duration,
		Outcome:  e.Outcome,
		Status:   e.Status,
		Checked:  e.Checked,
		Recorded: e.Recorded && e.Checked,
		verdicts: c.verdicts[:0],
	}
	if e.Refusal != nil {
		c.Refusal = shown.Head(e.Refusal.Message, keptRunes)
	}
	for i := range e.Verdicts {
		v := &e.Verdicts[i]
		kept := recentVerdict{status: v.Status}
		switch v.Status {
		case engine.Fail:
			kept.reason = describeFinding(e.Finding(i))
		case engine.Error:
			kept.reason = shown.Head(reasonOf(v), keptRunes)
		case engine.Skipped:
			kept.reason = reasonOf(v)
		case engine.Pass, engine.Measured:
		}
		if v.Score != nil {
			kept.hasScore = true
			kept.score = *v.Score
		}
		c.verdicts = append(c.verdicts, kept)
	}
}

// describeFinding gives, for example, "failed in the request, at messages.3 (tool): email".
func describeFinding(f transaction.Finding) string {
	text := "failed in the " + cmp.Or(f.Stage, "call")
	if f.Place != "" {
		text += ", at " + f.Place
	}
	if f.Role != "" {
		text += " (" + f.Role + ")"
	}
	if len(f.Kinds) > 0 {
		text += ": " + strings.Join(f.Kinds, ", ")
	}
	return text
}

// Outcomes counts all the calls since the process started.
func (r *Recent) Outcomes() map[transaction.Outcome]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.outcomes)
}

// Counts returns those of the calls that began under a suite, in the order of its checks. It is nil if there were none.
func (r *Recent) Counts(hash string) []Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, suite := range r.suites {
		if suite.hash == hash {
			return slices.Clone(suite.counts)
		}
	}
	return nil
}

// Calls returns copies of the calls that are kept, the last to end first, and how many others there have been.
func (r *Recent) Calls() (calls []RecentCall, forgotten int) {
	r.mu.Lock()
	for _, ring := range r.calls {
		for _, call := range ring.calls {
			call.verdicts = slices.Clone(call.verdicts)
			calls = append(calls, call)
		}
	}
	forgotten = r.total - len(calls)
	r.mu.Unlock()
	slices.SortFunc(calls, func(a, b RecentCall) int { return b.number - a.number })
	return calls, forgotten
}

// Recorded returns a call's lines of the record, and its verdicts with their whole reasons.
// There are no lines if the call's text was not kept, or has made way for that of later ones.
func (r *Recent) Recorded(call *RecentCall) (lines []string, verdicts []engine.Verdict) {
	if call.ring == nil {
		return nil, nil
	}
	r.mu.Lock()
	kept := call.ring.read(call.at)
	r.mu.Unlock()
	lines = strings.Split(kept, "\n")
	var result engine.Result
	if result.Parse(lines[len(lines)-1]) != nil {
		return nil, nil
	}
	return lines[:len(lines)-1], result.Verdicts
}
