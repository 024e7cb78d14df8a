//go:build !linux || !(amd64 || arm64) || race

package gateway

import "net"

func newSocket(conn net.Conn) net.Conn { return conn }
