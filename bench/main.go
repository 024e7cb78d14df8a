//go:build linux

// Command bench times bin/assay beside its peers. Run it with `make bench`; name
// benchmarks as arguments to run only those.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A bench holds the paths that every benchmark needs.
type bench struct{ root, assay, workload, scratch string }

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only []string) error {
	root, rootErr := os.Getwd()
	shared, sharedErr := filepath.Abs(cmp.Or(os.Getenv("ASSAY_SHARED"), filepath.Join("..", "shared")))
	scratch, scratchErr := os.MkdirTemp("", "assay-bench")
	if err := errors.Join(rootErr, sharedErr, scratchErr); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := bench{root, filepath.Join(root, "bin", "assay"), filepath.Join(shared, "bench"), scratch}
	if err := b.writeStandardSuite(); err != nil {
		return err
	}
	for _, benchmark := range []struct {
		name string
		run  func() error
	}{{"standard", b.standard}, {"javascript", b.javascript}, {"judged", b.judged}, {"variants", b.variants}, {"gateway", b.gateway}, {"agent", b.agent}, {"overload", b.overload}, {"store", b.store}, {"view", b.view}, {"text", b.textMetrics}, {"math", b.maths}, {"python", b.python}, {"matrix", b.matrix}, {"limits", b.limits}, {"report", b.report}} {
		if len(only) > 0 && !slices.Contains(only, benchmark.name) {
			continue
		}
		if err := benchmark.run(); err != nil {
			return fmt.Errorf("%s: %w", benchmark.name, err)
		}
	}
	return nil
}
