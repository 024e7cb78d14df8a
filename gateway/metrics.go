package gateway

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	registry                              *prometheus.Registry
	calls, verdicts, judgeTokens, reloads *prometheus.CounterVec
	dropped, writeErrors                  prometheus.Counter
	inFlight                              prometheus.Gauge
	duration, upstreamWait                prometheus.Histogram
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 4, 11)})
	}
	return &metrics{
		registry:     registry,
		calls:        counter("assay_calls_total", "Calls, by what became of them.", "api", "outcome"),
		verdicts:     counter("assay_verdicts_total", "Each check's verdicts, one a call.", "check", "status"),
		judgeTokens:  counter("assay_judge_tokens_total", "Tokens that judges used.", "direction"),
		reloads:      counter("assay_reloads_total", "Attempts to reload the suite.", "succeeded"),
		dropped:      counter("assay_observations_dropped_total", "Observations dropped under overload.").WithLabelValues(),
		writeErrors:  counter("assay_write_errors_total", "Failed writes to the log or the record.").WithLabelValues(),
		inFlight:     with.NewGauge(prometheus.GaugeOpts{Name: "assay_calls_in_flight", Help: "Calls under way."}),
		duration:     seconds("assay_call_seconds", "The time that calls took in all."),
		upstreamWait: seconds("assay_upstream_seconds", "The time until the upstream's headers came."),
	}
}

func (m *metrics) count(d *decision) {
	m.calls.WithLabelValues(d.apiName(), string(d.outcome)).Inc()
	m.duration.Observe(d.duration.Seconds())
	if d.upstreamWait > 0 {
		m.upstreamWait.Observe(d.upstreamWait.Seconds())
	}
	for i := range d.verdicts {
		m.verdicts.WithLabelValues(d.verdicts[i].Check, d.verdicts[i].Status.String()).Inc()
	}
}
