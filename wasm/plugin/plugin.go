// Package plugin runs users' own WebAssembly scorers under wazero.
//
// A plug-in is a WASI command: it reads a request on standard input, and writes a
// response on standard output. Each case gets a new instance, so that no verdict
// can depend on the cases before it. An instance has no files, network,
// environment or real clock, and its random numbers are the same every time.
//
//	program, err := engine.Parse(name, source, engine.Options{ReadFile: os.ReadFile, LoadPlugin: plugin.Load})
package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/assay/assay/internal/core/gowasm"
	"github.com/assay/assay/scorers"
	"github.com/assay/assay/wasm/internal/wasmrt"
)

// MaxModuleBytes is the size of the largest plug-in.
const MaxModuleBytes = 64 << 20

const (
	maxMemoryBytes   = 512 << 20
	maxResponseBytes = 1 << 20
	pageBytes        = 64 << 10
)

// slots keeps the time that a case is allowed from being spent waiting for a core,
// and bounds the memory of all instances together.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

type plugin struct {
	runtime wazero.Runtime
	code    wazero.CompiledModule
}

// Load compiles a module. What it holds is released once the function is unreachable.
func Load(module []byte) (scorers.PluginFunc, error) {
	if len(module) > MaxModuleBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxModuleBytes>>20)
	}
	if !bytes.HasPrefix(module, []byte(wasmMagic)) {
		return nil, notAModule(module)
	}
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(maxMemoryBytes / pageBytes).WithCloseOnContextDone(true)
	r, code, release, err := wasmrt.Compile(context.Background(), gowasm.Quicken(module), config, wasmrt.DefaultCache())
	if err != nil {
		return nil, fmt.Errorf("%w\nit must be a WebAssembly module for WASI preview 1, with at most %d MiB of memory", err, maxMemoryBytes>>20)
	}
	if err := checkInterface(code); err != nil {
		release()
		return nil, err
	}
	p := &plugin{r, code}
	runtime.AddCleanup(p, func(release func()) { release() }, release)
	return p.call, nil
}

const wasmMagic = "\x00asm"

// notAModule says what people name by mistake: a scorer's source, or the wrong build of it.
func notAModule(content []byte) error {
	switch {
	case len(content) == 0:
		return errors.New("it is empty\nbuild the plug-in again")
	case utf8.Valid(content) && !bytes.Contains(content, []byte{0}):
		return errors.New("it is text, such as a script or source code, and not a compiled WebAssembly module\n" +
			"compile it for WASI preview 1, as from Go, Rust or C, and name the .wasm file; for a script, use {type: command, command: [python3, score.py]}")
	}
	return errors.New("it is not a WebAssembly module\nbuild it for WASI preview 1, as with GOOS=wasip1 GOARCH=wasm, and name the .wasm file")
}

func checkInterface(code wazero.CompiledModule) error {
	if code.ExportedFunctions()["_start"] == nil {
		return errors.New("it exports no _start\nbuild it as a WASI program with a main function, not as a library")
	}
	for _, function := range code.ImportedFunctions() {
		if module, name, _ := function.Import(); module != wasi_snapshot_preview1.ModuleName {
			return fmt.Errorf("it imports %q from %q\na plug-in may import only from %s", name, module, wasi_snapshot_preview1.ModuleName)
		}
	}
	return nil
}

func (p *plugin) call(request []byte, timeoutSeconds float64) ([]byte, error) {
	slots <- struct{}{}
	defer func() { <-slots }()
	defer runtime.KeepAlive(p)
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(timeoutSeconds*float64(time.Second)))
	defer cancel()
	memory := memories.Get().(*memory)
	defer memory.recycle()
	var response boundedBuffer
	config := wazero.NewModuleConfig().WithName("").WithArgs("plugin").WithStdin(bytes.NewReader(request)).WithStdout(&response)
	instance, err := p.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, memory), p.code, config)
	if err == nil {
		err = instance.Close(context.Background())
	}
	exit, exited := errors.AsType[*sys.ExitError](err)
	switch {
	case response.overflowed:
		return nil, fmt.Errorf("the plug-in wrote more than %d MiB", maxResponseBytes>>20)
	case err == nil:
		return response.content, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the plug-in took more than %g seconds; raise timeout_seconds if it needs more", timeoutSeconds)
	case exited:
		return nil, fmt.Errorf("the plug-in exited with code %d; it may have failed, or needed more than %d MiB", exit.ExitCode(), maxMemoryBytes>>20)
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return nil, errors.New("the plug-in trapped: " + strings.TrimSpace(cause[strings.LastIndexByte(cause, ':')+1:]))
}

type boundedBuffer struct {
	content    []byte
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.overflowed = b.overflowed || len(b.content)+len(p) > maxResponseBytes
	if b.overflowed {
		return 0, errors.New("too long")
	}
	b.content = append(b.content, p...)
	return len(p), nil
}
