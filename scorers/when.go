package scorers

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/reading"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
)

// When is a condition that a case must meet for a check to apply to it.
type When struct {
	// Field is id, input, inputs.NAME, or else a key of the case's Expectations. Of a live call it is model, path or header.NAME.
	Field string `key:"field" doc:"a field of the case, which must be set and not empty; in the gateway, model, path or header.NAME"`
	// In ignores letter case, typography, surrounding space and a final full stop. Of a field that is a list, one item must be in it.
	In []string `key:"in" doc:"the values that it may have; * stands for any text"`
}

type condition struct {
	field caseField
	in    []string // in the form that plainValue gives
	// callField is the field's name in a [Call.When].
	callField string
	// lacking and other say why a case is left out.
	lacking, other string
}

func (b *builder) compileWhen(c Check) {
	if c.When != nil && len(c.When) == 0 {
		b.report("when", problem.Empty, `"when" is empty`, "write it as in when: {field: topic}, or remove it")
	}
	var conditions []condition
	for i, when := range c.When {
		conditions = append(conditions, b.condition(problem.Join("when", i), when))
	}
	// The gateway chooses a call's checks before it scores any.
	if !b.Gateway {
		b.conditions = conditions
	}
	b.guardsCalls = c.Only != "run" && !b.perCase
	if b.guardsCalls {
		b.keepForCalls(conditions)
	}
}

func (b *builder) condition(setting string, when When) condition {
	c := condition{field: b.caseField(setting+".field", when.Field), callField: strings.ToLower(when.Field)}
	if when.In != nil && len(when.In) == 0 {
		b.report(setting+".in", problem.Empty, `"in" is empty`, "list a value, or remove it")
	}
	for _, value := range when.In {
		c.in = append(c.in, plainValue(value))
	}
	c.lacking = fmt.Sprintf("the case has no %q", c.field.key)
	c.other = fmt.Sprintf("the case's %q is not among %s", c.field.key, quoteSome(when.In))
	return c
}

// plainValue undoes what typing, spreadsheets and data frames do to a value, since a case would
// otherwise lose its check without a word: "Billing." is billing, TRUE is true, and 3.0 is 3.
func plainValue(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return r >= utf8.RuneSelf }) {
		value = reading.Respell(reading.Plain, value)
	}
	value = strings.TrimSuffix(text.Fold(text.Strip(value)), ".")
	whole, fraction, _ := strings.Cut(value, ".")
	if fraction != "" && strings.Trim(fraction, "0") == "" && strings.Trim(whole, "-0123456789") == "" {
		return whole
	}
	return value
}

// unmet returns why the check does not apply to the case, or "".
func (c *check) unmet(w *workspace) (reason string, err error) {
	if call := w.current.Call; c.guardsCalls && call != nil && call.When != nil {
		if !c.appliesToCall(call.When) {
			return traffic.LeftOut, nil
		}
		return "", nil
	}
	var doubt error
	for i := range c.conditions {
		condition := &c.conditions[i]
		value := condition.field.in(w.current)
		if isEmpty(value) {
			if c.guardsCalls && w.current.Traffic != "" {
				continue // the gateway gave this call the check
			}
			return condition.lacking, nil
		}
		admitted, err := condition.admits(value, w)
		if err != nil {
			doubt = err
		} else if !admitted {
			return condition.other, nil
		}
	}
	return "", doubt
}

func (c *condition) admits(value any, w *workspace) (admitted bool, err error) {
	if c.in == nil {
		return true, nil
	}
	w.values, err = c.field.appendValues(w.values[:0], value)
	if err != nil {
		return false, fmt.Errorf("when: %w", err)
	}
	for _, item := range w.values {
		if text.MatchesAny(c.in, plainValue(item)) {
			return true, nil
		}
	}
	return false, nil
}

// isEmpty is true of null, blank text, and a list or an object with nothing in it, as JSON or in a table's cell.
func isEmpty(value any) bool {
	var written string
	switch value := value.(type) {
	case nil:
		return true
	case string:
		written = text.Strip(value)
	case json.RawMessage:
		written = rawText(text.View(value))
	default:
		written = rawText(jsonscan.Encode(value))
	}
	if written == "" {
		return true
	}
	opens := written[0] == '[' || written[0] == '{'
	return opens && jsonscan.SkipSpace(written, 1) == len(written)-1
}

// rawText returns what a JSON value says, which for null is nothing.
func rawText(raw string) string {
	raw = strings.TrimSpace(raw)
	switch {
	case raw == "null":
		return ""
	case strings.HasPrefix(raw, `"`) && jsonscan.Valid(raw):
		return text.Strip(jsonscan.Text(raw))
	}
	return raw
}
