package viewer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/run/calibrate"
	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/testing/testenv"
)

const (
	saysYes  = "checks: [{type: contains, values: ['yes']}]\n"
	twoCases = `{"id":"a","input":"one","output":"yes"}` + "\n" + `{"id":"b","input":"two","output":"no"}` + "\n"
	bothRead = "a:one>yes b:two>no"
)

func zipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

// TestEveryKindOfRun lists each, and then uses a saved file both ways.
func TestEveryKindOfRun(t *testing.T) {
	url := agent(t)
	questions := `{"id":"a","input":"yes"}` + "\n" + `{"id":"b","input":"no"}`
	for name, test := range map[string]struct{ suite, data, want string }{
		"lines":        {"", twoCases, bothRead},
		"spaced lines": {"", "\r\n" + strings.ReplaceAll(twoCases, "\n", " \r\n\r\n"), bothRead},
		"marked":       {"", "\ufeff" + twoCases, bothRead},
		"zipped":       {"", zipped(twoCases), bothRead},
		"list":         {"", "[\n{\"input\": \"one\",\n \"output\": \"yes\"}, {\"input\": \"two\", \"output\": \"no\"}]", "1:one>yes 2:two>no"},
		"equal rows":   {"", `{"output":"no"}` + "\n" + `{"output":"no"}`, "1:>no 2:>no"},
		"table":        {"fields: {id: Ticket, input: Q, output: Bot answer}", "Ticket,Q,Bot answer\na,one,yes\nb,\"t,\"\"o\",no\n", `a:one>yes b:t,"o>no`},
		"paths": {
			"read: {rows: all.rows}\nfields: {id: k.id, output: r.0.text}",
			`{"all":{"rows":[{"k":{"id":"a"},"input":"one","r":[{"text":"yes"}]},{"k":{"id":"b"},"input":"two","r":[{"text":"no"}]}]}}`, bothRead,
		},
		"numbered": {"fields: {id: $row}", twoCases, "1:one>yes 2:two>no"},
		"joined":   {"outputs: replies.csv\nfields: {output: said}", `{"id":"a","input":"one"}` + "\n" + `{"id":"b","input":"two"}`, bothRead},
		"variants": {"fields: {variant: model}", "id,model,output\na,x,yes\na,y,no\n", "a:>yes a:>no"},
		"attempts": {"fields: {attempt: try}\nrepeats: 2", "id,try,output\na,2,no\nb,1,yes 1\na,1,yes\nb,2,yes 2\n", "a:>no b:>yes 1"},
		"target":   {"target: " + targetAt(url), questions, "a:yes>re yes b:no>re no"},
		"repeats":  {"repeats: 2\ntarget: " + targetAt(url), questions, "a:yes>re yes b:no>re no"},
		"targets": {
			"targets: {calm: " + targetAt(url) + ", loud: " + targetAt(url+"/loud") + "}", questions,
			"a:yes>re yes b:no>re no a:yes>RE YES b:no>RE NO",
		},
		"turns": {"target: " + targetAt(url), `{"id":"a","turns":["hi","yes"]}` + "\n" + `{"id":"b","input":"hi","turns":["no"]}`, "a:yes>re yes b:no>re no"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, saysYes+"data: cases\n"+test.suite, "cases", test.data, "replies.csv", "id,said\nb,no\na,yes\n")
			p.run("results", suiterun.Config{})
			b := p.view(pastrun.Options{}, "results")
			equal(t, b.list(""), test.want)
			equal(t, b.notices(), "")
			roundTrips(p, b)
		})
	}
	t.Run("inline", func(t *testing.T) {
		p := newProject(t, saysYes+"cases: [{id: a, input: one, output: 'yes'}, {id: b, input: two, output: 'no'}]")
		p.run("results", suiterun.Config{})
		p.write("suite.yaml", saysYes+"cases: [{id: a, output: edited}]")
		b := p.view(pastrun.Options{}, "results")
		equal(t, b.list(""), bothRead)
		roundTrips(p, b)
	})
}

// Without its own check, the failed case would pass as a regression test.
func TestACaseIsNotSavedWithoutItsOwnChecks(t *testing.T) {
	p := newProject(t, saysYes+"cases: [{id: a, output: 'yes', checks: [{type: contains, name: polite, values: [please]}]}, {id: b, output: 'no'}]")
	p.run("results", suiterun.Config{})
	b := p.view(pastrun.Options{}, "results")
	b.mark(0, 0, "wrong")
	b.mark(1, 0, "wrong")
	for _, request := range []string{"{}", `{"labelled":true}`} {
		content, response := b.send("POST", "RUN/save", request)
		equal(t, gjson.Get(content, "..#.id").Raw, `["b"]`)
		equal(t, response.Header.Get("Assay-Left-Out"), "1")
	}
}

// roundTrips marks each reply as its verdict has it. Saved and graded again, each must get that verdict.
func roundTrips(p *project, b *tab) {
	p.t.Helper()
	marked := 0
	for number := range b.rows("") {
		whole := gjson.Parse(b.whole(number))
		attempts := whole.Get("attempts").Array()
		if len(attempts) == 0 {
			attempts = []gjson.Result{whole}
		}
		for i, attempt := range attempts {
			b.mark(number, i, map[string]string{"pass": "right", "fail": "wrong"}[attempt.Get("status").Str])
			marked++
		}
	}
	saving := gjson.Get(b.get("RUN"), "saving")
	config := suiterun.Config{Suite: p.path("suite.yaml"), NoOutputs: saving.Get("joined").Bool()}
	labelled := b.ok("POST", "RUN/save", `{"labelled":true}`)
	config.Data = p.write("labelled"+saving.Get("extension").Str, labelled)
	c, err := calibrate.Run(p.t.Context(), config, saving.Get("label").Str)
	if err != nil || !c.IsComplete() || c.TP+c.TN != marked || c.Cases != marked {
		p.t.Errorf("%d were marked: %+v, %v, from\n%.2000s", marked, c, err, labelled)
	}

	config.Data = p.write("regressions"+saving.Get("extension").Str, b.ok("POST", "RUN/save", "{}"))
	outcome := p.run("again", config)
	before := gjson.Get(b.get("RUN"), "overview.summary.checks.@values.0")
	if after := outcome.Summary.Checks[0]; outcome.Fault != nil || after.Errors > 0 {
		p.t.Errorf("%+v, %v", after, outcome.Fault)
	} else if marked == len(b.rows("")) && (after.Passed != int(before.Get("passed").Int()) || after.Failed != int(before.Get("failed").Int())) {
		p.t.Errorf("got %+v, want %s", after, before)
	}
}

func TestOtherToolsFiles(t *testing.T) {
	for name, settings := range map[string]string{
		"inspect-epochs.eval": "", "inspect-tools.eval": "", "otlp-genai-tempo.json": "", "sharegpt-tools.json": "", "vertex-batch.jsonl": "",
		"replies.xlsx":      "fields: {output: response}",
		"messages.parquet":  "fields: {output: prompt}",
		"promptfoo-v3.json": "read: {rows: results.results}\nfields: {output: response.output}",
		"tau-bench.json":    "read: {last_word: any}\nfields: {messages: traj}",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "checks: [{type: word_count, max_words: 30}]\n"+settings)
			outcome := p.run("results", suiterun.Config{Data: testenv.Shared(t, "data/logs/"+name), Limit: 6})
			b := p.view(pastrun.Options{}, "results")
			equal(t, b.notices(), "")
			rows := b.rows("")
			if len(rows) != outcome.Summary.Cases || rows[0].Reply == "" {
				t.Fatalf("%+v", rows)
			}
			roundTrips(p, b)
		})
	}
}

func TestBrokenRowsAreShownAsWritten(t *testing.T) {
	for name, data := range map[string]string{
		"cases.jsonl": "{\"output\": \"yes\"}\n{\"output\": oops\n{\"output\": \"oops \xff\"}\n[\"oops\"]\n{\"output\": \"no\"}",
		"cases.csv":   "id,input,output\na,one,yes\noops,1,2,3,4\noops\xff,1,2\nc,\"oops\"x\"\",\ne,two,no\n",
	} {
		p := newProject(t, saysYes+"data: "+name, name, data)
		errors := p.run("results", suiterun.Config{}).Summary.Errors
		b := p.view(pastrun.Options{}, "results")
		equal(t, b.notices(), "")
		if found := b.rows("search=oops&verdict=error"); len(found) != errors || errors == 0 {
			t.Errorf("%s has %d errors: %+v", name, errors, b.rows(""))
		}
		saved := b.ok("POST", "RUN/save", "{}")
		holds(t, saved, `"yes"`, `"no"`)
		lacks(t, saved, "oops")
	}
}

func TestATranscriptThatCannotBeGradedIsStillAConversation(t *testing.T) {
	const unanswered = `[{"role":"user","content":"Go"},
		{"role":"assistant","content":null,"tool_calls":[{"id":"1","type":"function","function":{"name":"find","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"1","content":"found"}]`
	const steps = `[["text:Go"],["call:{}"],["result:found"]]`
	for row, want := range map[string]string{
		`{"messages":` + unanswered + `}`:            steps,
		`{"output":` + unanswered + `}`:              steps,
		`{"input":"Go","output":` + unanswered + `}`: steps,
		`{"input":` + unanswered + `,"output":null}`: steps,
		`{"object":"chat.completion","choices":[{"message":{"role":"assistant","content":"yes"},"finish_reason":"novel"}]}`: `[["text:yes"]]`,
	} {
		p := newProject(t, saysYes+"data: cases.jsonl", "cases.jsonl", strings.ReplaceAll(row, "\n", ""))
		p.run("results", suiterun.Config{})
		var whole shown.Case
		p.must(json.Unmarshal([]byte(p.view(pastrun.Options{}, "results").whole(0)), &whole))
		messages := whole.Input
		if whole.Reply != nil {
			messages = append(messages, whole.Reply.Messages...)
		}
		got := make([][]string, len(messages))
		for i, message := range messages {
			for _, part := range message.Parts {
				got[i] = append(got[i], string(part.Kind)+":"+part.Text)
			}
		}
		equal(t, string(whole.Status)+jsonscan.Encode(got), "error"+want)
	}
}

func TestStoredAttemptsKeepTheirOwnReplies(t *testing.T) {
	p := newProject(t, saysYes+"data: cases.csv\nfields: {attempt: try}", "cases.csv", "id,try,output\na,3,third\na,1,yes first\na,2,second\n")
	p.run("results", suiterun.Config{})
	replies := func(b *tab) string { return gjson.Get(b.whole(0), "attempts.#.reply.messages.0.parts.0.text").Raw }
	equal(t, replies(p.view(pastrun.Options{}, "results")), `["yes first","second","third"]`)
	p.write("cases.csv", "id,try,output\na,3,third\na,2,yes first\na,1,second\n")
	b := p.view(pastrun.Options{}, "results")
	equal(t, replies(b), `["third"]`)
	holds(t, b.whole(0), "is not in cases.csv as it was")
}

func TestTheReleasedVersionsFolders(t *testing.T) {
	files := filepath.Join(testenv.Root(t), "cmd", "assay", "testdata", "released", "files")
	for _, name := range []string{"errors", "groups", "judges", "plain", "repeats", "skipped", "target", "traffic"} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(files, "runs", name)
			cases := strings.Count(testenv.Read(t, folder, runfolder.ResultsFile), "\n")
			alone := open(t, pastrun.Options{}, folder)
			holds(t, alone.notices(), "add --suite")
			b := open(t, pastrun.Options{Suite: filepath.Join(files, name+".yaml")}, folder)
			if len(alone.rows("")) != cases || len(b.rows("")) != cases {
				t.Errorf("want %d cases: %s", cases, b.list(""))
			}
			lacks(t, b.notices(), "not searched")
			lacks(t, b.notices(), "has changed")
			for number, row := range b.rows("") {
				if whole := gjson.Parse(b.whole(number)); !whole.Get("error").Exists() && (whole.Get("note").Exists() || !whole.Get("where").Exists()) {
					t.Errorf("%s lacks its text: %s", row.ID, whole)
				}
			}
		})
	}
}

func TestAFolderWithoutHashesIsGradedAgain(t *testing.T) {
	p := newProject(t, saysYes+"data: cases.jsonl", "cases.jsonl", twoCases+`{"id":"c","input":"three","output":"yes"}`)
	p.run("results", suiterun.Config{})
	p.remove("results/"+runfolder.RowsFile, "results/"+runfolder.SourcesFile)
	moved := p.write("moved.csv", "id,input,output\nc,3,yes\nb,two,yes\na,one,yes\n")
	b := p.view(pastrun.Options{Suite: p.path("suite.yaml"), Data: []string{moved}}, "results")
	equal(t, b.list(""), "a:one>yes b:> c:>")
	holds(t, b.notices(), "no hashes of its replies")
	equal(t, fmt.Sprint(gjson.Get(b.whole(0), "verdicts.0.expected")), `["yes"]`)

	// With a file that is older than the results, it is the grading that has changed.
	p.must(os.Chtimes(moved, time.Time{}, time.Now().Add(-time.Hour)))
	b = b.reloaded()
	equal(t, b.list(""), "a:one>yes b:two>yes c:>")
	holds(t, b.whole(1), "grades the reply differently")
}
