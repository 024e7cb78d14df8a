//go:build unix

package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/testenv"
)

// thisHost leads to this machine, and unlike 127.0.0.1 is not exempt from a proxy.
const thisHost = "0.0.0.0"

// behindPrivateCA puts TLS in front of a server. It returns the new URL, and the file of the CA.
func behindPrivateCA(t *testing.T, plainURL string) (secureURL, caFile string) {
	t.Helper()
	target, _ := url.Parse(plainURL)
	caFile = testenv.Certificate(t, thisHost)
	secureURL = serveTLS(t, caFile, httputil.NewSingleHostReverseProxy(target))
	return strings.Replace(secureURL, "127.0.0.1", thisHost, 1), caFile
}

func serveTLS(t *testing.T, certificateFile string, handler http.Handler) (secureURL string) {
	t.Helper()
	certificate, err := tls.LoadX509KeyPair(certificateFile, certificateFile)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func unusedAddress(t *testing.T) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// startTinyproxy returns its address, and a count of the tunnels that it has opened.
func startTinyproxy(t *testing.T) (address string, tunnels func() int) {
	t.Helper()
	dir, listen := t.TempDir(), unusedAddress(t)
	settings := fmt.Sprintf("Listen 127.0.0.1\nPort %d\nTimeout 60\nBasicAuth ann opensesame\nLogLevel Connect\nLogFile %q\n", listen.Port, filepath.Join(dir, "log"))
	proxy := exec.CommandContext(t.Context(), testenv.Program(t, "tinyproxy"), "-d", "-c", writeFile(t, dir, "conf", settings))
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = proxy.Wait() })
	eventually(t, "the proxy to listen", func() bool {
		conn, err := net.Dial("tcp", listen.String())
		return err == nil && conn.Close() == nil
	})
	return listen.String(), func() int { return strings.Count(readFile(t, dir, "log"), "Established connection") }
}

func assayWith(t *testing.T, environment []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "assay", args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, environment...)
	return cmd
}

func TestThroughAForwardProxy(t *testing.T) {
	address, tunnels := startTinyproxy(t)
	model := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		if call.Header.Get("Proxy-Authorization") != "" {
			t.Error("the proxy's credentials reached the upstream")
		}
		provider.Reply{Text: []string{"Mail ann@", "example.org"}}.Serve(w, call)
	})
	defer model.Close()
	upstream, caFile := behindPrivateCA(t, model.URL)
	trusted, proxy := "SSL_CERT_FILE="+caFile, "HTTPS_PROXY=http://ann:opensesame@"+address
	wrongPassword := "HTTPS_PROXY=http://ann:opensesame2@" + address

	for name, test := range map[string]struct {
		environment []string
		want        string
		tunnels     int
	}{
		"two calls share a tunnel": {[]string{trusted, proxy}, "[REDACTED]", 1},
		"with no scheme":           {[]string{trusted, "https_proxy=ann:opensesame@" + address}, "[REDACTED]", 1},
		"NO_PROXY":                 {[]string{trusted, proxy, "NO_PROXY=example.org," + thisHost}, "[REDACTED]", 0},
		"a CA that is not trusted": {[]string{proxy}, "name that CA's file in SSL_CERT_FILE", 2},
		"a wrong password":         {[]string{trusted, wrongPassword}, "check the user and password in HTTPS_PROXY", 0},
		"a proxy that is down":     {[]string{trusted, "HTTPS_PROXY=http://ann:opensesame@" + unusedAddress(t).String()}, "The proxy in HTTPS_PROXY cannot be reached", 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir, before := t.TempDir(), tunnels()
			suite := writeFile(t, dir, "suite.yaml", "gateway: {log: log.jsonl}\nchecks: [{type: no_personal_data, action: redact}]")
			g := startCommand(t, assayWith(t, test.environment, "gateway", suite, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--upstream", upstream))
			_, whole := post(t, g.url+provider.Chat, "{}")
			_, streamed := post(t, g.url+provider.Chat, `{"stream":true}`)
			holds(t, whole, test.want)
			holds(t, streamed, test.want)
			if err := g.Process.Signal(syscall.SIGINT); err != nil || g.Wait() != nil {
				t.Fatal(err, g.ProcessState)
			}
			if all := whole + streamed + g.said + readFile(t, dir, "log.jsonl"); strings.Contains(all, "opensesame") || tunnels()-before != test.tunnels {
				t.Errorf("%d tunnels, and %s", tunnels()-before, all)
			}
		})
	}

	t.Run("a setting that is no URL", func(t *testing.T) {
		suite := writeFile(t, t.TempDir(), "suite.yaml", "checks: [{type: no_secrets}]")
		for _, password := range []string{"open/sesame", "1/sesame", "1#sesame", "open%sesame"} {
			said, err := assayWith(t, []string{"HTTPS_PROXY=http://ann:" + password + "@" + address},
				"gateway", suite, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--upstream", upstream).CombinedOutput()
			if err == nil || !strings.Contains(string(said), "HTTPS_PROXY is not a proxy's URL") || strings.Contains(string(said), "sesame") {
				t.Errorf("%s: %v, %s", password, err, said)
			}
		}
	})

	for name, suite := range map[string]string{
		"a target": "target: {url: '" + upstream + provider.Chat + "', max_retries: 0}\ncases: [{input: Hello}]\nchecks: [{type: contains, values: [Mail]}]",
		"a judge": "judge: {model: 'openai:/small', base_url: '" + upstream + "/v1', max_retries: 0}\ncases: [{output: Hello}]\n" +
			"checks: [{type: guidelines, guidelines: [Be polite]}]",
	} {
		t.Run(name, func(t *testing.T) {
			run := func(proxy string) string {
				said, _ := assayWith(t, []string{trusted, proxy, "OPENAI_API_KEY=unused"}, "run", writeFile(t, t.TempDir(), "suite.yaml", suite), "--output", "-").CombinedOutput()
				return string(said)
			}
			tunnelsBefore, callsBefore := tunnels(), len(model.Calls())
			said := run(proxy)
			if tunnels() == tunnelsBefore || len(model.Calls()) == callsBefore {
				t.Error("no call came through the proxy:", said)
			}
			said = run(wrongPassword)
			if !strings.Contains(said, "check the user and password in HTTPS_PROXY") || strings.Contains(said, "opensesame") {
				t.Error(said)
			}
		})
	}
}
