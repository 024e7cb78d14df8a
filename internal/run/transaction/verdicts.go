package transaction

import (
	"cmp"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
)

func isFault(v *engine.Verdict) bool { return v.Status == engine.Fail || v.Status == engine.Error }

// beginRequestVerdicts gives the checks their verdicts on a request with nothing in it.
func (d *Decision) beginRequestVerdicts(checks *checkGroup) {
	checks.Score(&engine.Case{Traffic: traffic.Partial}, nil, d.Verdicts)
}

// scoreSection folds the checks' verdicts on one section into those on the
// request, and returns them in the memory of reuse.
func (d *Decision) scoreSection(checks *checkGroup, index int, reuse []engine.Verdict) []engine.Verdict {
	verdicts := checks.unscored(reuse)
	checks.Score(asCase(d.sections[index].message), nil, verdicts)
	d.foldSection(checks, index, verdicts)
	return verdicts
}

func (d *Decision) foldSection(checks *checkGroup, index int, verdicts []engine.Verdict) {
	for _, i := range checks.places {
		v := verdicts[i]
		v.Spans = nil // the next section reuses them
		d.Verdicts[i].Merge(v)
		if isFault(&v) && d.Finding(i).Stage == "" {
			d.setFinding(i, d.findingIn(index), &v)
		}
	}
}

// blameSection points a check's finding at the section that stopped the call, rather than the first that failed.
func (d *Decision) blameSection(check string, index int, verdicts []engine.Verdict) {
	for i := range verdicts {
		if verdicts[i].Check == check {
			d.setFinding(i, d.findingIn(index), &verdicts[i])
		}
	}
}

func (d *Decision) findingIn(index int) Finding {
	s := &d.sections[index]
	return Finding{Stage: traffic.Request, Place: s.place(), Role: s.message.Role}
}

// noteFindings keeps the first fault of each check.
func (d *Decision) noteFindings(checks *checkGroup, verdicts []engine.Verdict, where Finding) {
	for _, i := range checks.places {
		if isFault(&verdicts[i]) && d.Finding(i).Stage == "" {
			d.setFinding(i, where, &verdicts[i])
		}
	}
}

func (d *Decision) setFinding(check int, where Finding, v *engine.Verdict) {
	if len(d.findings) == 0 {
		d.findings = slices.Grow(d.findings, len(d.Verdicts))[:len(d.Verdicts)]
		clear(d.findings)
	}
	where.Kinds = v.Kinds
	if where.Stage == traffic.Response && len(v.Spans) > 0 {
		where.Place = cmp.Or(v.Spans[0].Part, "output")
	}
	d.findings[check] = where
}

// Finding returns where the check at an index failed or could not decide. It is zero if the check did neither.
func (d *Decision) Finding(check int) Finding {
	if len(d.findings) == 0 {
		return Finding{}
	}
	return d.findings[check]
}

func (d *Decision) inReply() Finding {
	if d.Label.From != "" {
		return Finding{Stage: traffic.Response} // its label says who sent a passage
	}
	return Finding{Stage: traffic.Response, Role: wire.RoleAssistant}
}

// faults reports whether a check has failed, or could not decide, on some choice.
func (d *Decision) faults(check string) bool {
	return slices.ContainsFunc(d.choices, func(c choice) bool {
		return slices.ContainsFunc(c.verdicts, func(v engine.Verdict) bool { return v.Check == check && isFault(&v) })
	})
}

// Settle leaves in Verdicts each check's worst over both stages and every
// choice. Call it once, after the observers have been scored or skipped.
func (d *Decision) Settle() {
	for i := range d.Verdicts {
		check := &d.Policy.Checks[i]
		if check.Stage == traffic.Request || len(d.choices) == 0 {
			continue
		}
		worst := d.choices[0].verdicts[i]
		for _, c := range d.choices[1:] {
			worst.Merge(c.verdicts[i])
		}
		stoppedReply := d.Stage == traffic.Response && d.Refusal.Check == check.Name
		if isFault(&worst) && (stoppedReply || d.Finding(i).Stage == "") {
			d.setFinding(i, d.inReply(), &worst)
		}
		// A pass on the request says nothing of a reply that was skipped.
		if isFault(&d.Verdicts[i]) {
			worst.Merge(d.Verdicts[i])
		}
		worst.Spans = nil // they stay the choice's, to be reused
		d.Verdicts[i] = worst
	}
	if d.Checked {
		for _, i := range d.Policy.leftOut {
			d.Verdicts[i].Rationale = traffic.LeftOut
		}
	}
}
