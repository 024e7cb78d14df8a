//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// A cost is what one whole process took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

func (c cost) peakMiB() float64 { return float64(c.peakBytes) / (1 << 20) }

// measure runs a command that must exit with the given code. Linux counts this
// process's own peak memory as the least that a child can have, so keep it small.
func measure(cmd *exec.Cmd, code int) (cost, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil || state.ExitCode() != code {
		return cost{}, fmt.Errorf("%s: want exit code %d: %w\n%s", cmd, code, err, &stderr)
	}
	return cost{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// medians runs the contenders in turn, so that a busy spell falls on them all,
// and returns each one's median round.
func medians(rounds int, contenders ...func() (cost, error)) ([]cost, error) {
	costs := make([][]cost, len(contenders))
	for range rounds {
		for i, run := range contenders {
			c, err := run()
			if err != nil {
				return nil, err
			}
			costs[i] = append(costs[i], c)
		}
	}
	var middle []cost
	for _, all := range costs {
		slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		middle = append(middle, all[rounds/2])
	}
	return middle, nil
}
