package scorers

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/core/text"
)

// A setting that comes from each case is put into a copy of the scorer, which is then compiled as
// any other. So no scorer knows of it, and a case's value is held to the same rules as a suite's.

// The compiled copies that a workspace keeps, and the longest values that it keeps one for.
const (
	maxCaseChecks    = 256
	maxCaseCheckKeys = 64 << 10
)

// A caseScorer is a scorer that lacks some settings until it has a case.
type caseScorer struct {
	scorer      Scorer
	settings    []caseSetting
	options     Options
	defaultName string
}

type caseSetting struct {
	path  string
	field caseField
}

// compileFrom compiles the scorer with stand-ins, which gives its outline and finds the mistakes in its other settings.
func (b *builder) compileFrom(c Check) grader {
	s := &caseScorer{scorer: c.Scorer, defaultName: b.defaultName}
	b.perCase = true
	scorer := copyOfScorer(c.Scorer)
	allowed := suiteconf.CaseSettings(c.Scorer)
	for _, path := range slices.Sorted(maps.Keys(c.From)) {
		if !slices.Contains(allowed, path) {
			b.report(path, problem.UnknownKey, fmt.Sprintf("%q is no number or schema of this check, so it cannot come from a case", path), problem.Suggest(path, allowed))
			continue
		}
		setting, wasSet := settingAt(scorer, path)
		if wasSet {
			b.report(path, problem.Conflict, fmt.Sprintf("%q is set, and comes from each case too", path), "keep one")
		}
		setStandIn(setting, path)
		s.settings = append(s.settings, caseSetting{path, b.caseField(path, c.From[path])})
	}
	b.from = s
	// No file is read once cases are being graded.
	s.options = Options{DefaultModel: b.DefaultModel, DefaultEmbeddingModel: b.DefaultEmbeddingModel, RunsCommands: b.RunsCommands}
	return scorer.Interface().(Scorer).compile(b)
}

func copyOfScorer(scorer Scorer) reflect.Value {
	original := reflect.Indirect(reflect.ValueOf(scorer))
	copied := reflect.New(original.Type()).Elem()
	copied.Set(original)
	return copied
}

// settingAt returns the place for a setting's value. It copies each pointer on the way, so that no other scorer changes.
func settingAt(scorer reflect.Value, path string) (setting reflect.Value, wasSet bool) {
	setting = scorer
	for key := range strings.SplitSeq(path, ".") {
		for field, value := range setting.Fields() {
			if field.Tag.Get("key") == key {
				setting = value
				break
			}
		}
		wasSet = !setting.IsZero()
		if setting.Kind() == reflect.Pointer {
			fresh := reflect.New(setting.Type().Elem())
			if wasSet {
				fresh.Elem().Set(setting.Elem())
			}
			setting.Set(fresh)
			setting = fresh.Elem()
		}
	}
	return setting, wasSet
}

// setStandIn picks a value that goes with any other setting: the loosest for a bound.
func setStandIn(setting reflect.Value, path string) {
	key := path[strings.LastIndexByte(path, '.')+1:]
	isLower := strings.HasPrefix(key, "min")
	isUpper := strings.HasPrefix(key, "max")
	switch kind := setting.Kind(); {
	case kind == reflect.Slice:
		setting.SetBytes([]byte("true"))
	case kind == reflect.Int && isLower:
		setting.SetInt(0)
	case kind == reflect.Int:
		setting.SetInt(math.MaxInt32)
	case isLower:
		setting.SetFloat(-math.MaxFloat64)
	case isUpper:
		setting.SetFloat(math.MaxFloat64)
	default:
		setting.SetFloat(1)
	}
}

type caseCheckKey struct {
	check  *check
	values string
}

type caseCheck struct {
	check *check
	err   error
}

// withCaseSettings returns the check with the settings that the workspace's case gives it.
func (c *check) withCaseSettings(w *workspace) (*check, error) {
	const separator = "\xff" // no text has that byte
	values := make([]string, len(c.from.settings))
	for i, setting := range c.from.settings {
		value := setting.field.in(w.current)
		if value == nil {
			return nil, fmt.Errorf("%q comes from %q, and the case has no such field", setting.path, setting.field.key)
		}
		values[i] = settingText(value)
	}
	key := caseCheckKey{c, strings.Join(values, separator)}
	compiled, known := w.caseChecks[key]
	if known {
		return compiled.check, compiled.err
	}
	// What is compiled outlives the case.
	key.values = strings.Clone(key.values)
	compiled.check, compiled.err = c.compileWith(strings.SplitN(key.values, separator, len(values)))
	if w.caseChecks == nil || len(w.caseChecks) == maxCaseChecks {
		w.caseChecks = map[caseCheckKey]caseCheck{}
	}
	if len(key.values) <= maxCaseCheckKeys {
		w.caseChecks[key] = compiled
	}
	return compiled.check, compiled.err
}

// settingText gives the same for a JSON value and for a table's cell that holds it.
func settingText(value any) string {
	switch value := value.(type) {
	case string:
		return text.Strip(value)
	case json.RawMessage:
		return rawText(text.View(value))
	}
	return rawText(jsonscan.Encode(value))
}

func (c *check) compileWith(values []string) (*check, error) {
	s := c.from
	scorer := copyOfScorer(s.scorer)
	var origins []string
	for i, from := range s.settings {
		origin := fmt.Sprintf("%q comes from %q", from.path, from.field.key)
		origins = append(origins, origin)
		setting, _ := settingAt(scorer, from.path)
		if wanted := setFromText(setting, values[i]); wanted != "" {
			return nil, fmt.Errorf("%s, which is not %s", origin, wanted)
		}
	}
	copied := *c
	b := &builder{Options: s.options, check: &copied, defaultName: s.defaultName}
	copied.grade = scorer.Interface().(Scorer).compile(b)
	if len(b.problems) > 0 {
		return nil, fmt.Errorf("%s: %s", strings.Join(origins, ", and "), b.problems[0].Message)
	}
	return &copied, nil
}

// A spreadsheet saves a number as it shows it.
var (
	hasThousandsCommas    = pattern.Fixed(`(?a)\A[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?\Z`)
	mayHaveThousandsPoint = pattern.Fixed(`(?a)\A[1-9]\d{0,2}\.000\Z`)
)

// setFromText returns what the text should have been, if it is not that.
func setFromText(setting reflect.Value, written string) (wanted string) {
	if setting.Kind() == reflect.Slice {
		// A case's text is never the path of a file.
		isSchema := jsonscan.First(written) == '{' && jsonscan.Valid(written) || written == "true" || written == "false"
		if !isSchema {
			return "a JSON Schema"
		}
		setting.SetBytes([]byte(written))
		return ""
	}
	if hasThousandsCommas(written) {
		written = strings.ReplaceAll(written, ",", "")
	}
	number, err := strconv.ParseFloat(written, 64)
	switch {
	case err != nil || strings.Trim(written, "+-.0123456789eE") != "":
		return "a number"
	case setting.Kind() == reflect.Float64:
		setting.SetFloat(number)
	case number != math.Trunc(number) || math.Abs(number) > math.MaxInt32:
		return "a whole number"
	case mayHaveThousandsPoint(written):
		return "a plain whole number: its point may mark thousands"
	default:
		setting.SetInt(int64(number))
	}
	return ""
}
