package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay/assay/examples"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a working suite and its cases",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := writeStarter(dir); err != nil {
				return err
			}
			suite := filepath.Join(dir, "suite.yaml")
			_, err := fmt.Printf("Wrote %s and its cases. Next: assay run %s\n", suite, suite)
			return err
		},
	}
}

// writeStarter writes every file or none, and overwrites nothing.
func writeStarter(dir string) error {
	starter := examples.Starter()
	entries, err := fs.ReadDir(starter, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, err := os.Lstat(filepath.Join(dir, entry.Name())); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is in the way; name an empty folder, as in `assay init evals`", filepath.Join(dir, entry.Name()))
		}
	}
	return os.CopyFS(dir, starter)
}
