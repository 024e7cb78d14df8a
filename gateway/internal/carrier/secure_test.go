package carrier

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"testing"
)

// securePair returns the two ends of a connection, and what lies under the server.
func securePair(t *testing.T) (client secureConn, server *tls.Conn, under *gatherer) {
	t.Helper()
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	near, far := net.Pipe()
	t.Cleanup(func() { _ = near.Close() })
	under = &gatherer{Conn: far}
	server = tls.Server(under, &tls.Config{Certificates: lender.TLS.Certificates, SessionTicketsDisabled: true})
	client.under = &gatherer{Conn: near}
	client.Conn = tls.Client(client.under, &tls.Config{InsecureSkipVerify: true})
	shaken := make(chan error)
	go func() { shaken <- server.Handshake() }()
	if err := errors.Join(client.Handshake(), <-shaken); err != nil {
		t.Fatal(err)
	}
	return client, server, under
}

func TestRecordsThatArriveTogetherAreReadTogether(t *testing.T) {
	for name, test := range map[string]struct {
		// split is how many bytes of the last record come in a later write. spoils changes its last byte.
		split  int
		spoils bool
		reads  []string
	}{
		"whole":          {reads: []string{"one two three"}},
		"the last split": {split: 5, reads: []string{"one two ", "three"}},
		"the last bad":   {spoils: true, reads: []string{"one two "}},
	} {
		t.Run(name, func(t *testing.T) {
			client, server, under := securePair(t)
			under.gathered = make([]byte, 0, 1024)
			for _, record := range []string{"one ", "two ", "three"} {
				if _, err := io.WriteString(server, record); err != nil {
					t.Fatal(err)
				}
			}
			sent := under.gathered
			if test.spoils {
				sent[len(sent)-1]++
			}
			go func() {
				_, _ = under.Conn.Write(sent[:len(sent)-test.split])
				if test.split > 0 {
					_, _ = under.Conn.Write(sent[len(sent)-test.split:])
				}
				_ = under.Close()
			}()
			buffer := make([]byte, 100)
			for _, want := range test.reads {
				if n, err := client.Read(buffer); err != nil || string(buffer[:n]) != want {
					t.Fatalf("got %q and %v, want %q", buffer[:n], err, want)
				}
			}
			n, err := client.Read(buffer)
			if n > 0 || err == nil || errors.Is(err, io.EOF) == test.spoils {
				t.Errorf("at the end, got %q and %v", buffer[:n], err)
			}
		})
	}
}
