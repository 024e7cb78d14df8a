package gateway

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
)

func TestMistakesInTheGatewaysSettings(t *testing.T) {
	for settings, want := range map[string]string{
		`gateway: {record: false}`:                  `"record" must be a file's name, not false`,
		`gateway: {record: Off}`:                    "remove it to keep no record",
		`gateway: {log: true}`:                      "write log: decisions.jsonl",
		`gateway: {upstream: {"/a/*": "http://a"}}`: `the prefix "/a/*" cannot hold *`,
		`gateway: {mcp: ["http://a/mcp"]}`:          "with no host",
		`upstream: http://a`:                        `it belongs under "gateway"`,
		`action: observe`:                           `it belongs under "checks"`,
	} {
		_, err := engine.Parse("suite.yaml", []byte(settings+"\nchecks: [{type: no_secrets}]"), engine.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "suite.yaml:1:") {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestTheGatewaySaysWhereCallsGoAndWhatChoosesChecks(t *testing.T) {
	t.Setenv("PRIVATE_URL", "http://127.0.0.1:1/opensesame")
	var said strings.Builder
	r := newRigWith(t, `gateway:
  upstream:
    /: UPSTREAM/
    /v1: UPSTREAM/v1
    /mcp: UPSTREAM/mcp
    /local: {url: "UPSTREAM", strip_prefix: true}
    /private: {url: "${PRIVATE_URL}", strip_prefix: true}
checks:
  - {type: no_secrets, when: {field: header.X-Team, in: [a]}}
  - {type: is_json, when: {field: x-team, in: [a]}}
`, Config{Diagnostics: &said})
	r.holds(strings.ReplaceAll(said.String(), r.upstream.URL, "UPSTREAM"),
		"\n/… goes to UPSTREAM/…\n",
		"/v1/… goes to UPSTREAM/v1/…\n",
		"/mcp/… goes to UPSTREAM/mcp/mcp/…\n",
		"/local/… goes to UPSTREAM/…\n",
		"/private/… goes to ${PRIVATE_URL}/…\n",
		"chosen by header.x-team\n",
		`"x-team" leaves no call out`)
}

func TestAReloadSaysWhatNeedsARestart(t *testing.T) {
	const checks = "checks: [{type: no_secrets}]"
	var said strings.Builder
	r := newRigWith(t, checks, Config{Diagnostics: &said})
	for setting, needsRestart := range map[string]bool{
		"max_memory_mb: 100":  true,
		"max_body_mb: 1":      false,
		"listen: 127.0.0.1:1": false, // the rig's own address overrides it
	} {
		said.Reset()
		r.writeSuite("  " + setting + "\n" + checks)
		if err := r.gateway.Reload(); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(said.String(), "until a restart") != needsRestart {
			t.Errorf("%s: said %s", setting, &said)
		}
	}
}

func TestTheGatewayIsNotItsOwnUpstream(t *testing.T) {
	r := newRig(t, "checks: [{type: no_secrets}]")
	_, port, _ := net.SplitHostPort(r.gateway.proxyListener.Addr().String())
	for upstream, loops := range map[string]bool{
		r.url + "/v1":              true,
		"http://localhost:" + port: true,
		"http://127.0.0.2:" + port: false,
		`{/a: {url: "` + r.url + `", strip_prefix: true}, /: "UPSTREAM"}`: false,
	} {
		r.writeSuite("gateway:\n  upstream: " + upstream + "\nchecks: [{type: no_secrets}]")
		err := r.gateway.Reload()
		if (err != nil) != loops || loops && !strings.Contains(err.Error(), "own address") {
			t.Errorf("%s: got %v", upstream, err)
		}
	}
}

func TestARefusalNamesTheSettingOrAddressThatWasMeant(t *testing.T) {
	r := newRig(t, "checks: [{type: no_secrets}]")
	r.holds(r.call("/mcp", "{}").body, "gateway.mcp")
	r.holds(r.call("GET /healthz", "").body, "admin address")
	r.writeSuite("  record: " + filepath.Join("missing", "traffic.jsonl") + "\nchecks: [{type: no_secrets}]")
	if err := r.gateway.Reload(); err == nil || !strings.Contains(err.Error(), "gateway.record") {
		t.Error(err)
	}
}
