package browser

import (
	"testing"

	"github.com/assay/assay/internal/core/jsonscan"
)

// clickUntilHit clicks again until a click lands on what a CSS selector finds. The page may
// move between aiming and clicking, so a click that lands elsewhere is kept from it.
func clickUntilHit(t testing.TB, eval func(string) string, selector string, click func()) {
	t.Helper()
	eval(guardClicks(selector))
	clickThenEval := func(expression string) string {
		click()
		return eval(expression)
	}
	// A page that a link has led to has no guard.
	if !becomesTrue(clickThenEval, "globalThis.clickGuard?.signal.aborted ?? true") {
		t.Fatalf("no click landed on %s", selector)
	}
}

func guardClicks(selector string) string {
	return `((selector) => {
		globalThis.clickGuard = new AbortController();
		const guard = (event) => {
			if (!event.isTrusted) return;
			if (!document.querySelector(selector)?.contains(event.target)) {
				event.preventDefault();
				event.stopImmediatePropagation();
			} else if (event.type === "click") {
				clickGuard.abort();
			}
		};
		for (const type of ["mousedown", "click"]) addEventListener(type, guard, { capture: true, signal: clickGuard.signal });
	})(` + jsonscan.Encode(selector) + `)`
}
