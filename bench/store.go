//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/assay/assay/internal/team/api"
)

// store times the standard workload as a dataset test, through a server.
func (b bench) store() error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	home := "ASSAY_HOME=" + filepath.Join(b.scratch, "served")
	assay := func(environment []string, args ...string) *exec.Cmd {
		cmd := exec.Command(b.assay, args...)
		cmd.Dir, cmd.Env = b.scratch, append(os.Environ(), environment...)
		return cmd
	}
	key, keyErr := assay([]string{home}, "keys", "create", "--scopes", "admin").Output()
	server := assay([]string{home}, "serve", "--listen", address)
	if err := errors.Join(keyErr, b.makeCases(standardRows), os.WriteFile(filepath.Join(b.scratch, "gate.yaml"), []byte("dataset: standard"), 0o600), server.Start()); err != nil {
		return err
	}
	client := []string{"ASSAY_API_URL=http://" + address, "ASSAY_API_TOKEN=" + strings.TrimSpace(string(key))}
	imported, importErr := measure(assay(client, "dataset", "import", "cases.jsonl", "--name", "standard"), 0)
	publishErr := assay(client, "dataset", "publish", "standard", "--suite", b.standardSuite()).Run()
	costs, err := medians(3, func() (cost, error) { return measure(assay(client, "ci", "gate.yaml", "--output", "gate"), 1) })
	peak, peakErr := peakOf(server)
	var receipt api.Receipt
	content, _ := os.ReadFile(filepath.Join(b.scratch, "gate", "ci-session.json"))
	if err := errors.Join(importErr, publishErr, err, peakErr, server.Process.Signal(syscall.SIGTERM), server.Wait(), json.Unmarshal(content, &receipt)); err != nil {
		return err
	}
	for name, want := range rightCounts {
		if got := receipt.Tests[0].Checks[name]; got.Passed != want || got.Provenance != api.ServerScored {
			return fmt.Errorf("%s: got %+v", name, got)
		}
	}
	fmt.Printf("The standard workload as a dataset of %d rows, through a server; the right counts\n  import %.1f s; the whole of assay ci %.1f s (median of 3); the server's peak %d MiB\n",
		standardRows, imported.wall.Seconds(), costs[0].wall.Seconds(), peak>>20)
	return console(assay([]string{home}, "serve", "--listen", address), address, string(key))
}
