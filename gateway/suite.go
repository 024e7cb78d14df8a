package gateway

import (
	"cmp"
	"errors"
	"net"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/engine/judge"
	"github.com/assay/assay/gateway/internal/aws"
	"github.com/assay/assay/gateway/internal/carrier"
	"github.com/assay/assay/gateway/internal/cleared"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/internal/run/transaction"
)

func loadSuite(path string) (*suitefile.File, error) {
	return suitefile.Load(path, engine.Options{Gateway: true})
}

func settingsOf(file *suitefile.File) *engine.Gateway {
	return cmp.Or(file.Program.Suite().Gateway, &engine.Gateway{})
}

// adopt makes a suite the one that new calls begin under. After an error the old one stays.
func (g *Gateway) adopt(file *suitefile.File) error {
	settings := settingsOf(file)
	byPrefix, _ := suiteconf.Upstreams(settings.Upstream) // the engine has checked it
	if g.config.Upstream != "" {
		byPrefix = map[string]suiteconf.Upstream{"/": {URL: g.config.Upstream}}
	}
	upstreams, upstreamErr := carrier.NewUpstreams(byPrefix)
	client, judgeErr := judge.New(file.Program, judge.Options{Header: g.proxy.JudgeHeader()})
	certificate, certificateErr := readCertificate(g.config)
	if err := errors.Join(upstreamErr, judgeErr, certificateErr); err != nil {
		return err
	}
	if upstreams.LoopsTo(g.proxyListener.Addr().(*net.TCPAddr)) {
		return errors.New("the upstream is the gateway's own address; set it to the provider's, and give the gateway's to the app")
	}
	if upstreams.Signs() && g.config.SignToken == "" && !isLoopback(g.proxyListener) {
		return errors.New("with sign: aws anyone who reaches the gateway could use its keys, and it does not listen on loopback; set ASSAY_SIGN_TOKEN")
	}
	if err := g.sink.Open(outputPath(file, settings.Log), outputPath(file, settings.Record)); err != nil {
		return err
	}
	policy := transaction.NewPolicy(file.Program)
	policy.AWS = aws.Codec{}
	suite := &carrier.Suite{
		Suite: sink.Suite{
			Hash:     file.Hash(),
			Judges:   g.judges.NewPanel(client, suites.Concurrency(file.Program)),
			Logged:   settings.Log != "",
			Recorded: settings.Record != "",
		},
		Policy:    policy,
		SignToken: g.config.SignToken,
		Upstreams: upstreams,
	}
	// What the old suite found clean says nothing of this one. Without a table, every message is searched.
	recalled := g.sink.Metrics.Recalled
	if table, err := cleared.New(recalled.WithLabelValues("hit"), recalled.WithLabelValues("miss")); err == nil {
		suite.Cleared = table
	}
	g.certificate.Store(certificate)
	if old := g.proxy.SetSuite(suite); old != nil {
		closeIdle(old)
	}
	return describe(suite, g.config.Diagnostics)
}

func outputPath(file *suitefile.File, setting string) string {
	switch setting {
	case "":
		return ""
	case suitefile.Stdio:
		return sink.Stdout
	}
	return file.Resolve(setting)
}

// closeIdle lets go of a suite's idle connections. Calls under way may still use it.
func closeIdle(suite *carrier.Suite) {
	suite.Judges.Close()
	suite.Upstreams.Close()
}
