//go:build unix

package carrier

import (
	"net"
	"syscall"
)

func peekSocket(conn net.Conn) socketState {
	state := hungUp
	if raw, err := conn.(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // it fails only on a closed socket
			var b [1]byte
			// Go's sockets never block.
			if n, _, err := syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK); n > 0 {
				state = readable
			} else if err == syscall.EAGAIN || err == syscall.EINTR {
				state = quiet
			}
		})
	}
	return state
}
