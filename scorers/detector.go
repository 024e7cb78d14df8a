package scorers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/sensitive"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/texttree"
)

// A detection is the settings that [NoSecrets] and [NoPersonalData] share.
type detection struct {
	Kinds, Allow, Scope []string
	AsWritten           bool
}

// compile makes a forbidding check that looks for the chosen kinds, or for all.
func (d detection) compile(b *builder, shapes []sensitive.Shape) grader {
	b.forbid(d.Scope)
	d.check(b, shapes)
	form := reading.Unmarked
	if d.AsWritten {
		form = reading.Written
	}
	allowed := sensitive.NewAllowed(d.Allow)
	var kinds []string
	var patterns []*search.Pattern
	for _, shape := range shapes {
		if d.Kinds != nil && !slices.Contains(d.Kinds, shape.Kind) {
			continue
		}
		p := &search.Pattern{Compiled: b.pattern("kinds", shape.Pattern), Form: form, Sketch: shape.Sketch}
		p.Accept = func(s string, m pattern.Match) (text.Range, bool) {
			value, ok := shape.Value(s, m)
			return value, ok && !allowed.Has(s[value.Start:value.End])
		}
		p.Index(&b.keys)
		kinds = append(kinds, shape.Kind)
		patterns = append(patterns, p)
	}
	b.target.Patterns, b.target.Union = patterns, search.Union(patterns, form)
	return detectorGrader(kinds, patterns)
}

func (d detection) check(b *builder, shapes []sensitive.Shape) {
	var known []string
	for _, shape := range shapes {
		known = append(known, shape.Kind)
	}
	known = slices.Compact(known)
	if d.Kinds != nil && len(d.Kinds) == 0 {
		b.report("kinds", problem.Empty, `"kinds" is empty`, "remove it to look for every kind")
	}
	for i, kind := range d.Kinds {
		b.oneOf(problem.Join("kinds", i), kind, known...)
	}
	for i, value := range d.Allow {
		if text.Strip(strings.ReplaceAll(value, "*", "")) == "" {
			b.report(problem.Join("allow", i), problem.Empty, "the value is empty, or allows everything", `write a value, or part of one, as in "*@example.com"`)
		}
	}
}

func detectorGrader(kinds []string, patterns []*search.Pattern) grader {
	return func(in subject, v *Verdict) {
		var found []string
		var err error
		unread := in.everything(func(p *texttree.Node) bool {
			for i, pattern := range patterns {
				matches := in.blameMatches(p, pattern, v)
				err = cmp.Or(err, matches.Err)
				for v.spanKinds != nil && len(*v.spanKinds) < len(v.Spans) {
					*v.spanKinds = append(*v.spanKinds, kinds[i])
				}
				if matches.Found && !slices.Contains(found, kinds[i]) {
					found = append(found, kinds[i])
				}
			}
			return false
		})
		v.Kinds = found
		rationale := ""
		if found != nil {
			rationale = "found: " + strings.Join(found, ", ")
		}
		v.forbids(rationale, cmp.Or(err, unread), "none found")
	}
}
