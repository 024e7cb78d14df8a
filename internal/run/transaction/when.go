package transaction

import (
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/scorers"
)

const (
	// maxVariants bounds the policies that are kept. Clients choose among them, and could ask for every combination.
	maxVariants = 1024
	// A field with more values than maxFieldValues, or a longer one, counts as absent, and so leaves no check out.
	maxFieldValues = 64
	maxFieldBytes  = 2048
)

// variants are a suite's policies for the calls that get only some of its checks.
type variants struct {
	// headers are those that a when names, in lower case.
	headers []string

	mu sync.RWMutex
	// byChecks is keyed by a byte for each check, which is 1 where it applies.
	byChecks map[string]*Policy
}

// newVariants returns nil where no check has a when.
func newVariants(checks []scorers.CheckInfo) *variants {
	if !slices.ContainsFunc(checks, func(c scorers.CheckInfo) bool { return c.CallFields != nil }) {
		return nil
	}
	v := &variants{byChecks: map[string]*Policy{}}
	for _, c := range checks {
		for _, field := range c.CallFields {
			if header, isHeader := strings.CutPrefix(field, traffic.HeaderPrefix); isHeader && !slices.Contains(v.headers, header) {
				v.headers = append(v.headers, header)
			}
		}
	}
	return v
}

// Varies reports whether some check has a when. Each call then needs [Transaction.Choose].
func (p *Policy) Varies() bool { return p.variants != nil }

// A Caller is what a when can read of a call.
type Caller struct {
	// Path has its escapes decoded, and no query.
	Path string
	// Header returns the value of each line that has the name.
	Header func(name string) [][]byte
	// Body is empty where it could not be decoded.
	Body string
}

var noCheckApplies = &Refusal{
	Outcome: Refused, Status: statusForbidden, Code: "assay_unguarded",
	Message: `No check applies to this call, since each has a "when" that leaves it out. Add a check for such calls.`,
}

// Choose narrows the call's checks to those whose when it meets. Call it after Begin, and before the request is checked.
func (t *Transaction) Choose(caller Caller) *Refusal {
	fields := t.policy.variants.read(caller, t.route)
	policy := t.policy.variantFor(fields)
	if policy == nil {
		return noCheckApplies
	}
	t.adopt(policy, fields)
	return nil
}

// Follow gives the call the checks that were chosen for another, of which it is a part.
func (t *Transaction) Follow(other *Decision) { t.adopt(other.Policy, other.call.When) }

func (t *Transaction) adopt(policy *Policy, fields map[string][]string) {
	t.policy, t.decision.Policy, t.decision.call.When = policy, policy, fields
	t.reply.begin(policy)
}

// read returns copies of every value that the upstream might take for each field.
func (v *variants) read(caller Caller, route Route) map[string][]string {
	fields := map[string][]string{}
	set := func(field string, values []string) {
		isLong := func(value string) bool { return len(value) > maxFieldBytes }
		if len(values) > maxFieldValues || slices.ContainsFunc(values, isLong) {
			return
		}
		for _, value := range values {
			fields[field] = append(fields[field], strings.Clone(strings.ToValidUTF8(value, "\uFFFD")))
		}
	}
	path := withSingleSlashes(caller.Path)
	set(traffic.PathField, []string{path})
	if route.Treatment != CheckMessages {
		set(traffic.ModelField, append(modelsInPath(path, route), modelsInBody(caller.Body)...))
	}
	for _, name := range v.headers {
		set(traffic.HeaderPrefix+name, headerValues(caller.Header(name)))
	}
	return fields
}

// headerValues also takes each line apart at its commas, since a proxy may have joined several.
func headerValues(lines [][]byte) (values []string) {
	for _, written := range lines {
		line := string(written)
		values = append(values, line)
		if strings.Contains(line, ",") {
			values = append(values, strings.SplitN(line, ",", maxFieldValues)...)
		}
	}
	return values
}

func modelsInPath(path string, route Route) (models []string) {
	if route.Model != "" {
		models = append(models, route.Model)
	}
	// Azure goes by the deployment, whatever model the body names.
	if _, rest, found := strings.Cut(strings.ToLower(path), "/deployments/"); found {
		deployment, _, _ := strings.Cut(rest, "/")
		models = append(models, deployment)
	}
	return models
}

// modelsInBody reads every key that some parser takes for the model's. One that cannot be read is "", which leaves no check out.
func modelsInBody(body string) (models []string) {
	if jsonscan.First(body) != '{' {
		return nil
	}
	members := jsonscan.Enter(body, jsonscan.SkipSpace(body, 0))
	for members.Next() && len(models) <= maxFieldValues {
		isString, value := members.AtString(), members.Raw()
		switch {
		case !strings.EqualFold(members.Key, traffic.ModelField):
		case isString && members.Fault == "":
			// Gemini's API names a model with this before it as well as without.
			model := jsonscan.Text(value)
			models = append(models, model)
			if bare, ok := strings.CutPrefix(model, "models/"); ok {
				models = append(models, bare)
			}
		default:
			models = append(models, "")
		}
	}
	if members.Fault != "" {
		models = append(models, "")
	}
	return models
}

// variantFor returns nil where no check applies.
func (p *Policy) variantFor(fields map[string][]string) *Policy {
	set, v := p.Program.Set(), p.variants
	applies := make([]byte, len(p.Checks))
	for i := range applies {
		if set.AppliesToCall(i, fields) {
			applies[i] = 1
		}
	}
	if !slices.Contains(applies, 1) {
		return nil
	}
	v.mu.RLock()
	variant := v.byChecks[string(applies)]
	v.mu.RUnlock()
	if variant != nil {
		return variant
	}

	variant = newPolicy(p.Program, set.Select(traffic.Both, func(c scorers.CheckInfo) bool { return applies[c.Place] == 1 }))
	variant.AWS = p.AWS
	for i := range applies {
		if applies[i] == 0 {
			variant.leftOut = append(variant.leftOut, i)
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.byChecks) < maxVariants {
		v.byChecks[string(applies)] = variant
	}
	return variant
}
