// Package wasmbuild builds the engine's WebAssembly module, with Go alone.
package wasmbuild

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/assay/assay/internal/core/gowasm"
)

const module = "github.com/assay/assay"

// inlined are the packages that take most of a case's time. The rest are a tenth smaller without inlining.
var inlined = []string{
	"runtime", "internal/runtime/...", "internal/bytealg", "internal/abi", "internal/byteorder", "hash/maphash", "internal/stringslite", "sync/...",
	"strings", "bytes", "unicode/utf8", "encoding/binary", "math/bits", "cmp",
	module + "/internal/core/text", module + "/internal/core/jsonscan", module + "/internal/core/literal",
	module + "/internal/core/pattern", module + "/internal/core/reading", module + "/internal/core/search",
	module + "/internal/core/vector", module + "/internal/data/format/jsonrows",
}

// Module returns the module, built from the checkout that holds the working directory.
func Module(ctx context.Context) ([]byte, error) {
	flags := []string{"-buildmode=c-shared", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=all=-l"}
	for _, pattern := range inlined {
		flags = append(flags, "-gcflags="+pattern+"=")
	}
	built, err := Go(ctx, module+"/wasm/module", flags...)
	if err != nil {
		return nil, err
	}
	return gowasm.Shrink(built)
}

// Go builds a package for wasip1.
func Go(ctx context.Context, pkg string, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "assay-wasm")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "module.wasm")
	cmd := exec.CommandContext(ctx, "go", append(append([]string{"build", "-trimpath", "-o", path}, flags...), pkg)...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return os.ReadFile(path)
}
