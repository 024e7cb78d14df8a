//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/core/jsonscan"
)

// memoryCap is on each process's data.
const memoryCap = 4 << 30

// A limit is met by what try does with within. With past, its answer must hold refusal.
type limit struct {
	name         string
	within, past int
	refusal      string
	try          func(n int) (answer, error)
}

// exactly is for a limit that n meets, and n+1 passes.
func exactly(name string, n int, refusal string, try func(n int) (answer, error)) limit {
	return limit{name, n, n + 1, refusal, try}
}

// An answer is what a command printed, or a server sent.
type answer struct {
	text string
	// served is set where the work was done: the exit code is 0 or 1, or the status 200.
	served bool
}

// limits tries the limits in docs/limits.md from both sides, with the real binary under a memory cap.
// That takes minutes, and gigabytes of disk. LIMIT is a pattern that chooses some by name.
func (b bench) limits() (wrong error) {
	chosen, err := regexp.Compile(os.Getenv("LIMIT"))
	if err != nil {
		return fmt.Errorf("LIMIT: %w", err)
	}
	all := slices.Concat(
		b.fileLimits(), b.suiteLimits(), b.checkLimits(), b.stepLimits(), b.pluginLimits(),
		b.gatewayLimits(), b.mcpLimits(), b.largeFileLimits(), b.teamLimits(),
	)
	fmt.Printf("Limits from both sides, under a cap of %d GiB\n", memoryCap>>30)
	for _, l := range all {
		if !chosen.MatchString(l.name) {
			continue
		}
		if err := l.tryBothSides(); err != nil {
			fmt.Printf("  %s: WRONG: %v\n", l.name, err)
			wrong = errors.New("some do not hold")
		}
	}
	return wrong
}

func (l limit) tryBothSides() error {
	start := time.Now()
	within, withinErr := l.try(l.within)
	between := time.Now()
	past, pastErr := l.try(l.past)
	if err := errors.Join(withinErr, pastErr); err != nil {
		return err
	}
	if !within.served || strings.Contains(within.text, l.refusal) {
		return fmt.Errorf("%d gives %.700q", l.within, within.text)
	}
	if !strings.Contains(past.text, l.refusal) {
		return fmt.Errorf("%d gives %.700q", l.past, past.text)
	}
	fmt.Printf("  %-48s %10d in %5.1f s; not %10d, in %5.1f s\n", l.name, l.within, between.Sub(start).Seconds(), l.past, time.Since(between).Seconds())
	return nil
}

func (b bench) capped(args ...string) *exec.Cmd {
	cmd := exec.Command("prlimit", append([]string{fmt.Sprint("--data=", memoryCap), b.assay}, args...)...)
	cmd.Dir, cmd.Env = b.scratch, append(os.Environ(), "ASSAY_HOME=limits", "OPENAI_API_KEY=")
	return cmd
}

func (b bench) save(name, content string) error {
	return os.WriteFile(filepath.Join(b.scratch, name), []byte(content), 0o600)
}

// ask runs a command on the files that are there.
func (b bench) ask(args ...string) (answer, error) {
	cmd := b.capped(args...)
	out, _ := cmd.CombinedOutput() // the exit code is read below
	if bytes.Contains(out, []byte("goroutine ")) {
		return answer{}, fmt.Errorf("it crashed: %.600s", out)
	}
	code := cmd.ProcessState.ExitCode()
	return answer{string(out), code == 0 || code == 1}, nil
}

// askWith first writes the files suite and cases.
func (b bench) askWith(suite, cases string, args ...string) (answer, error) {
	if err := errors.Join(b.save("suite", suite), b.save("cases", cases)); err != nil {
		return answer{}, err
	}
	return b.ask(args...)
}

func (b bench) askRun(suite, cases string) (answer, error) {
	return b.askWith(suite, cases, "run", "suite", "--data", "cases", "--fresh")
}

func (b bench) askCheck(check, output string) (answer, error) {
	return b.askRun("checks: ["+check+"]", outputRow(output))
}

func (b bench) askValidate(suite string) (answer, error) {
	return b.askWith(suite, "", "validate", "suite")
}

// anyCheck is a suite for limits that are not a check's.
const anyCheck = "checks: [{type: is_json}]\n"

func outputRow(output string) string { return `{"output":` + jsonscan.Encode(output) + "}\n" }

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

// padded returns n bytes in all.
func padded(head, tail string, n int) string {
	return head + strings.Repeat("a", n-len(head+tail)) + tail
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// numberedList returns a JSON array.
func numberedList(format string, n int) string {
	return "[" + strings.TrimSuffix(numbered(format+",", n), ",") + "]"
}
