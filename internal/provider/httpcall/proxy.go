package httpcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// The setting is not quoted, since it can hold a password.
var errProxySetting = errors.New("HTTPS_PROXY is not a proxy's URL; write it as in http://user:password@host:3128, with any / ? # or % in the password percent-encoded")

// Proxy returns the forward proxy that the environment names for a request, or nil for none.
func Proxy(request *http.Request) (*url.URL, error) {
	// Go passes over a setting that it cannot parse, and would connect directly.
	setting := cmp.Or(os.Getenv("HTTPS_PROXY"), os.Getenv("https_proxy"))
	if request.URL.Scheme == "https" && setting != "" && !isProxyURL(setting) {
		return nil, errProxySetting
	}
	return http.ProxyFromEnvironment(request)
}

func isProxyURL(setting string) bool {
	if !strings.Contains(setting, "://") {
		setting = "http://" + setting
	}
	address, err := url.Parse(setting)
	return err == nil && address.Hostname() != "" && strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment == ""
}

// A TunnelError is a forward proxy's refusal to connect. It holds nothing that the proxy wrote but its status.
type TunnelError struct{ Status int }

func (e *TunnelError) Error() string {
	hint := "have it allow the host, or list the host in NO_PROXY"
	if e.Status == http.StatusProxyAuthRequired || e.Status == http.StatusUnauthorized {
		hint = "check the user and password in HTTPS_PROXY"
	}
	return fmt.Sprintf("the proxy refused the connection with status %d; %s", e.Status, hint)
}

// CheckTunnel takes a proxy's answer to CONNECT.
func CheckTunnel(response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return &TunnelError{Status: response.StatusCode}
	}
	return nil
}

func onProxyConnect(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	return CheckTunnel(response)
}
