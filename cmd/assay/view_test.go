package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// startViewer returns the address of the viewer's page.
func startViewer(t *testing.T, args ...string) string {
	return start(t, append([]string{"view", "--listen", "127.0.0.1:0"}, args...)...).page()
}

// viewedCases starts the viewer, and returns the first page of its first run.
func viewedCases(t *testing.T, args ...string) string {
	url := startViewer(t, args...)
	get := func(path string) string {
		response, err := http.Get(url + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		content, _ := io.ReadAll(response.Body)
		return string(content)
	}
	return get("runs/" + regexp.MustCompile(`"id":"(\w+)","overview"`).FindStringSubmatch(get(""))[1] + "/cases")
}

func TestView(t *testing.T) {
	const rows = `{"id": "a", "input": "the question", "output": "the reply"}` + "\n"
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	suite := writeFile(t, dir, "suite.yaml", "checks: [{type: contains, values: [other]}]")

	t.Run("of a pipe", func(t *testing.T) {
		holds(t, assay(t, rows, "run", suite, "--data", "-").stdout, "assay view ")
		holds(t, viewedCases(t, in("results"), "--data", writeFile(t, dir, "kept.jsonl", rows)), `"reply":"the reply"`)
	})
	t.Run("of bare lines", func(t *testing.T) {
		lines := writeFile(t, dir, "lines.jsonl", assay(t, rows, "run", suite, "--data", "-", "--output", "-").stdout)
		holds(t, viewedCases(t, lines, "--suite", suite, "--data", in("kept.jsonl")), `"reply":"the reply"`)
	})
	t.Run("of a dataset", func(t *testing.T) {
		t.Setenv("ASSAY_HOME", in("home"))
		assay(t, "", "dataset", "import", writeFile(t, dir, "rows.csv", "id,input,output,expected_output\na,the question,the reply,other\n"), "--name", "rows")
		assay(t, "", "dataset", "publish", "rows", "--suite", suite)
		assay(t, "", "run", writeFile(t, dir, "pinned.yaml", "dataset: rows"))
		exported := writeFile(t, dir, "exported.jsonl", assay(t, "", "dataset", "pull", "rows").stdout)
		holds(t, viewedCases(t, in("results"), "--data", exported), `"reply":"the reply"`)
	})
	t.Run("refuses", func(t *testing.T) {
		if err := os.Mkdir(in("empty"), 0o700); err != nil {
			t.Fatal(err)
		}
		for want, args := range map[string][]string{
			"name the output folder of a run": {},
			"has no results.jsonl":            {in("empty")},
			"the lines that assay run writes": {suite},
			"serves only this machine":        {in("results"), "--listen", ":0"},
			"cannot read --data":              {in("results"), "--data", in("absent")},
		} {
			got := assay(t, "", append([]string{"view"}, args...)...)
			holds(t, got.stderr, want)
			if got.code != 2 {
				t.Errorf("%+v", got)
			}
		}
	})
}
