// Command wasirun runs a wasip1 test binary under wazero, rewritten as the engine's module is: go test -exec wasirun.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/assay/assay/internal/core/gowasm"
)

func main() {
	err := run(context.Background(), os.Args[1:])
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		os.Exit(int(exit.ExitCode()))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "wasirun:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("usage: wasirun MODULE [ARGUMENT...]")
	}
	binary, readErr := os.ReadFile(filepath.Clean(args[0]))
	dir, dirErr := os.Getwd()
	if err := errors.Join(readErr, dirErr); err != nil {
		return err
	}
	binary, err := gowasm.RestoreLoops(binary)
	if err != nil {
		return err
	}
	runtime := wazero.NewRuntime(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	_, err = runtime.InstantiateWithConfig(ctx, binary, wazero.NewModuleConfig().
		WithArgs(args...).WithStdout(os.Stdout).WithStderr(os.Stderr).
		WithEnv("PWD", dir).WithFSConfig(wazero.NewFSConfig().WithDirMount("/", "/")).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep())
	return err
}
