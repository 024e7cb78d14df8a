// Package browser drives a real Chromium, and a real Firefox, for tests and benchmarks.
package browser

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/testenv"
)

// patience only turns a hang into a failure; nothing is timed by it.
const patience = 2 * time.Minute

// A Page is a tab in a browser of its own. Its methods stop the test on any
// error, and an uncaught exception in the page fails the test.
type Page struct {
	Context context.Context
	t       testing.TB
	first   *Page // of its browser, unless it is that itself

	mu       sync.Mutex
	requests []string
}

// Open starts a browser at a URL. It ends with the test.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	return openTab(ctx, t, url)
}

func openTab(browser context.Context, t testing.TB, url string) *Page {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	p := &Page{Context: ctx, t: t}
	p.check(chromedp.Do(ctx))
	p.check(chromedp.Listen(ctx, func(event any) {
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests = append(p.requests, event.Request.URL)
		case *runtime.EventExceptionThrown:
			t.Errorf("the page threw: %s", jsonscan.Encode(event.ExceptionDetails))
		}
	}))
	p.Do(chromedp.EmulateViewport(1360, 850), chromedp.Navigate(url))
	return p
}

// Lend makes the page's methods stop a subtest, and not the test that opened it, until the subtest ends.
func (p *Page) Lend(subtest testing.TB) {
	owner := p.t
	p.t = subtest
	subtest.Cleanup(func() { p.t = owner })
}

func (p *Page) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Do runs actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	p.check(chromedp.Do(ctx, actions...))
}

// Click clicks what a CSS selector finds, once it shows.
func (p *Page) Click(selector string) {
	p.t.Helper()
	clickUntilHit(p.t, p.Eval, selector, func() { p.Do(chromedp.Click(chromedp.CSS(selector))) })
}

// Type sends keys to what a CSS selector finds, once it shows.
func (p *Page) Type(selector, keys string) {
	p.t.Helper()
	p.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Go loads a URL afresh.
func (p *Page) Go(url string) {
	p.t.Helper()
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
}

// Reload waits for the new document. chromedp's own also returns if the old one changes its fragment.
func (p *Page) Reload() {
	p.t.Helper()
	ctx, stop := context.WithTimeout(p.Context, patience)
	defer stop()
	p.check(chromedp.Listen(ctx, func(event any) {
		if _, isNew := event.(*page.EventFrameNavigated); isNew {
			stop()
		}
	}))
	p.Do(chromedp.Reload())
	<-ctx.Done()
	if !errors.Is(ctx.Err(), context.Canceled) {
		p.t.Fatal("the page did not reload")
	}
}

// Choose gives a file to the field that a CSS selector finds.
func (p *Page) Choose(selector, path string) {
	p.t.Helper()
	p.Do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// Eval returns an expression's awaited value, as a string.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string](asString(expression), chromedp.EvalAwaitPromise))
	p.check(err)
	return value
}

// Text returns the text of what a CSS selector finds.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return p.Eval(textOf(selector))
}

// Await waits until what a CSS selector finds holds some text.
func (p *Page) Await(selector, text string) {
	p.t.Helper()
	p.Until(holds(selector, text), textOf(selector))
}

// Until waits until an expression is true. If it never is, the test stops and shows the value of another.
func (p *Page) Until(expression, shown string) {
	p.t.Helper()
	if !becomesTrue(p.Eval, expression) {
		p.Screenshots("failure-" + filepath.Base(p.t.Name()))
		p.t.Fatalf("never true: %s\n%s is %.1000q", expression, shown, p.Eval(shown))
	}
}

// InSight waits until what a CSS selector finds is on the screen, with nothing over it.
func (p *Page) InSight(selector string) {
	p.t.Helper()
	p.Until(isInSight(selector), "location.hash")
}

func isInSight(selector string) string {
	return `((element) => {
		const box = element?.getClientRects()[0];
		return box && element.contains(document.elementFromPoint(box.x + 1, box.y + box.height / 2));
	})(document.querySelector(` + jsonscan.Encode(selector) + `))`
}

func asString(expression string) string {
	return "(async () => String(await (" + expression + ")))()"
}

func textOf(selector string) string {
	return "document.querySelector(" + jsonscan.Encode(selector) + ")?.textContent ?? ''"
}

func holds(selector, text string) string {
	return "document.querySelector(" + jsonscan.Encode(selector) + ")?.textContent.includes(" + jsonscan.Encode(text) + ")"
}

func becomesTrue(eval func(string) string, expression string) bool {
	for deadline := time.Now().Add(patience / 4); eval(expression) != "true"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Drop drags a file from the desktop onto the page.
func (p *Page) Drop(path string) {
	p.t.Helper()
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(p.Context, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: step, X: 800, Y: 200, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1},
		})
		p.check(err)
	}
}

// Download clicks what a CSS selector finds, and waits for the file that the browser then saves.
func (p *Page) Download(selector, path string) {
	p.t.Helper()
	_, err := chromedp.CallBrowser(p.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: filepath.Dir(path)})
	p.check(err)
	p.Click(selector)
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return
		} else if time.Now().After(deadline) {
			p.t.Fatalf("%s was not downloaded", path)
		}
	}
}

// Requests returns the URL of every request that the page has made.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Screenshots saves the page in light, dark and narrow, if ASSAY_SCREENSHOTS names a folder.
func (p *Page) Screenshots(name string) {
	p.t.Helper()
	dir := os.Getenv("ASSAY_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, shot := range []struct {
		suffix, scheme string
		width, height  int64
	}{{"-narrow", "light", 390, 1800}, {"-dark", "dark", 1360, 850}, {"", "light", 1360, 850}} {
		p.setScheme(shot.scheme)
		p.Do(chromedp.EmulateViewport(shot.width, shot.height), chromedp.Sleep(200*time.Millisecond))
		image, err := chromedp.Run(p.Context, chromedp.CaptureScreenshot())
		p.check(err)
		p.check(os.WriteFile(filepath.Join(dir, name+shot.suffix+".png"), image, 0o600))
	}
}
