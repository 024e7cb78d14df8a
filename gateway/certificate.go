package gateway

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/assay/assay/gateway/internal/carrier"
)

// readCertificate returns nil for a gateway that speaks plain HTTP.
func readCertificate(config Config) (*tls.Certificate, error) {
	if config.TLSCert == "" && config.TLSKey == "" {
		return nil, nil
	}
	if config.TLSCert == "" || config.TLSKey == "" {
		return nil, errors.New("TLS needs a certificate and its key; give both --tls-cert and --tls-key")
	}
	certificate, err := tls.LoadX509KeyPair(config.TLSCert, config.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s, which must both be PEM files: %w", config.TLSCert, config.TLSKey, err)
	}
	return &certificate, nil
}

// clients returns the proxy's listener, with TLS if there is a certificate.
func (g *Gateway) clients() net.Listener {
	plain := carrier.Listener{Listener: g.proxyListener}
	if g.certificate.Load() == nil {
		return plain
	}
	latest := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return g.certificate.Load(), nil }
	return carrier.TLSListener{Listener: plain, Config: &tls.Config{GetCertificate: latest, NextProtos: []string{"http/1.1"}}}
}
