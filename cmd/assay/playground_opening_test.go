package main

import (
	"testing"
)

// holdFirstCases keeps back the page's requests for a list's first case, as a slow engine would.
// answerHeld() then sends them, the newest first, and waits until the page has taken each answer.
const holdFirstCases = `(() => {
	const post = Worker.prototype.postMessage;
	globalThis.held = [];
	Worker.prototype.postMessage = function (request) {
		const isForOneRow = request.command === "page" && request.args.at(-1) === 1;
		if (isForOneRow) held.unshift({ worker: this, request });
		else post.call(this, request);
	};
	globalThis.answerHeld = async () => {
		for (const { worker, request } of held.splice(0)) {
			await new Promise((taken) => {
				worker.addEventListener("message", ({ data }) => data.id === request.id && setTimeout(taken));
				post.call(worker, request);
			});
		}
	};
})()`

// A new file takes away the open case, and the page asks which is first. The reader may move on before it hears.
func movesOnBeforeTheFirstCaseOpens(t *testing.T, u playgroundUser) {
	dropAFile := func() {
		u.openExample()
		u.Await("mark.current", "Internal note")
		u.typeSuite("checks: [{type: not_contains, values: [Lyon]}]")
		u.Await("#summary", "6 of 6")
		u.Eval(holdFirstCases)
		u.Drop(writeFile(t, t.TempDir(), "cases.csv", "id,output\nright,Paris\nwrong,Lyon\n"))
		u.Await(".total", "2 cases")
		u.Until("held.length > 0", "held.length")
	}

	dropAFile()
	u.openCase("wrong")
	chosen := u.Eval("location.hash")
	u.Eval("answerHeld()")
	if now := u.Eval("location.hash"); now != chosen {
		t.Errorf("the reader chose %s, and the page went to %s", chosen, now)
	}

	dropAFile()
	u.choose("select[name=check]", "not_contains")
	u.Await(".total", "1 case")
	u.Until("held[0].request.args[0].check === 'not_contains'", "JSON.stringify(held)")
	u.Eval("answerHeld()")
	u.Await(".case h2", "wrong")
}
