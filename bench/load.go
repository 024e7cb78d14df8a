//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/bench/provider"
)

// A load is both ends of some traffic: the clients, and the upstream that answers them.
type load struct {
	name, path         string
	calls, connections int
	// pause comes between events. With none a stream arrives in one burst, which costs nginx least.
	pause  time.Duration
	events []string // one is a whole reply
	// bodies gives one client the body of each of its requests. Without it they all ask one short question.
	bodies func() (next func() []byte)
	// tls, if set, is the upstream's.
	tls *tls.Config
	// hidden, if set, is text that must not reach the upstream.
	hidden string
}

func shortQuestion() func() []byte {
	body := []byte(`{"model":"m","messages":[{"role":"user","content":"Where is my parcel?"}]}`)
	return func() []byte { return body }
}

func (l load) serve(listener net.Listener) {
	writes := []string{fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(l.events[0]), l.events[0])}
	if len(l.events) > 1 {
		writes = []string{"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"}
		for _, event := range append(l.events, "") {
			writes = append(writes, fmt.Sprintf("%x\r\n%s\r\n", len(event), event))
		}
	}
	if l.pause == 0 {
		writes = []string{strings.Join(writes, "")}
	}
	if l.tls != nil {
		listener = tls.NewListener(listener, l.tls)
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			var request fasthttp.Request
			for reader := bufio.NewReader(conn); request.Read(reader) == nil; {
				if l.hidden != "" && bytes.Contains(request.Body(), []byte(l.hidden)) {
					return // so the client gets an error
				}
				for _, data := range writes {
					time.Sleep(l.pause)
					fmt.Fprint(conn, data)
				}
			}
		}()
	}
}

// send fails unless every reply arrives byte for byte.
func (l load) send(address string) error {
	const head = "POST %s HTTP/1.1\r\nHost: proxy\r\nAuthorization: Bearer key\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
	if l.bodies == nil {
		l.bodies = shortQuestion
	}
	want, errs := strings.Join(l.events, ""), make(chan error)
	var sent atomic.Int64
	client := func() error {
		conn, err := dialWhenUp(address)
		if err != nil {
			return err
		}
		defer conn.Close()
		var response fasthttp.Response
		next := l.bodies()
		for reader := bufio.NewReader(conn); sent.Add(1) <= int64(l.calls); {
			body := next()
			request := net.Buffers{fmt.Appendf(nil, head, cmp.Or(l.path, provider.Chat), len(body)), body}
			if _, err := request.WriteTo(conn); err != nil {
				return err
			}
			if err := response.Read(reader); err != nil || string(response.Body()) != want {
				return cmp.Or(err, fmt.Errorf("the reply changed: %.300s", response.Body()))
			}
		}
		return nil
	}
	for range l.connections {
		go func() { errs <- client() }()
	}
	var first error
	for range l.connections {
		first = cmp.Or(first, <-errs)
	}
	return first
}

func dialWhenUp(address string) (conn net.Conn, err error) {
	for range 1000 {
		if conn, err = net.Dial("tcp", address); err == nil {
			return conn, conn.SetDeadline(time.Now().Add(2 * time.Minute))
		}
		time.Sleep(5 * time.Millisecond)
	}
	return nil, err
}

// freeAddress is one on loopback for another process to listen on.
func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
