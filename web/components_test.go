package web

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/testing/testenv"
)

const openRow = `.rows [aria-selected="true"]`

func TestTable(t *testing.T) {
	h := newHarness(t)
	overview := testenv.Read(t, "testdata", "overview.json")
	plain := shown.Case{ID: "refund", Attempt: answered("Yes, within 30 days.", failedAt("tone"))}

	h.run(t, "the keys reach every one of two million rows", func(*testing.T) {
		h.show("", overview, 2_000_000, plain)
		h.Await(".total", "2,000,000 cases")
		h.TabTo(".case-table")
		for _, step := range []struct{ key, fragment string }{
			{kb.ArrowDown, "#case=0"}, {"j", "#case=1"}, {kb.End, "#case=1999999"}, {kb.ArrowDown, "#case=1999999"},
			{kb.ArrowUp, "#case=1999998"}, {kb.Home, "#case=0"},
		} {
			h.Press(step.key)
			h.want("location.hash", step.fragment)
			h.InSight(openRow)
		}
		h.want("document.querySelectorAll('[role=row]').length < 60", "true")
		h.Press(" ", "j", "j", " ")
		h.want("ticked.textContent", "0 2")
		h.Accessible()

		h.Press(kb.Enter)
		h.want("document.activeElement.ariaLabel", "Conversation")
		h.Press(kb.Escape)
		h.want("document.activeElement.ariaLabel", "Cases")
		h.Press(kb.Escape)
		h.want("location.hash", "")
		h.Press(kb.Enter)
		h.Click("[name=expand]")
		h.Press("/")
		h.want("document.activeElement.name", "search")
	})

	h.run(t, "a link to a case brings its row into sight", func(*testing.T) {
		h.show("case=1234567", overview, 2_000_000, plain)
		h.InSight(openRow)
		h.TabTo(".case-table")
		h.Press(kb.ArrowDown)
		h.want("location.hash", "#case=1234568")
		h.Eval("location.hash = 'case=500'")
		h.want("document.querySelector('"+openRow+"')?.ariaRowIndex", "502")
		h.InSight(openRow)
	})

	h.run(t, "Back and Forward restore the controls with the list", func(*testing.T) {
		const controls = "[...document.querySelectorAll('.filters :is(input, select)')].map((control) => control.value).join('|')"
		h.show("", overview, 500, plain)
		h.Type("[name=search]", "abc")
		h.Await(".total", "3 cases")
		h.Type("[name=check]", "tone")
		h.want(controls, "abc|tone|unpassed|||")
		h.Click("button.sort[value=bleu]")
		h.Click("button.sort[value=bleu]")
		h.want("location.hash", "#search=abc&check=tone&sort=bleu&order=desc")
		h.Eval("history.go(-4)")
		h.Await(".total", "500 cases")
		h.want(controls, "|||||")
		h.Eval("history.forward()")
		h.Await(".total", "3 cases")
		h.want(controls, "abc|||||")
	})

	h.run(t, "a late answer is dropped, and a refusal is shown", func(*testing.T) {
		h.show("search=slow", overview, 500, plain)
		h.Await(".total", "Loading")
		h.Type("[name=search]", "er")
		h.Await(".total", "6 cases")
		h.Eval("dispatchEvent(new Event('release'))")
		h.Press(kb.Tab)
		h.want("document.querySelector('.total').textContent", "6 cases")
		h.Eval("location.hash = 'search=refuse'")
		h.Await("[role=alert]", "the source refused")
		h.want("document.querySelectorAll('.rows > *').length", "0")
	})

	h.run(t, "the overview gives no rate that it does not have", func(*testing.T) {
		h.show("overview=1", overview, 500, plain)
		h.Await("#checks [data-name=constructor]", "applied to no case")
		h.Await("#checks [data-name=bleu]", "measured only")
		h.Await("#checks [data-name=facts]", ">99.9%")
		h.Await(".headline", "pass@393.0%pass^3 61.0%")
		h.Await(".headline", "gate not met bleu.mean is 0.49, and must be at least 0.6")
		h.Await(".confusion tbody tr:last-child", "refund3035")
		h.Await("figcaption", "small: 70.0% (56.3% to 80.9%) for $0.15")
		h.Accessible()
		h.Screenshots("overview")
		h.Click("#causes .count")
		h.want("location.hash", "#check=tone&cause=the+judge+answered+HTTP+429")
	})
}

func TestCase(t *testing.T) {
	h := newHarness(t)
	const outline = `{"checks": ["leaks", "facts"]}`

	h.run(t, "each mark in ten megabytes is brought into sight", func(*testing.T) {
		filler := strings.Repeat("some words ", 500_000)
		first, second := len(filler), 2*len(filler)+len("FIRST")
		verdict := failedAt("leaks", shown.Mark{Part: "output", Start: first, End: first + 5}, shown.Mark{Part: "output", Start: second, End: second + 6})
		h.show("case=0", outline, 1, shown.Case{ID: "long", Attempt: answered(filler+"FIRST"+filler+"SECOND", verdict)})
		h.Await("mark.current", "FIRST")
		h.InSight("mark.current")
		h.Click(".verdict button")
		h.Await("mark.current", "SECOND")
		h.InSight("mark.current")
		h.want("document.querySelector('.case').textContent.length < 30000", "true")
		h.Click("button[value=markdown]")
		h.Await(".answer", "shown as written")
	})

	h.run(t, "a mark in the middle of a long conversation is not folded away", func(*testing.T) {
		long := shown.Case{ID: "chat", Attempt: answered("Bye.", failedAt("leaks", shown.Mark{Part: "secret", End: 3}))}
		for range 5000 {
			long.Input = append(long.Input, said("user", "filler", "Hello."))
		}
		long.Input[2500] = said("user", "secret", "KEY")
		h.show("case=0", outline, 1, long)
		h.InSight("mark.current")
		h.Await(".conversation", "Show more (2,470 messages here)")
	})

	h.run(t, "a search is found in the attempt that has it, however far down", func(*testing.T) {
		deep := answered(strings.Repeat("line\n", 10_000) + "It costs $5 (NET).")
		tries := shown.Case{ID: "deep", Attempt: shown.Attempt{Verdicts: []shown.Verdict{}}, Attempts: []shown.Attempt{answered("No."), deep}}
		h.show("search=%245+(net&case=0", outline, 1, tries)
		h.Await(".found", "$5 (NET")
		h.InSight(".found")
	})

	h.run(t, "each attempt has its own reply and verdicts", func(*testing.T) {
		clean := answered("A clean answer.", shown.Verdict{Check: "leaks", Status: shown.Pass})
		clean.Status = shown.Pass
		leaky := answered("It takes 14 days to refund.", failedAt("leaks", shown.Mark{Part: "why", Start: 4, End: 17}),
			shown.Verdict{Check: "facts", Status: shown.Fail, Expected: []string{"It takes 30 days to refund."}})
		steps := []shown.Message{
			{Role: "assistant", Parts: []shown.Part{
				{ID: "why", Kind: shown.ReasoningPart, Text: "The internal note says to look it up."},
				{ID: "call", Kind: shown.CallPart, Name: "find_order", Text: `{"id": 12345678901234567891}`},
			}},
			{Role: "tool", Parts: []shown.Part{{ID: "result", Kind: shown.ResultPart, Name: "find_order", Text: `{"total": 1.10}`}}},
		}
		leaky.Reply.Messages = append(steps, leaky.Reply.Messages...)
		combined := leaky.Verdicts[0]
		combined.Attempt = 2
		whole := shown.Attempt{Status: shown.Fail, Input: []shown.Message{said("user", "input", "When is my refund?")}, Verdicts: []shown.Verdict{combined}}
		h.show("case=0", outline, 1, shown.Case{ID: "tries", Where: "cases.jsonl:7", Attempt: whole, Attempts: []shown.Attempt{clean, leaky}})
		h.Await("[data-kind=reasoning] mark", "internal note")
		h.Await("[data-kind=call]", "12345678901234567891")
		h.Await(".difference .text del", "30")
		h.Await(".difference .text ins", "14")
		h.Accessible()
		h.Screenshots("attempts")
		h.Click("button[value=markdown]")
		h.Await("[data-kind=result]", "{\n  \"total\": 1.10\n}")
		h.Click(".attempts button[value='0']")
		h.Await(".answer", "A clean answer.")
		h.want("document.querySelectorAll('mark').length", "0")
		h.Click(".verdicts ul:last-of-type button")
		h.Await("mark.current", "internal note")
	})

	h.run(t, "on a narrow screen, a case that is tapped comes into sight", func(*testing.T) {
		h.Do(chromedp.EmulateViewport(400, 500))
		defer h.Do(chromedp.EmulateViewport(1360, 850))
		h.show("", outline, 1, shown.Case{ID: "tapped", Attempt: answered("A KEY", failedAt("leaks", shown.Mark{Part: "output", Start: 2, End: 5}))})
		h.Click("[data-id=tapped] > :nth-child(2)")
		h.InSight("mark.current")
	})

	h.run(t, "Markdown keeps marks and hits in sight", func(*testing.T) {
		text := "A key.\n\n" + strings.Repeat("Filler.\n\n", 200) + "> - one\n>   the **secret** key &amp; `code`"
		at := func(phrase string) shown.Mark {
			start := strings.LastIndex(text, phrase)
			return shown.Mark{Part: "output", Start: start, End: start + len(phrase)}
		}
		words := shown.Case{ID: "words", Attempt: answered(text, failedAt("leaks", at("secret** key")))}
		signs := shown.Case{ID: "signs", Attempt: answered(text, failedAt("leaks", at("**")))}
		h.show("case=0", outline, 2, words, signs)
		h.Click("button[value=markdown]")
		h.want("[...document.querySelectorAll('.markdown mark')].map((mark) => mark.textContent)", "secret, key")
		h.InSight("blockquote strong mark.current")
		h.Click("[data-id=signs]")
		h.Await(".answer", "would hide what is marked")
		h.InSight("mark.current")
		h.Eval("location.hash = 'case=0&search=CODE'")
		h.InSight(".markdown code .found")
	})

	h.run(t, "Markdown", func(*testing.T) {
		const text = "# Steps\n3. **Pay** `a<b` [here](https://example.com/a)\n\n| x |\n|--:|\n| 1 |\n\n<!-- hidden -->"
		tangled := strings.Repeat("> ", 20_000)
		h.show("case=0", outline, 2, shown.Case{ID: "plain", Attempt: answered(text)}, shown.Case{ID: "tangled", Attempt: answered(tangled)})
		h.Click("button[value=markdown]")
		h.Await(".markdown ol[start='3'] strong", "Pay")
		h.Await(".markdown code", "a<b")
		h.Await(".markdown td", "1")
		h.Await(".markdown", "here (https://example.com/a)")
		h.Await(".markdown", "<!-- hidden -->")
		h.Click("[data-id=tangled]")
		h.Await(".answer", "shown as written")
	})
}
