//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

// A step is a block of commands in the manual, and the lines that its output must hold.
var step = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

// copyOfCheckout leaves out what git ignores.
func copyOfCheckout(t *testing.T) string {
	dir, root := t.TempDir(), testenv.Root(t)
	for name := range strings.SplitSeq(testenv.Run(t, root, testenv.Program(t, "git"), "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		if content, err := os.ReadFile(filepath.Join(root, name)); err == nil && os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700) == nil {
			writeFile(t, dir, name, string(content))
		}
	}
	return dir
}

// follow runs a page's commands as they are written, in one shell, and gives after each step's output.
func follow(t *testing.T, page string, after func(commands, output string)) {
	shell := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-e")
	shell.Dir, shell.SysProcAttr = copyOfCheckout(t), &syscall.SysProcAttr{Setpgid: true}
	in, _ := shell.StdinPipe()
	out, _ := shell.StdoutPipe()
	shell.Stderr = shell.Stdout
	if shell.Start() != nil {
		t.Fatal("cannot start a shell")
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
		_ = shell.Wait()
	})
	lines := bufio.NewScanner(out)
	for _, block := range step.FindAllStringSubmatch(readFile(t, testenv.Root(t), page), -1) {
		commands := block[1]
		_, _ = io.WriteString(in, fmt.Sprintf("{\n%s} </dev/null\necho; echo END-OF-STEP\n", commands)) // if the shell has gone, no output comes
		output := ""
		for lines.Scan() && lines.Text() != "END-OF-STEP" {
			output += lines.Text() + "\n"
		}
		if lines.Text() != "END-OF-STEP" {
			t.Fatalf("this failed:\n%s\n%s", commands, output)
		}
		for line := range strings.Lines(block[2]) {
			holds(t, output, strings.Split(strings.TrimSpace(line), "…")...)
		}
		after(commands, output)
	}
}

func TestTheTutorial(t *testing.T) {
	testenv.Built(t, "bin/assay")
	var console *browser.Page
	found := 0
	follow(t, "docs/tutorial.md", func(commands, output string) {
		switch {
		case strings.HasPrefix(commands, "echo"):
			console = openConsole(t, "http://127.0.0.1:8070", regexp.MustCompile(`assay_\w+`).FindString(output))
		case strings.Contains(commands, "dataset list"):
			console.Go("http://127.0.0.1:8070/")
		default:
			return
		}
		console.Await("table", "passedgate.yaml100.0%")
		console.Click("table a")
		console.Click(".case-table [data-id]")
		console.Await("article", "Support is open Monday to Friday")
		console.Click("[value=overview]")
		console.Await("#provenance", "client-executed/server-scored")
		found++
	})
	if found != 2 {
		t.Errorf("the run was found %d times", found)
	}
}

func TestTheManualsOtherCommands(t *testing.T) {
	testenv.Built(t, "bin/assay") // these use the ports that the manual names, so they wait for the long tests
	testenv.Program(t, "curl")
	// The copy's packages are then those that have been compiled already.
	t.Setenv("GOFLAGS", "-trimpath")
	t.Setenv("GOBIN", t.TempDir()) // the README's `go install` must not replace the developer's own assay
	for _, page := range manualPages(t) {
		if page != "docs/tutorial.md" && step.MatchString(readFile(t, testenv.Root(t), page)) {
			t.Run(page, func(t *testing.T) { follow(t, page, func(string, string) {}) })
		}
	}
}

func TestTheWorkflow(t *testing.T) {
	testenv.Run(t, testenv.Root(t), testenv.Program(t, "actionlint"), "examples/github/evals.yml")
}
