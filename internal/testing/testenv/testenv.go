// Package testenv finds what some tests need besides Go. Where it is absent the
// test skips and says so, except under `make test-all`, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// startDir is read before any test changes the working directory.
var startDir, startDirErr = os.Getwd()

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := startDir, startDirErr
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatalf("no go.mod above the working directory: %v", err)
	return ""
}

// Shared returns the path of a public file that is kept outside the project, in
// $ASSAY_SHARED or else in a folder named shared beside the checkout.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("ASSAY_SHARED")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		missing(t, "the public data "+name)
	}
	return path
}

// Program returns the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("ASSAY_TEST_ALL") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Built returns the path of what `make dist` writes, by a pattern from the root.
func Built(t testing.TB, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(Root(t), pattern))
	// What an earlier build left may be stale, and only `make test-all` builds it afresh.
	if len(paths) == 0 || os.Getenv("ASSAY_TEST_ALL") == "" {
		missing(t, pattern+", as `make test-all` builds it")
	}
	return paths[0]
}

// Run returns what a command printed, and stops the test if it fails.
func Run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// Write makes a file in a folder, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
