//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A cost is what one whole process took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
	// serving is a proxy's CPU time without its start.
	serving time.Duration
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
	return cost{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10, 0}, nil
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

// peakOf returns the most memory that a running process has had.
func peakOf(cmd *exec.Cmd) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if err != nil || match == nil {
		return 0, errors.Join(err, fmt.Errorf("%s has ended", cmd))
	}
	peak, err := strconv.ParseInt(string(match[1]), 10, 64)
	return peak << 10, err
}

// cpuOf returns a running process's CPU time, from the clock that Linux keeps for it.
func cpuOf(cmd *exec.Cmd) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(int32(^cmd.Process.Pid<<3|2), &now) // peakOf reports a process that has ended
	return time.Duration(now.Nano())
}
