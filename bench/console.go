//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"github.com/assay/assay/internal/team/api"
)

// console times what the console asks of a new server, whose store has two runs of the standard workload.
func console(server *exec.Cmd, address, key string) (err error) {
	client, clientErr := api.NewClient("http://"+address, key)
	if err := errors.Join(clientErr, server.Start()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait()) }()
	ctx := context.Background()
	runs, err := api.Call[[]api.Run](ctx, client, api.Request{Path: "runs"})
	if err != nil {
		return err
	}
	cases := "runs/" + runs[0].SessionID + "/0/cases"
	pairs := "runs/" + runs[0].SessionID + "/0/against/" + runs[1].SessionID + "/0/cases"
	for _, step := range []struct {
		name, path string
		total      int
	}{
		{"its first screen", cases, standardRows},
		{"a filter", cases + "?check=no_email", standardRows - rightCounts["no_email"]},
		{"a search", cases + "?search=CASE-99999", 1},
		{"the first screen of two runs compared", pairs, standardRows},
	} {
		start, cpu := time.Now(), cpuOf(server)
		page, err := api.Call[struct{ Total int }](ctx, client, api.Request{Path: step.path})
		if err != nil {
			return err
		}
		if page.Total != step.total {
			return fmt.Errorf("%s: got %d cases, want %d", step.name, page.Total, step.total)
		}
		took, used := time.Since(start), cpuOf(server)-cpu
		peak, err := peakOf(server)
		if err != nil {
			return err
		}
		fmt.Printf("  the console: %s %.2f s (CPU %.2f s); the server's peak so far %d MiB\n", step.name, took.Seconds(), used.Seconds(), peak>>20)
	}
	return nil
}
