// Command assay scores what LLMs and agents say.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/report"
)

// version is set by the linker in a release build.
var version string

// An exitCode ends a command that has already said why.
type exitCode int

const (
	exitPassed exitCode = iota
	_                   // a check failed
	exitNoVerdict
)

func (c exitCode) Error() string { return fmt.Sprint("exit ", int(c)) }

func main() { os.Exit(int(execute())) }

func execute() exitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	// A closed pipe is then a write error, with an exit code of ours.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := &cobra.Command{
		Use:           "assay",
		Short:         "Score what LLMs and agents say",
		Long:          "Score what LLMs and agents say.\n\nExit codes: 0 passed, 1 a check failed, 2 no verdict.",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          onlyHelp,
	}
	root.SetVersionTemplate("assay {{.Version}}\n")
	root.AddCommand(runCommand(), validateCommand(), initCommand(), checksCommand(), gatewayCommand(), playgroundCommand(),
		viewCommand(), reportCommand(), compareCommand(), calibrateCommand(), datasetCommand(), ciCommand(), exportCommand(), serveCommand(), keysCommand(), schemaCommand(), bridgeCommand())
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitPassed
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return code
	}
	printError(err)
	return exitNoVerdict
}

func printError(err error) {
	prefix := "assay: "
	if _, ok := errors.AsType[engine.Problems](err); ok {
		prefix = ""
	}
	for line := range strings.SplitSeq(prefix+strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, report.Inert(strings.ReplaceAll(line, "\t", "  ")))
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}

// needs requires a number of arguments; the most may be -1, for any.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s, as in `%s`", what, strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}

var oneSuite = needs(1, 1, "name one suite file")

// onlyHelp has no verdict, so that a script that lost its arguments does not pass.
func onlyHelp(cmd *cobra.Command, _ []string) error { return errors.Join(cmd.Help(), exitNoVerdict) }

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: onlyHelp}
	cmd.AddCommand(commands...)
	return cmd
}
