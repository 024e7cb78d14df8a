//go:build unix

package process

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// holdsInput reports whether a pipe has bytes that nothing has read.
func holdsInput(pipe *os.File) bool {
	waiting := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}
	for {
		_, err := unix.Poll(waiting, 0)
		if !errors.Is(err, unix.EINTR) {
			return waiting[0].Revents&unix.POLLIN != 0
		}
	}
}
