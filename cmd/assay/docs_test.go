package main

import (
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/scorers"
)

func TestTheManualHasEverySettingAndItsSuitesCompile(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(t), "docs", "*.md"))
	var manual string
	for _, page := range append(pages, filepath.Join(testenv.Root(t), "README.md")) {
		manual += readFile(t, page)
	}
	sections := []any{engine.Suite{}, engine.Target{}, engine.Judge{}, engine.Gateway{}, scorers.Check{}}
	for _, entry := range scorers.Catalogue() {
		if sections = append(sections, entry.Scorer); !strings.Contains(manual, "`"+entry.Type+"`") {
			t.Errorf("the manual lacks the type %s", entry.Type)
		}
	}
	for _, section := range sections {
		for field := range reflect.TypeOf(section).Fields() {
			if key := field.Tag.Get("key"); key != "" && !strings.Contains(manual, "`"+key) && !strings.Contains(manual, key+":") {
				t.Errorf("the manual lacks the setting %s", key)
			}
		}
	}
	suites := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual, -1)
	for _, match := range suites {
		suite := match[1]
		if !strings.Contains(suite, "checks:") {
			suite += "checks: [{type: not_contains, expectation: forbidden}]"
		}
		if _, err := engine.Parse("the manual", []byte(suite), engine.Options{Gateway: strings.Contains(suite, "gateway:")}); err != nil {
			t.Errorf("%v\n%s", err, suite)
		}
	}
	if len(suites) == 0 {
		t.Error("found no suites")
	}
}
