//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/testenv"
	"github.com/assay/assay/wasm/host"
)

func (b bench) checksInRun() (lines []line) {
	for _, t := range trials() {
		lines = append(lines, simply(t.name, b.throughRun(t, t.format())))
	}
	return lines
}

func (b bench) checksInNode() (lines []line) {
	for _, t := range trials() {
		if !t.isNative {
			lines = append(lines, b.throughScript(t.name, t, b.nodeCommand("file")))
		}
	}
	return lines
}

func (b bench) interfaceLines() []line {
	return []line{
		simply("`assay run --output -`", b.throughRun(usualTrial, usualTrial.format())),
		simply("`assay run`, with every file", b.throughRunToFolder),
		simply("Go, on cases in memory", throughGo),
		b.throughScript("Node, `openFile`", usualTrial, b.nodeCommand("file")),
		b.throughScript("Node, `score`", usualTrial, b.nodeCommand("objects")),
		b.throughScript("Python, `score_many`", usualTrial, b.pythonCommand("score_many")),
		b.throughScript("Python, `score`", usualTrial, b.pythonCommand("score")),
		b.throughScript("Python, `evaluate`", usualTrial, b.pythonCommand("evaluate")),
		{"wazero", b.startWazero},
		simply("`assay ci`, with its store", b.throughStore),
		simply("`assay view`, to open and search", b.throughView),
	}
}

// command returns the CPU time and the output of a command that came to its end, whatever its verdict.
func (b bench) command(args ...string) (time.Duration, []byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(b.assay, args...)
	cmd.Dir, cmd.Stderr = b.scratch, &stderr
	out, err := cmd.Output()
	if strings.Contains(stderr.String(), "assay: ") || cmd.ProcessState == nil {
		return 0, nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), out, nil
}

func (b bench) runTo(output string, t trial, f fileFormat, in input, rows int) (time.Duration, []byte, error) {
	suite := filepath.Join(b.scratch, "matrix.yaml")
	cases, err := b.file(f, in, rows)
	if err := errors.Join(err, os.WriteFile(suite, []byte(t.suite()), 0o600)); err != nil {
		return 0, nil, err
	}
	return b.command("run", suite, "--data", cases, "--output", output, "--fresh")
}

// throughRun writes only the result lines. report.html takes the first few megabytes of any run, and would be most of a cell.
func (b bench) throughRun(t trial, f fileFormat) timer {
	return func(in input, rows int) (time.Duration, error) {
		took, results, err := b.runTo("-", t, f, in, rows)
		if err != nil {
			return 0, err
		}
		graded := 0
		for result := range bytes.Lines(results) {
			if gjson.GetBytes(result, "passed").IsBool() || gjson.GetBytes(result, "measured").Bool() {
				graded++
			}
		}
		return took, wereGraded(rows, graded)
	}
}

const resultsFolder = "matrix"

func (b bench) throughRunToFolder(in input, rows int) (time.Duration, error) {
	took, _, err := b.runTo(resultsFolder, usualTrial, usualTrial.format(), in, rows)
	return took, err
}

// wereGraded keeps the time that it takes to give up out of the tables.
func wereGraded(rows, graded int) error {
	if 2*graded < rows {
		return errNoFigure
	}
	return nil
}

// ownCPU is for work in this process.
func ownCPU(work func() error) (time.Duration, error) {
	var before, after unix.Timespec
	err := errors.Join(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &before), work(), unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &after))
	return time.Duration(after.Nano() - before.Nano()), err
}

func throughGo(in input, rows int) (time.Duration, error) {
	if in.isEscaped {
		return 0, errNoFigure
	}
	return ownCPU(func() error {
		program, err := engine.Parse("suite.yaml", []byte(usualTrial.suite()), engine.Options{})
		if err != nil {
			return err
		}
		for row := range rows {
			if result := program.Finish(engine.Case{Output: in.at(row).reply}, nil); result.Status == engine.Error {
				return errors.New(result.Verdicts[0].Rationale)
			}
		}
		return nil
	})
}

func (b bench) startWazero() (timer, func(), error) {
	ctx := context.Background()
	module, err := os.ReadFile(filepath.Join(b.root, "dist", "assay.wasm"))
	if err != nil {
		return nil, nil, err
	}
	sandbox, err := host.New(ctx, module, host.Options{})
	if err != nil {
		return nil, nil, err
	}
	suite, err := sandbox.Compile(ctx, host.Source{Source: usualTrial.suite()})
	return func(in input, rows int) (time.Duration, error) {
		var content bytes.Buffer
		if err := usualTrial.format().write(&content, in, rows); err != nil {
			return 0, err
		}
		return ownCPU(func() error {
			_, err := suite.ScoreFile(ctx, "cases", &content, io.Discard)
			return err
		})
	}, func() { sandbox.Close() }, err
}

// throughStore pulls a dataset, grades it, and has an embedded store score and keep it.
func (b bench) throughStore(in input, rows int) (time.Duration, error) {
	cases, err := b.file(usualTrial.format(), in, rows)
	if err != nil {
		return 0, err
	}
	name, suite := fmt.Sprint("cases", time.Now().UnixNano()), filepath.Join(b.scratch, "gate.yaml")
	_, _, importErr := b.command("dataset", "import", cases, "--name", name)
	_, _, publishErr := b.command("dataset", "publish", name)
	if err := errors.Join(importErr, publishErr, os.WriteFile(suite, []byte("dataset: "+name+"\n"+usualTrial.suite()), 0o600)); err != nil {
		return 0, err
	}
	took, _, err := b.command("ci", suite)
	return took, err
}

var viewedRun = regexp.MustCompile(`"id":"(\w+)"`)

// throughView is the server's time alone. The view benchmark has the browser's too.
func (b bench) throughView(in input, rows int) (time.Duration, error) {
	viewer := exec.Command(b.assay, "view", resultsFolder, "--listen", "127.0.0.1:0")
	viewer.Dir = b.scratch
	said, pipeErr := viewer.StderrPipe()
	_, runErr := b.throughRunToFolder(in, rows)
	if err := errors.Join(pipeErr, runErr, viewer.Start()); err != nil {
		return 0, err
	}
	defer stopServer(viewer)
	var address string
	if _, err := fmt.Fscanf(said, "listening on %s\n", &address); err != nil {
		return 0, fmt.Errorf("assay view gave no address: %w", err)
	}
	page, err := bodyOf(http.Get(address))
	id := viewedRun.FindStringSubmatch(page)
	if id == nil {
		return 0, errors.Join(err, errors.New("the page names no run"))
	}
	_, openErr := bodyOf(http.Get(address + "runs/" + id[1]))
	_, searchErr := bodyOf(http.Get(address + "runs/" + id[1] + "/cases?search=no+such+phrase"))
	return cpuOf(viewer), errors.Join(openErr, searchErr)
}

func stopServer(cmd *exec.Cmd) {
	_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	_ = cmd.Wait()
}

func bodyOf(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return string(body), err
}

func (b bench) nodeCommand(mode string) []string {
	return []string{"node", filepath.Join(b.root, "bench", "cells.mjs"), b.npmEntry(), mode}
}

func (b bench) pythonCommand(mode string) []string {
	return []string{testenv.PythonPath(), filepath.Join(b.root, "bench", "cells.py"), b.assay, mode}
}

// throughScript keeps a script running. It reads a request a line, and answers with its CPU nanoseconds and how many rows it graded.
func (b bench) throughScript(name string, t trial, command []string) line {
	return line{name, func() (timer, func(), error) {
		script := exec.Command(command[0], command[1:]...)
		script.Stderr = os.Stderr
		requests, inErr := script.StdinPipe()
		out, outErr := script.StdoutPipe()
		replies := bufio.NewReader(out)
		timeOf := func(in input, rows int) (took time.Duration, err error) {
			cases, err := b.file(t.format(), in, rows)
			if err != nil {
				return 0, err
			}
			fmt.Fprintln(requests, jsonscan.Encode(map[string]string{"suite": t.suite(), "cases": cases}))
			var graded int
			if _, err := fmt.Fscanln(replies, &took, &graded); err != nil {
				return 0, fmt.Errorf("%s: %w", strings.Join(command, " "), err)
			}
			return took, wereGraded(rows, graded)
		}
		stop := func() {
			_ = requests.Close()
			_ = script.Wait() // a failure has been seen in its replies
		}
		return timeOf, stop, errors.Join(inErr, outErr, script.Start())
	}}
}
