package carrier

import (
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/run/transaction"
)

func upstreamAt(t *testing.T, url string) *upstream {
	t.Helper()
	all, err := NewUpstreams(map[string]suiteconf.Upstream{"/": {URL: url}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(all.Close)
	return all[0]
}

// waitingCall returns a call whose client is there and says nothing.
func waitingCall(t *testing.T) *call {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return &call{client: client}
}

func TestAnHTTPSUpstream(t *testing.T) {
	secure := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		provider.Streams("one ", "two")(w, provider.Call{Request: r})
	}))
	defer secure.Close()
	u, c := upstreamAt(t, secure.URL), waitingCall(t)
	var request fasthttp.RequestHeader
	request.SetRequestURI("/")
	if err := c.exchange.send(u, &request, nil, c); !strings.Contains(c.failure(err).Message, "certificate that cannot be verified") {
		t.Errorf("an unknown authority gave %v", err)
	}
	u.tls.RootCAs = x509.NewCertPool()
	u.tls.RootCAs.AddCert(secure.Certificate())
	for range 2 {
		if err := errors.Join(c.exchange.send(u, &request, nil, c), c.exchange.readHeader(false)); err != nil {
			t.Fatal(err)
		}
		if body, err := io.ReadAll(&c.exchange); string(body) != "one two" || err != nil {
			t.Errorf("got %q, %v", body, err)
		}
		c.exchange.close(c.exchange.conn.idleSince)
	}
}

// A stream has no deadline of its own: only silence counts against it.
func TestOnlySilenceEndsALongStream(t *testing.T) {
	c, conn := waitingCall(t), &upstreamConn{}
	c.exchange.conn = conn
	for tick := range 2 * int(maxSilence/tickInterval) {
		conn.heard = tick%1000 == 0
		if c.tick() != nil {
			t.Fatalf("cut after %d ticks", tick)
		}
	}
	var err error
	for range maxSilence / tickInterval {
		err = c.tick()
	}
	if !errors.Is(err, errSilent) {
		t.Errorf("an upstream that is silent for ever gave %v", err)
	}
}

func TestAVersionIsNotSentTwice(t *testing.T) {
	for _, test := range []struct{ base, target, want string }{
		{"/v1", "/v1/responses", "/v1/responses"},
		{"/openai/v1/", "/v1/responses", "/openai/v1/responses"},
		{"/v1beta", "/v1beta/models", "/v1beta/models"},
		{"/v1", "/responses", "/v1/responses"},
		{"/v1", "/v1beta/models", "/v1/v1beta/models"},
		{"/api", "/api/chat", "/api/api/chat"},
		{"", "/v1/responses", "/v1/responses"},
	} {
		base, rest := upstreamAt(t, "http://127.0.0.1:1"+test.base).target(test.target)
		if got := base + rest; got != test.want {
			t.Errorf("%s and %s gave %s", test.base, test.target, got)
		}
	}
}

func TestABodyTakesMemoryAsItArrives(t *testing.T) {
	const limit = 1 << 20
	for _, test := range []struct {
		sent, declared int
		want           error
	}{
		{0, unknownSize, nil},
		{smallBodyBytes, smallBodyBytes, nil},
		{smallBodyBytes, unknownSize, nil},
		{limit, limit, nil},
		{limit, unknownSize, nil},
		{limit + 1, unknownSize, transaction.ErrTooLarge},
		{1, limit, io.ErrUnexpectedEOF},
		{limit / 4, limit, io.ErrUnexpectedEOF},
	} {
		sent, most := strings.Repeat("0123456", limit)[:test.sent], 0
		body, err := readAll(nil, iotest.HalfReader(strings.NewReader(sent)), test.declared, limit, func(size int) error {
			most = max(most, size)
			return nil
		})
		if !errors.Is(err, test.want) || err == nil && string(body) != sent || most > 2*(test.sent+chunkBytes) {
			t.Errorf("%+v: read %d bytes with room for %d: %v", test, len(body), most, err)
		}
	}
}
