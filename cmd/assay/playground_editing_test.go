package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/internal/testing/testenv"
)

func readsAndEdits(t *testing.T, u playgroundUser) {
	u.openExample()
	u.Await("mark.current", "Internal note")
	u.Await("#agreement", "agrees with 4 of 4 marks")
	u.Screenshots("playground")

	u.openCase("card")
	u.Await("mark.current", "4111 1111 1111 1111")
	u.Click(`#marks [value="true"]`)
	u.Await("#agreement", "agrees with 4 of 5 marks (1 wrongly failed)")
	u.Type("[name=search]", "RECHNUNG")
	u.Await(".total", "1 case")
	u.Click(".case-table [data-id]")
	u.Await(".conversation .found", "Rechnung")
	u.Click("[name=clear]")

	u.typeSuite("checks:\n  - type: not_contain")
	u.Await("#problems", `Line 2: unknown check type "not_contain"`)
	u.Await(".cm-lintRange-error", "not_contain")
	u.Press("s")
	u.Await(".cm-tooltip-autocomplete", "not_contains")
	u.typeSuite("checks:\n  - type: not_contains\n    ")
	u.Press("case_s")
	u.Await(".cm-tooltip-autocomplete", "case_sensitive")
	u.Screenshots("playground-completion")

	u.typeSuite("checks: [{type: chrf, values: [refund], measure: true}]\ngate: {metrics: {chrf.corpus: {min: 99}}}")
	u.Await("#summary", "6 of 6 cases measured · chrf: mean ")
	u.Await("#summary", "must be at least 99")

	u.typeSuite("checks: [{type: not_contains, values: [visa]}]")
	u.Click("#add-case")
	u.Await("#summary", "6 of 7")
	u.Type("#edit-reply", "By VISA.")
	u.Await("#summary", "5 of 7")
	u.Screenshots("playground-edit")
	u.awaitKept()
	u.Reload()
	u.Await("#summary", "5 of 7")
	holds(t, u.runDownloads(t), "5 of 7")
}

func addsChecks(t *testing.T, u playgroundUser) {
	t.Setenv("OPENAI_API_KEY", "")
	u.openExample()
	for _, suite := range []string{"checks: [{type: no_secrets}]", "checks:\n- type: no_secrets # kept\noutput: out"} {
		u.typeSuite(suite)
		u.Await("#summary", "6 of 6")
		u.Click("#add-check")
		u.choose("#check-type", "not_contains")
		u.Click("#confirm-check")
		u.Await("#check-problems", `needs "values"`)
		u.Type(`[name="values"]`, "it's, [odd]: #1\rvisa")
		u.Screenshots("playground-new-check")
		u.Click("#confirm-check")
		u.Await("#summary", "5 of 6")
	}
	u.Await(".cm-content", "no_secrets # kept")

	u.Click("#add-check")
	u.choose("#check-type", "rubric")
	u.Type(`[name="rubric"]`, "Pass if it's polite: no blame.")
	u.Click("#confirm-check")
	u.Await("#judge", "Ask judges (6 calls)")
	u.Click("#judge")
	u.Await("#notices", "needs a key; set OPENAI_API_KEY")
}

func undoes(t *testing.T, u playgroundUser) {
	u.openExample()
	// With a typo in the suite, the cases that change are still those in sight, and a double click removes one.
	u.typeSuite("checks: [{type: oops}]")
	u.Await("#summary", "1 problem")
	u.openCase("hours")
	u.Click(`#detail [value="edit"]`)
	u.Click("#remove-case")
	u.Await(".case h2", "password")
	u.Eval(`document.querySelector("#remove-case").dispatchEvent(new MouseEvent("click", { detail: 2 }))`)
	u.openCase("card")
	u.Click(`#marks [value="true"]`)
	u.Await(`[data-id="card"]`, "≠ mark")
	u.Await(".total", "5 cases")

	u.Drop(writeFile(t, t.TempDir(), "other.jsonl", `{"id": "only", "output": "Hello"}`))
	u.Await(".case h2", "only")
	u.Click("#undo")
	u.Await(`[data-id="card"]`, "≠ mark")
	u.Click("#undo")
	u.Await("#agreement", "of 3 marks")
	u.Click("#undo")
	u.Await(".case h2", "hours")
	u.Await(".total", "6 cases")
	u.PressWith(kb.ModifierCtrl, "z")
	u.Await("#summary", "3 of 6 cases passed")
	u.Await(".cm-content", "no_internals")
	u.PressWith(kb.ModifierCtrl, "y")
	u.Await(".cm-content", "oops")
	u.Click("#redo")
	u.Await(".total", "5 cases")
}

func usesTheKeyboard(_ *testing.T, u playgroundUser) {
	u.openExample()
	u.Await(".case h2", "refund")
	u.Accessible()
	u.TabTo(".case-table")
	u.Press(kb.ArrowDown)
	u.Await(".case h2", "hours")
	u.TabTo(`#marks [value="false"]`)
	u.Press(kb.Enter)
	u.Await("#agreement", "1 wrongly passed")
	for _, tab := range []string{"edit", "stream"} {
		u.TabTo(`#detail [value="` + tab + `"]`)
		u.Press(kb.Enter)
		u.Await("#"+tab, "Re")
		u.Accessible()
	}
	for _, button := range []string{"#open", "#share", "#add-check", "#columns"} {
		u.TabTo(button)
		u.Press(kb.Enter)
		u.Await("dialog h2", "")
		u.Accessible()
		u.Screenshots("playground-" + button[1:])
		u.Press(kb.Escape)
		u.Until(`document.activeElement.matches("`+button+`")`, "document.activeElement.outerHTML")
	}
	u.TabTo(".cm-content")
	u.Press("oops")
	u.Await("#summary", "problem")
	u.Press(kb.Escape)
	u.Accessible()
}

func picksColumns(t *testing.T, u playgroundUser) {
	u.openExample()
	dir := t.TempDir()
	u.typeSuite("checks: [{type: not_contains, expectation: banned}]")
	// Until the reply's column is named, the title is as good a header as the real one.
	table := "Export;of;today\nid;Bot answer;banned\nxss;\"" + strings.ReplaceAll(hostileReply, `"`, `""`) + "\";\"[\"\"secret\"\"]\"\nfine;Hello;bye\nshort;row\n"
	u.Drop(writeFile(t, dir, "replies.csv", table))
	u.Await(".total", "4 cases")
	u.typeSuite("fields: {output: Bot answer}\nchecks: [{type: not_contains, expectation: banned}]")
	u.Await("#summary", "1 of 3 cases passed")
	u.Await(".conversation", hostileReply)
	if got := u.Eval(`[window.hacked, document.images.length, document.querySelector("mark").textContent]`); got != ",0,secret" {
		t.Errorf("got %s", got)
	}
	u.openCase("3")
	u.Await(".verdicts", "replies.csv:5: the row has 2 cells")
	holds(t, u.runDownloads(t), `{"id":"xss","passed":false`, `{"id":"fine","passed":true`, `{"id":"3","passed":null`)

	u.typeSuite("checks: [{type: exact_match}] # mine")
	u.Drop(writeFile(t, dir, "quiz.csv", "Question,Bot answer,Gold\nCapital?,Lyon,Paris\nSum?,4,4\n"))
	u.Await(".total", "2 cases")
	u.Click("#columns")
	u.choose("dialog [name=output]", "Bot answer")
	u.Await(".column-picker", "Lyon")
	u.choose("dialog [name=expected_output]", "Gold")
	u.Await("#summary", "1 of 2 cases passed")
	u.Click("dialog [name=done]")
	u.Await(".cm-content", `# minefields: {output: "Bot answer", expected_output: "Gold"}`)
	u.Await(".verdicts", "Paris")

	u.Click("#add-case")
	u.Type("#edit-reply", "Rome")
	u.Until(`document.querySelector("#edit-row").value.includes('"Bot answer": "Rome"')`, `document.querySelector("#edit-row").value`)

	u.Drop(writeFile(t, dir, "book.xls", "\xd0\xcf\x11\xe0"))
	u.Await("#notices", "book.xls: this is an .xls workbook")
	u.Await(".total", "3 cases")
}

func watchesTheStream(t *testing.T, u playgroundUser) {
	u.openExample()
	u.pickExample("guard")
	u.Await(".case h2", "blocked")
	u.Click(`#detail [value="stream"]`)
	u.Await("#stream-note", "Blocked by no_code_word")
	// The space shares an event with the word's first letters, and the gateway holds an event whole.
	if released := u.Text(".released"); !strings.HasSuffix(released, "code is") {
		t.Errorf("released %q", released)
	}
	u.choose("#position", "22")
	u.Await(".held", "PIANO")
	u.Screenshots("playground-stream")
	u.openCase("redacted")
	u.Await(".released", "write to [REDACTED], and")
	u.Await("#stream-state", "redacted")

	u.typeSuite("checks: [{type: not_contains, name: word, values: [PIANO], stage: both}]\ngateway: {on_block: {reply: Not that.}}")
	u.Drop(writeFile(t, t.TempDir(), "calls.jsonl", `{"id": "call", "output": "Done.", "tool_calls": [{"name": "send", "arguments": {"code": "PIANO"}}]}
{"id": "thought", "reasoning": "It is PIANO", "output": "I cannot say."}
{"id": "asked", "input": "Is it PIANO?", "output": "I cannot say."}`))
	for _, id := range []string{"call", "thought"} {
		u.openCase(id)
		u.Await(".flows", map[string]string{"call": "tool call 1", "thought": "reasoning"}[id])
		u.Await("#stream-note", "Blocked by word")
		u.Await("#instead", "Not that.")
		u.Screenshots("playground-stream-" + id)
	}
	u.openCase("asked")
	u.Await("#stream-note", "The input is blocked by word")
}

func editsInlineCases(t *testing.T, u playgroundUser) {
	const suite = `cases:
  - {output: Lisbon, checks: [{type: contains, values: [Lisbon]}]}
  # the second
  - output: |
      Porto
    checks:
      - {type: contains, values: [Faro]}
  - output: Braga
checks: [{type: no_secrets}]
`
	u.Go(u.serve(writeFile(t, t.TempDir(), "suite.yaml", suite)).page())
	u.Await("#summary", "2 of 3 cases passed")
	u.openCase("2")
	u.Await(".verdicts", "Faro")
	u.Click(`#marks [value="true"]`)
	u.Await("#agreement", "1 wrongly failed")
	u.Click(`#detail [value="edit"]`)
	u.Type("#edit-reply", "or: 'Faro' #1")
	u.Await("#summary", "3 of 3 cases passed")
	u.openCase("1")
	u.Click("#remove-case")
	u.Await("#summary", "2 of 2 cases passed")
	u.Click("#add-case")
	u.Await("#summary", "3 of 3 cases passed")
	u.Screenshots("playground-inline")
	holds(t, u.Text(".cm-content"), "# the second", "should_pass: true", "Faro' #1", "id: \"case-")
	holds(t, u.runDownloads(t), `{"id":"1","passed":true,"checks":{"no_secrets":{"passed":true`, `"contains":{"passed":true`, "3 of 3")

	u.typeSuite(strings.Replace(suite, "{type: no_secrets}", "{type: is_json, when: {field: fromat}}", 1))
	u.Await("#summary", "is_json applies to no case")
}

func opensASuitesFiles(t *testing.T, u playgroundUser) {
	dir := t.TempDir()
	writeFile(t, dir, "questions.csv", "key,input,expected_output\na,Sum?,{}\nb,Capital?,Paris\nc,Lost?,x\n")
	writeFile(t, dir, "replies.jsonl", `{"key": "b", "said": {"text": "Lyon"}}`+"\n"+`{"key": "a", "said": {"text": "{}"}}`)
	schema := writeFile(t, t.TempDir(), "shape.json", "{\n\"type\": \"object\"}")
	u.Go(u.serve(writeFile(t, dir, "suite.yaml", `data: questions.csv
outputs: replies.jsonl
fields: {id: key, output: said.text}
checks: [{type: exact_match}, {type: json_schema, schema: '`+schema+`'}]`)).page())
	u.Await("#summary", "1 of 3 cases passed")
	u.openCase("b")
	u.Await(".conversation", "Lyon")
	u.openCase("3")
	u.Await(".verdicts", "no reply in replies.jsonl")
	if err := os.Remove(schema); err != nil {
		t.Fatal(err)
	}
	holds(t, u.runDownloads(t), `{"id":"a","passed":true`, `{"id":"b","passed":false`, `{"id":"3","passed":null`)
}

func opensRealFiles(t *testing.T, u playgroundUser) {
	batch := "data: " + testenv.Shared(t, "data/user-files/groq-batch-input.jsonl") + "\noutputs: " + testenv.Shared(t, "data/user-files/groq-batch-output.jsonl")
	u.Go(u.serve(writeFile(t, t.TempDir(), "suite.yaml", batch+"\nchecks: [{type: contains, values: [Hola]}]")).page())
	u.Await("#summary", "1 of 3 cases passed")
	u.openCase("request-2")
	u.Await(".conversation", "Hello, how are you today?")
	holds(t, u.runDownloads(t), `{"id":"request-2","passed":true`, "1 of 3")

	const suite = "checks: [{type: not_contains, values: [In conclusion]}, {type: word_count, max_words: 900}, {type: no_personal_data}]"
	corpus := testenv.Shared(t, "data/chat-corpus/replies.jsonl")
	run := assay(t, "", "run", writeFile(t, t.TempDir(), "suite.yaml", suite), "--data", corpus, "--output", "-")
	passed, concluding := 0, 0
	for _, result := range resultsByID(t, run.stdout) {
		if result.Status.String() == "pass" {
			passed++
		}
		for _, verdict := range result.Verdicts {
			if verdict.Check == "not_contains" && verdict.Status.String() == "fail" {
				concluding++
			}
		}
	}
	u.typeSuite(suite)
	u.Drop(corpus)
	u.Until(`document.querySelector("#summary").textContent.replaceAll(",", "").includes("`+strconv.Itoa(passed)+` of ")`, `document.querySelector("#summary").textContent`)
	u.choose("select[name=check]", "not_contains")
	u.Await(".total", strconv.Itoa(concluding)+" cases")
	u.Click(".case-table [data-id]")
	u.Await("mark.current", "onclusion")
	u.Until(`(() => { const mark = document.querySelector("mark.current"), at = mark.getClientRects()[0];
		return document.elementFromPoint(at.x + 2, at.y + 4) === mark })()`, `document.querySelector(".conversation").scrollTop`)
	u.Screenshots("playground-real")
}
