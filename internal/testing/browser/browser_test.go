package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

// A recorder keeps a test's errors, and does not fail it.
type recorder struct {
	testing.TB
	errors string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors += fmt.Sprintf(format, args...)
}

const faultyPage = `<!doctype html><html lang="en"><title>Faulty</title>
<style>@media (prefers-color-scheme: dark) { p { color: #eee } }</style>
<main><p>Pale in the dark</p><input oninput="this.previousSibling.textContent = this.value; missing()"></main>`

// The pages' tests pass by finding nothing, so the means of finding must be shown to work.
func TestFaultsAreFound(t *testing.T) {
	url := "file://" + testenv.Write(t, t.TempDir(), "page.html", faultyPage)
	t.Run("axe", func(t *testing.T) {
		found := &recorder{TB: t}
		Open(found, url).Accessible()
		for _, want := range []string{"in dark:\ncolor-contrast", "in light:\nlabel"} {
			if !strings.Contains(found.errors, want) {
				t.Errorf("no %q in %q", want, found.errors)
			}
		}
	})
	t.Run("an exception in Firefox", func(t *testing.T) {
		found := &recorder{TB: t}
		page := OpenFirefox(found, url)
		page.Click("input")
		page.Press("typed")
		page.Await("p", "typed")
		if !strings.Contains(found.errors, "missing is not defined") {
			t.Errorf("the errors are %q", found.errors)
		}
	})
}

// The first row goes just as the pointer is pressed, so the third moves into the second's place.
const movingPage = `<!doctype html><title>Moving</title>
<p id="first">first</p><p id="second">second</p><p id="third">third</p><output></output>
<script>
addEventListener("pointerdown", () => document.querySelector("#first")?.remove());
addEventListener("click", ({ target }) => document.querySelector("output").append("[" + target.id + "]"));
</script>`

func TestAClickLandsOnlyOnItsTarget(t *testing.T) {
	url := "file://" + testenv.Write(t, t.TempDir(), "page.html", movingPage)
	type clicker interface {
		Click(selector string)
		Eval(expression string) string
	}
	for _, page := range []clicker{Open(t, url), OpenFirefox(t, url)} {
		page.Click("#second")
		if clicks := page.Eval(`document.querySelector("output").textContent`); clicks != "[second]" {
			t.Errorf("the page in %T heard of %s", page, clicks)
		}
	}
}

func TestReloadWaitsForTheNewDocument(t *testing.T) {
	const restless = `<!doctype html><script>addEventListener("beforeunload", () => history.replaceState(null, "", "#" + Math.random()))</script>`
	page := Open(t, "file://"+testenv.Write(t, t.TempDir(), "page.html", restless))
	for range 10 {
		page.Eval("globalThis.isOld = true")
		page.Reload()
		if page.Eval("globalThis.isOld") == "true" {
			t.Fatal("the old document is still there")
		}
	}
}
