package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/testenv"
)

// Keys that are not letters, as WebDriver names them.
const (
	FirefoxEnter = "\ue007"
	FirefoxEnd   = "\ue010"
)

// With no names to look up and no reports to send, Firefox reaches only the test's own server.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.usage.uploadEnabled", false);
user_pref("toolkit.telemetry.enabled", false);
user_pref("toolkit.telemetry.unified", false);
user_pref("app.normandy.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// A Firefox is a tab in a real Firefox, driven by WebDriver BiDi. Its methods stop the test on any
// error, and an uncaught exception in the page fails the test.
type Firefox struct {
	t      testing.TB
	socket *websocket.Conn
	tab    string
	lastID int
}

type object = map[string]any

// OpenFirefox starts Firefox at a URL. It ends with the test.
func OpenFirefox(t testing.TB, url string) *Firefox {
	t.Helper()
	f := &Firefox{t: t}
	socket, _, err := websocket.Dial(t.Context(), startFirefox(t)+"/session", nil)
	f.check(err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	f.socket = socket
	f.socket.SetReadLimit(-1)
	f.call("session.new", object{"capabilities": object{}}, nil)
	f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	var created struct{ Context string }
	f.call("browsingContext.create", object{"type": "tab"}, &created)
	f.tab = created.Context
	f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": 1360, "height": 850}}, nil)
	f.Go(url)
	return f
}

// startFirefox returns the address that Firefox listens at.
func startFirefox(t testing.TB) string {
	t.Helper()
	profile := t.TempDir()
	testenv.Write(t, profile, "user.js", firefoxPreferences)
	ctx, stop := context.WithTimeout(context.Background(), 2*patience)
	cmd := exec.CommandContext(ctx, testenv.Program(t, "firefox-esr"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	cmd.Env = append(os.Environ(), "HOME="+profile, "MOZ_CRASHREPORTER_DISABLE=1")
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		// Its children share the pipe, so the pipe ends when the last has left the profile.
		_, _ = io.Copy(io.Discard, stderr)
		_ = cmd.Wait() // it was killed
	})
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address
		}
		said = append(said, lines.Text())
	}
	t.Fatalf("Firefox did not start: %s", strings.Join(said, "\n"))
	return ""
}

// Lend makes the methods stop a subtest, and not the test that started Firefox, until the subtest ends.
func (f *Firefox) Lend(subtest testing.TB) {
	owner := f.t
	f.t = subtest
	subtest.Cleanup(func() { f.t = owner })
}

func (f *Firefox) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// call sends a command, and decodes its result unless result is nil.
func (f *Firefox) call(method string, params object, result any) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	f.lastID++
	f.check(wsjson.Write(ctx, f.socket, object{"id": f.lastID, "method": method, "params": params}))
	for {
		var message struct {
			Type, Message string
			Result        json.RawMessage
			Params        struct{ Type, Level, Text string }
		}
		f.check(wsjson.Read(ctx, f.socket, &message))
		switch message.Type {
		case "event":
			if message.Params.Type == "javascript" && message.Params.Level == "error" {
				f.t.Errorf("the page threw: %s", message.Params.Text)
			}
		case "success":
			if result != nil {
				f.check(json.Unmarshal(message.Result, result))
			}
			return
		default:
			f.t.Fatalf("%s: %s", method, message.Message)
		}
	}
}

// Go loads a URL.
func (f *Firefox) Go(url string) {
	f.t.Helper()
	f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

// Eval returns an expression's awaited value, as a string.
func (f *Firefox) Eval(expression string) string {
	f.t.Helper()
	var outcome struct {
		Type             string
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	f.call("script.evaluate", object{"expression": asString(expression), "target": object{"context": f.tab}, "awaitPromise": true}, &outcome)
	if outcome.Type != "success" {
		f.t.Fatalf("%s: %s", expression, outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value
}

// Await waits until what a CSS selector finds holds some text.
func (f *Firefox) Await(selector, text string) {
	f.t.Helper()
	if !becomesTrue(f.Eval, holds(selector, text)) {
		f.t.Fatalf("%s never held %q; it holds %.1000q", selector, text, f.Eval(textOf(selector)))
	}
}

// InSight waits until what a CSS selector finds is on the screen, with nothing over it.
func (f *Firefox) InSight(selector string) {
	f.t.Helper()
	if !becomesTrue(f.Eval, isInSight(selector)) {
		f.t.Fatalf("%s never came into sight", selector)
	}
}

// Click clicks what a CSS selector finds, once it is there.
func (f *Firefox) Click(selector string) {
	f.t.Helper()
	clickUntilHit(f.t, f.Eval, selector, func() { f.clickMiddle(selector) })
}

func (f *Firefox) clickMiddle(selector string) {
	f.t.Helper()
	f.Await(selector, "")
	var middle struct{ X, Y int }
	f.check(json.Unmarshal([]byte(f.Eval(`((element) => {
		element.scrollIntoView({ block: "nearest" });
		const { x, y, width, height } = element.getBoundingClientRect();
		return JSON.stringify({ x: Math.round(x + width / 2), y: Math.round(y + height / 2) });
	})(document.querySelector(`+jsonscan.Encode(selector)+`))`)), &middle))
	f.perform("pointer", []object{
		{"type": "pointerMove", "x": middle.X, "y": middle.Y},
		{"type": "pointerDown", "button": 0},
		{"type": "pointerUp", "button": 0},
	})
}

// Press sends keys to whatever has the focus.
func (f *Firefox) Press(keys string) {
	f.t.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.perform("key", actions)
}

func (f *Firefox) perform(device string, actions []object) {
	f.t.Helper()
	f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

// Screenshot saves the page, if ASSAY_SCREENSHOTS names a folder.
func (f *Firefox) Screenshot(name string) {
	f.t.Helper()
	dir := os.Getenv("ASSAY_SCREENSHOTS")
	if dir == "" {
		return
	}
	var image struct{ Data []byte }
	f.call("browsingContext.captureScreenshot", object{"context": f.tab}, &image)
	testenv.Write(f.t, dir, name+"-firefox.png", string(image.Data))
}
