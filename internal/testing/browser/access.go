package browser

import (
	"fmt"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/testenv"
)

// Press sends keys to whatever has the focus. Package kb names those that are not letters.
func (p *Page) Press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		p.Do(chromedp.KeyEvent(key))
		p.settle()
	}
}

// PressWith is Press with a modifier held down, such as kb.ModifierCtrl.
func (p *Page) PressWith(modifier kb.Modifier, key string) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(key, chromedp.KeyModifiers(modifier)))
	p.settle()
}

// settle waits until the page has drawn what the last event changed.
func (p *Page) settle() {
	p.t.Helper()
	p.Eval("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
}

// HasFocus reports whether a CSS selector finds the element that has the focus.
func (p *Page) HasFocus(selector string) bool {
	p.t.Helper()
	return p.Eval("document.activeElement.matches("+jsonscan.Encode(selector)+")") == "true"
}

// Focused returns the start of the HTML of the element that has the focus.
func (p *Page) Focused() string {
	p.t.Helper()
	return p.Eval("document.activeElement.outerHTML.slice(0, 200)")
}

// TabTo presses Tab until the focus is on what a CSS selector finds. It stops the test if the
// keyboard cannot get there.
func (p *Page) TabTo(selector string) {
	p.t.Helper()
	const maxPresses = 200
	for range maxPresses {
		if p.HasFocus(selector) {
			return
		}
		p.Do(chromedp.KeyEvent(kb.Tab))
	}
	p.t.Fatalf("Tab never reached %s; the focus is on %s", selector, p.Focused())
}

// Axe would otherwise fetch the style sheets again, which the pages' policy forbids.
const seriousFindings = `axe.run({ preload: false, resultTypes: ["violations"], runOnly: %s }).then(({ violations }) => violations
	.filter(({ impact }) => impact === "serious" || impact === "critical")
	.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => id + ": " + node.html.slice(0, 200) + "\n" + node.failureSummary))
	.join("\n"))`

// Accessible fails the test if axe has a serious or critical finding on the page as it stands, in
// light or in dark.
func (p *Page) Accessible() {
	p.t.Helper()
	if p.Eval("typeof axe") == "undefined" {
		source := testenv.Read(p.t, testenv.NodeModule(p.t, filepath.Join("axe-core", "axe.min.js")))
		p.Eval("(() => {" + source + "\n})()")
	}
	// Only colours differ in the dark.
	for _, pass := range []struct{ scheme, rules string }{{"dark", `["color-contrast"]`}, {"light", "undefined"}} {
		p.setScheme(pass.scheme)
		if findings := p.Eval(fmt.Sprintf(seriousFindings, pass.rules)); findings != "" {
			p.t.Errorf("axe, in %s:\n%s", pass.scheme, findings)
		}
	}
}

func (p *Page) setScheme(scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	p.check(err)
}
