package viewer_test

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/merge"
	"github.com/assay/assay/internal/run/output"
	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/run/viewer"
	"github.com/assay/assay/internal/testing/testenv"
)

// gradedProject has run twoCases into "results".
func gradedProject(t *testing.T) *project {
	p := newProject(t, saysYes+"data: cases.jsonl", "cases.jsonl", twoCases)
	p.run("results", suiterun.Config{})
	return p
}

func TestAVerdictIsNeverShownBesideOtherText(t *testing.T) {
	p := gradedProject(t)
	b := p.view(pastrun.Options{}, "results")
	equal(t, b.list(""), bothRead)

	edited := strings.Replace(twoCases, `"no"`, `"ok"`, 1)
	p.write("cases.jsonl", edited)
	equal(t, b.list(""), "a:one>yes b:>")
	holds(t, b.whole(1), "is not in cases.jsonl as it was")
	if content, response := b.send("PUT", "RUN/marks", `{"case":1,"mark":"right"}`); response.StatusCode != http.StatusBadRequest {
		t.Error(content)
	}

	p.write("cases.jsonl", `{"id":"new","output":"first"}`+"\n"+edited)
	b = b.reloaded()
	equal(t, b.list(""), "a:one>yes b:>")
	equal(t, b.list("search=ok"), "")
	holds(t, b.notices(), "1 of 2 cases is not shown", "cases.jsonl has changed")
	if content, response := b.send("POST", "RUN/save", "{}"); response.Header.Get("Assay-Left-Out") != "1" || strings.Count(content, "\n") != 1 {
		t.Error(content, response.Header)
	}

	p.remove("cases.jsonl")
	holds(t, b.reloaded().notices(), "2 of 2 cases", "There is no file at", "--data")
	moved := p.view(pastrun.Options{Data: []string{p.write("other.txt", "not cases"), p.write("moved.jsonl", twoCases)}}, "results")
	equal(t, moved.list("")+moved.notices(), bothRead)
}

func TestSwappedColumnsAreAChange(t *testing.T) {
	p := newProject(t, saysYes+"data: cases.csv", "cases.csv", "id,output,draft\na,yes,no\n")
	p.run("results", suiterun.Config{})
	p.write("cases.csv", "id,draft,output\na,yes,no\n")
	equal(t, p.view(pastrun.Options{}, "results").list(""), "a:>")
}

func TestAChangedSuite(t *testing.T) {
	const suite = "data: cases.csv\nfields: {output: %s}\nchecks: [{type: contains, values: [%s]}, {type: not_contains, values: [%s]}, {type: not_matches, pattern: kept}]"
	p := newProject(t, fmt.Sprintf(suite, "old", "wanted", "canary"), "cases.csv", "id,old,new\na,then,now\n")
	p.run("results", suiterun.Config{})
	lacks(t, testenv.Read(t, p.path("results"), runfolder.SourcesFile), "canary")
	b := p.view(pastrun.Options{}, "results")
	holds(t, b.whole(0), `"expected":["wanted"]`, `"forbidden":["canary"]`)

	p.write("suite.yaml", fmt.Sprintf(suite, "new", "something else", "sparrow"))
	b = b.reloaded()
	equal(t, b.list(""), "a:>then")
	holds(t, b.whole(0), `"expected":["wanted"]`, `"forbidden":["kept"]`)
	lacks(t, b.whole(0), "sparrow")
	holds(t, b.notices(), "suite.yaml has changed since this run", "not_contains")

	p.remove("suite.yaml")
	holds(t, b.reloaded().notices(), "suite.yaml is gone")
}

func TestAProjectMayMove(t *testing.T) {
	p := gradedProject(t)
	moved := &project{t, t.TempDir() + "/moved"}
	p.must(os.Rename(p.dir, moved.dir))
	b := moved.view(pastrun.Options{}, "results")
	equal(t, b.list("")+b.notices(), bothRead)
	lacks(t, testenv.Read(t, moved.path("results"), runfolder.SourcesFile), p.dir)
}

func TestMergedAndCopiedFolders(t *testing.T) {
	first, second, _ := strings.Cut(twoCases, "\n")
	p := newProject(t, saysYes, "first.jsonl", first)
	p.run("first", suiterun.Config{Data: p.path("first.jsonl")})
	p.run("temporary", suiterun.Config{Rows: second})
	// This is how Python saves a run.
	copied, err := output.ReadCopy(p.path("temporary"))
	p.must(err)
	p.must(os.RemoveAll(p.path("temporary")))
	p.must(copied.Save(p.path("deep/er/second")))
	_, err = merge.Run(t.Context(), merge.Config{Parts: []string{p.path("first"), p.path("deep/er/second")}, Output: p.path("all/merged")})
	p.must(err)
	b := p.view(pastrun.Options{}, "all/merged")
	equal(t, b.list("")+b.notices(), bothRead)
}

func TestRunsThatDidNotFinish(t *testing.T) {
	p := gradedProject(t)
	p.remove("results/" + runfolder.SummaryFile)
	b := p.view(pastrun.Options{}, "results")
	equal(t, b.list(""), bothRead)
	holds(t, b.get("RUN"), "may be an earlier run's", `"state":"error"`)

	for _, name := range []string{runfolder.ResultsFile, runfolder.RowsFile, runfolder.SourcesFile} {
		p.must(os.Rename(p.path("results/"+name), p.path("results/"+name+runfolder.Unfinished)))
	}
	killed := "results/" + runfolder.ResultsFile + runfolder.Unfinished
	lines := testenv.Read(t, p.path(killed))
	p.write(killed, lines[:len(lines)-9])
	hashes := "results/" + runfolder.RowsFile + runfolder.Unfinished
	lines = testenv.Read(t, p.path(hashes))
	p.write(hashes, lines[:len(lines)-3])
	b = p.view(pastrun.Options{}, "results")
	equal(t, b.list("")+b.notices(), "a:one>yes")
	holds(t, b.get("RUN"), "has not finished", `"state":"error"`)

	p.remove(killed)
	_, err := viewer.Open([]string{p.path("results")}, pastrun.Options{})
	holds(t, fmt.Sprint(err), "stopped before it graded anything")
}

func TestDamagedResults(t *testing.T) {
	p := gradedProject(t)
	first, _, _ := strings.Cut(testenv.Read(t, p.path("results"), runfolder.ResultsFile), "\n")
	p.write("results/"+runfolder.ResultsFile, first+"\n{\"id\":\"b\",\"passed\":true}\n")
	b := p.view(pastrun.Options{}, "results")
	equal(t, b.list(""), "a:one>yes")
	holds(t, b.get("RUN"), "Only the first 1 results", "results.jsonl:2")
}

func TestMarksFollowTheirRepliesAndNoOthers(t *testing.T) {
	p := gradedProject(t)
	b := p.view(pastrun.Options{}, "results")
	b.mark(0, 0, "wrong")
	b.mark(0, 0, "right")
	equal(t, b.mark(1, 0, "wrong"), `{"0":["right"],"1":["wrong"]}`)
	equal(t, b.list("mark=wrong"), "b:two>no")

	// The next run has the cases in another order, and a new reply to one.
	p.write("cases.jsonl", `{"id":"b","input":"two","output":"no!"}`+"\n"+`{"id":"a","input":"one","output":"yes","more":1}`)
	p.run("results", suiterun.Config{})
	marks := "results/" + runfolder.MarksFile
	p.write(marks, testenv.Read(t, p.path(marks))+`{"id":"cut off`)
	fresh := b.reloaded()
	if content, response := b.send("PUT", "RUN/marks", `{"case":0,"mark":"right"}`); response.StatusCode != http.StatusConflict {
		t.Error("an old tab marked a case of the new run:", content)
	}
	equal(t, fresh.get("RUN/marks"), `{"1":["right"]}`)
	equal(t, fresh.list("mark=unmarked"), "b:two>no!")
	fresh.mark(0, 0, "wrong")
	fresh.mark(1, 0, "")
	equal(t, p.view(pastrun.Options{}, "results").get("RUN/marks"), `{"0":["wrong"]}`)
}

func TestSavingASelection(t *testing.T) {
	b := gradedProject(t).view(pastrun.Options{}, "results")
	b.mark(1, 0, "right")
	first, second, _ := strings.Cut(strings.TrimSpace(twoCases), "\n")
	equal(t, b.ok("POST", "RUN/save?verdict=fail", "{}"), second)
	equal(t, b.ok("POST", "RUN/save?verdict=fail", `{"cases":[0,0]}`), first)
	equal(t, b.ok("POST", "RUN/save", `{"labelled":true}`), `{"id":"b","input":"two","output":"no","should_pass":true}`)
}

func TestSomeoneElsesFolder(t *testing.T) {
	t.Run("names another file", func(t *testing.T) {
		p := gradedProject(t)
		sources := "results/" + runfolder.SourcesFile
		p.write("private.jsonl", `{"id":"a","input":"one","output":"yes","token":"hunter2"}`)
		p.write("private.yaml", "hunter2: [")
		p.write(sources, strings.NewReplacer("../cases.jsonl", "../private.jsonl", "../suite.yaml", "../private.yaml").Replace(testenv.Read(t, p.path(sources))))
		b := p.view(pastrun.Options{}, "results")
		equal(t, b.list(""), "a:> b:>")
		lacks(t, b.get("RUN")+b.whole(0)+b.ok("POST", "RUN/save", "{}"), "hunter2")
	})
	t.Run("has links", func(t *testing.T) {
		p := gradedProject(t)
		if os.Symlink(p.write("profile", "mine"), p.path("results/"+runfolder.MarksFile)) != nil {
			t.Skip("this user cannot make links")
		}
		content, _ := p.view(pastrun.Options{}, "results").send("PUT", "RUN/marks", `{"case":0,"mark":"right"}`)
		holds(t, content, "not a plain file")
		equal(t, testenv.Read(t, p.path("profile")), "mine")
		p.must(os.Rename(p.path("results/"+runfolder.ResultsFile), p.path("private.jsonl")))
		p.must(os.Symlink(p.path("private.jsonl"), p.path("results/"+runfolder.ResultsFile)))
		_, err := viewer.Open([]string{p.path("results")}, pastrun.Options{})
		holds(t, fmt.Sprint(err), "not a plain file")
	})
	t.Run("has a suite with a command", func(t *testing.T) {
		p := gradedProject(t)
		p.write("suite.yaml", fmt.Sprintf("data: cases.jsonl\nchecks: [{type: command, name: contains, command: [touch, %q]}]", p.path("ran")))
		p.remove("results/" + runfolder.SourcesFile)
		equal(t, p.view(pastrun.Options{Suite: p.path("suite.yaml")}, "results").list(""), bothRead)
		if _, err := os.Stat(p.path("ran")); err == nil {
			t.Error("the command ran")
		}
	})
}

func TestOnlyItsOwnPageIsServed(t *testing.T) {
	b := gradedProject(t).view(pastrun.Options{}, "results")
	for _, test := range []struct {
		method, path string
		headers      []string
		want         int
	}{
		{"GET", "/", []string{"Host", "rebound.example"}, http.StatusForbidden},
		{"GET", "RUN/cases", []string{"Host", "localhost.example"}, http.StatusForbidden},
		{"GET", "RUN/cases", []string{"Sec-Fetch-Site", "same-site"}, http.StatusForbidden},
		{"GET", "RUN/cases", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, http.StatusForbidden},
		{"GET", "/", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}, http.StatusForbidden},
		{"PUT", "RUN/marks", []string{"Origin", "http://other.example"}, http.StatusForbidden},
		{"POST", "RUN/save", []string{"Origin", "null"}, http.StatusForbidden},
		{"GET", "/", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, http.StatusOK},
		{"GET", "/results.jsonl", nil, http.StatusNotFound},
		{"GET", "RUN/cases?case=2", nil, http.StatusNotFound},
		{"GET", "RUN/cases?case=-1", nil, http.StatusNotFound},
		{"GET", "RUN/cases?mark=other", nil, http.StatusBadRequest},
		{"PUT", "RUN/marks", nil, http.StatusBadRequest},
	} {
		if content, response := b.send(test.method, test.path, `{"case":0,"attempt":1,"mark":"right"}`, test.headers...); response.StatusCode != test.want {
			t.Errorf("%+v: %s %.100s", test, response.Status, content)
		}
	}
}

func TestOtherUsersOfTheMachineLackTheKey(t *testing.T) {
	p := gradedProject(t)
	own, other := p.view(pastrun.Options{}, "results"), p.view(pastrun.Options{}, "results")
	address, key := path.Split(own.url)
	for _, prefix := range []string{address, address + path.Base(other.url) + "/", address + key[1:] + "/"} {
		stranger := &tab{t: t, url: strings.TrimSuffix(prefix, "/"), ids: own.ids}
		for _, route := range []string{"/", "RUN/cases", "/comparison"} {
			content, response := stranger.send("GET", route, "")
			if response.StatusCode != http.StatusForbidden || strings.Contains(content, key) {
				t.Errorf("%s%s: %s %.100s", stranger.url, route, response.Status, content)
			}
		}
	}
}

func TestSearchReadsEveryCase(t *testing.T) {
	var rows strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rows, `{"id":"c%d","output":"yes\ncaf\u00e9 %[1]d.","reasoning":"thought %[1]d.","topic":"topic %[1]d."}`+"\n", i)
	}
	p := newProject(t, saysYes+"data: cases.jsonl", "cases.jsonl", rows.String())
	p.run("results", suiterun.Config{})
	b := p.view(pastrun.Options{}, "results")
	for query, want := range map[string]string{
		"offset=2999": `["c2999"]`, "search=CAFÉ+2999.": `["c2999"]`, "search=thought+256.": `["c256"]`, "search=topic+0.": `["c0"]`, "search=output": "[]",
	} {
		equal(t, gjson.Get(b.get("RUN/cases?"+query), "rows.#.id").Raw, want)
	}
	for query, want := range map[string]string{"place_of=2999": "2999", "search=c29&place_of=290": "1", "search=c29&place_of=28": ""} {
		equal(t, gjson.Get(b.get("RUN/cases?limit=0&"+query), "place").Raw, want)
	}
}
