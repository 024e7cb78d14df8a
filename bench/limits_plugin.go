//go:build linux

package main

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"sync"

	"github.com/assay/assay/internal/testing/wasmbuild"
)

func (b bench) pluginLimits() []limit {
	const passes = `{"passed":true}`
	build := sync.OnceValues(func() ([]byte, error) { return wasmbuild.Go(context.Background(), "./wasm/plugin/testdata/unruly") })
	// The plug-in does what a case's output says, or else prints it.
	ask := func(moduleBytes int, output string) (answer, error) {
		module, buildErr := build()
		if err := errors.Join(buildErr, b.save("unruly.wasm", paddedModule(module, moduleBytes))); err != nil {
			return answer{}, err
		}
		return b.askCheck("{type: plugin, module: unruly.wasm}", output)
	}
	outputs := func(outputs map[int]string) func(int) (answer, error) {
		return func(n int) (answer, error) { return ask(0, outputs[n]) }
	}
	return []limit{
		exactly("plug-in: bytes in a module", 64<<20, "64 MiB", func(n int) (answer, error) { return ask(n, passes) }),
		exactly("plug-in: bytes of output", 1<<20, "1 MiB", func(n int) (answer, error) {
			return ask(0, passes+strings.Repeat(" ", n-len(passes)))
		}),
		{"plug-in: MiB of memory", 480, 600, "512 MiB", outputs(map[int]string{480: "less memory", 600: "memory"})},
		{"plug-in: endless loops", 0, 1, "5 seconds", outputs(map[int]string{0: passes, 1: "loop"})},
	}
}

// paddedModule adds a custom section, to make a module of the size. A size of 0 adds none.
func paddedModule(module []byte, size int) string {
	if size == 0 {
		return string(module)
	}
	const headBytes = 5 // the section's kind, and its size of some megabytes
	content := padded("\x01x", "", size-len(module)-headBytes)
	return string(module) + "\x00" + string(binary.AppendUvarint(nil, uint64(len(content)))) + content
}
