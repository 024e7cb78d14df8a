package carrier

import (
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var wsaPoll = windows.NewLazySystemDLL("ws2_32.dll").NewProc("WSAPoll")

func peekSocket(conn net.Conn) socketState {
	const pollRead, pollEnded = 0x100, 0x1 | 0x2 | 0x4
	poll := struct {
		socket           uintptr
		events, returned int16
	}{events: pollRead, returned: pollEnded}
	if raw, err := conn.(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) { // it fails only on a closed socket
			poll.socket = socket
			_, _, _ = wsaPoll.Call(uintptr(unsafe.Pointer(&poll)), 1, 0)
		})
	}
	switch {
	case poll.returned&pollEnded != 0:
		return hungUp
	case poll.returned&pollRead != 0:
		return readable
	}
	return quiet
}
