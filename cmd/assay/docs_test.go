package main

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/testing/testenv"
	"github.com/assay/assay/scorers"
)

func manualPages(t *testing.T) []string {
	root := os.DirFS(testenv.Root(t))
	pages, _ := fs.Glob(root, "docs/*.md")
	guides, _ := fs.Glob(root, "docs/guides/*.md")
	return slices.Concat(pages, guides, []string{"README.md"})
}

func wholeManual(t *testing.T) (manual string) {
	for _, page := range manualPages(t) {
		manual += readFile(t, testenv.Root(t), page)
	}
	return manual
}

func suitesInTheManual(t *testing.T) (suites []string) {
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(wholeManual(t), -1) {
		suites = append(suites, match[1])
	}
	return suites
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readFile(t, testenv.Root(t), page), -1) {
			target := filepath.Join(testenv.Root(t), filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !strings.Contains(strings.ToLower(readFile(t, target)), "# "+strings.ReplaceAll(link[2], "-", " ")+"\n") {
				t.Errorf("%s: no heading for %s", page, link[0])
			}
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	readme := readFile(t, testenv.Root(t), "README.md")
	for _, page := range manualPages(t) {
		if page != "README.md" && !strings.Contains(readme, "]("+page+")") {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}

// A suite in the manual that opens with a comment naming an example is a quotation from that file.
func TestTheManualQuotesExamplesAsTheyAre(t *testing.T) {
	for _, suite := range suitesInTheManual(t) {
		heading, quoted, _ := strings.Cut(suite, "\n")
		if name, found := strings.CutPrefix(heading, "# examples/"); found {
			holds(t, readFile(t, testenv.Root(t), "examples", name), quoted)
		}
	}
}

func TestTheManualHasEverySettingAndItsSuitesCompile(t *testing.T) {
	manual := wholeManual(t)
	sections := []any{engine.Suite{}, engine.Target{}, engine.Judge{}, engine.User{}, engine.Gateway{}, scorers.Check{}}
	for _, entry := range scorers.Catalogue() {
		sections = append(sections, entry.Scorer)
		if !strings.Contains(manual, "`"+entry.Type+"`") {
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
	suites := suitesInTheManual(t)
	for _, suite := range suites {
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
