//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/assay/assay/bench/provider"
)

const overloadCap = 1 << 30

// overloadSuite searches and redacts each request, and holds each stream.
const overloadSuite = `checks:
  - {type: no_personal_data, stage: both, action: redact}
  - {type: not_contains, values: [PIANO-7741], stage: both}
  - {type: contains, values: [parcel]}`

// An overload is many calls at once, together far larger than the gateway's memory.
type overload struct {
	name  string
	calls int
	// body is all that each call sends, of the size that it declares.
	body     string
	declared int
}

// overload shows that each call gets its reply or a clear refusal, and that the gateway lives.
func (b bench) overload() error {
	const megabyte = 1_000_000
	request := func(size int) string {
		return `{"messages":[{"role":"user","content":"I am ann@example.org.\n` + strings.Repeat(prose, size/len(prose)) + `"}]}`
	}
	streamRequest, large := `{"stream":true}`, request(20*megabyte)
	delta := provider.Reply{Text: []string{prose}}.Events(provider.Chat)
	stream := delta[0] + strings.Repeat(delta[1], 50*megabyte/len(delta[1])) + strings.Join(delta[2:], "")
	whole := provider.Reply{Text: []string{prose}}.Whole(provider.Chat)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	go func() { _ = http.Serve(listener, discardsRequests(len(streamRequest), stream, whole)) }()

	fmt.Printf("The gateway overloaded, with default settings, under a cap of %d GiB\n", overloadCap>>30)
	for _, o := range []overload{
		{"200 uploads of 60 MB that stall at once", 200, "{", 60 * megabyte},
		{"200 uploads of 60 MB that stall at 10 MB", 200, large[:10*megabyte], 60 * megabyte},
		{"100 requests of 20 MB", 100, large, len(large)},
		{"20 held streams of 50 MB", 20, streamRequest, len(streamRequest)},
	} {
		if err := b.overloadOnce(o, listener.Addr().String(), stream, whole); err != nil {
			return fmt.Errorf("%s: %w", o.name, err)
		}
	}
	return nil
}

// discardsRequests tells a request for the stream by its size.
func discardsRequests(streamRequestSize int, stream, whole string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if size, _ := io.Copy(io.Discard, r.Body); size == int64(streamRequestSize) {
			provider.Streams(stream)(w, provider.Call{})
		} else {
			provider.Sends(http.StatusOK, whole)(w, provider.Call{})
		}
	}
}

func (b bench) overloadOnce(o overload, upstream string, replies ...string) error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	gateway, err := b.gatewayOn(overloadSuite, address, &url.URL{Scheme: "http", Host: upstream})
	if err != nil {
		return err
	}
	cmd := exec.Command("prlimit", append([]string{fmt.Sprint("--data=", overloadCap)}, gateway.Args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	outcomes, conns, loadErr := o.run(address, replies)
	// Any uploads are still stalled.
	after, afterConns, afterErr := overload{calls: 1, body: "{}", declared: 2}.run(address, replies)
	if afterErr == nil && after[replied] != 1 {
		afterErr = fmt.Errorf("an ordinary call afterwards got %v", after)
	}
	for _, conn := range append(conns, afterConns...) {
		_ = conn.Close()
	}
	peak, peakErr := peakOf(cmd)
	if err := errors.Join(loadErr, afterErr, peakErr, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
		return fmt.Errorf("%w\n%.600s", err, &stderr)
	}
	var counts []string
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		counts = append(counts, fmt.Sprint(outcomes[outcome], " ", outcome))
	}
	fmt.Printf("  %-41s peak %d MiB; %s\n", o.name, peak>>20, strings.Join(counts, ", "))
	return nil
}

const replied = "replied"

// run makes all the calls at once, and counts their outcomes. It leaves their connections open.
func (o overload) run(address string, replies []string) (outcomes map[string]int, conns []net.Conn, failure error) {
	outcomes = map[string]int{}
	var mu sync.Mutex
	var calls sync.WaitGroup
	for range o.calls {
		conn, err := dialWhenUp(address)
		if err != nil {
			calls.Wait()
			return nil, conns, err
		}
		conns = append(conns, conn)
		calls.Go(func() {
			outcome, err := o.call(conn, replies)
			mu.Lock()
			defer mu.Unlock()
			outcomes[outcome]++
			failure = cmp.Or(failure, err)
		})
	}
	calls.Wait()
	return outcomes, conns, failure
}

var keepAlives = regexp.MustCompile(`^(: .*\n)+`)

// call sends everything before it reads, as most clients do.
func (o overload) call(conn net.Conn, replies []string) (outcome string, err error) {
	head := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: proxy\r\nContent-Length: %d\r\n\r\n", provider.Chat, o.declared)
	if _, err := io.Copy(conn, io.MultiReader(strings.NewReader(head), strings.NewReader(o.body))); err != nil {
		return "", err
	}
	if len(o.body) < o.declared {
		return "stalled", nil
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var body strings.Builder
	if _, err := io.Copy(&body, response.Body); err != nil {
		return "", err
	}
	got := body.String()
	got = got[len(keepAlives.FindString(got)):]
	switch {
	case slices.Contains(replies, got):
		return replied, nil
	case strings.Contains(got, "assay_overloaded") && (response.StatusCode == http.StatusOK || response.Header.Get("Retry-After") != ""):
		return "refused as overloaded", nil
	}
	return "", fmt.Errorf("neither the reply nor a clear refusal: %d %.300s", response.StatusCode, got)
}
