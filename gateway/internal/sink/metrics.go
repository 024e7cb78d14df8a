package sink

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/assay/assay/gateway/internal/judges"
	"github.com/assay/assay/gateway/internal/memory"
)

// Metrics are a gateway's Prometheus metrics.
type Metrics struct {
	Registry *prometheus.Registry
	// InFlight is the calls under way, and Reloads is by whether each succeeded.
	InFlight prometheus.Gauge
	Reloads  *prometheus.CounterVec
	// Recalled is by whether a message was known to be clean.
	Recalled *prometheus.CounterVec

	calls, verdicts, lostLines *prometheus.CounterVec
	dropped, writeErrors       prometheus.Counter
	duration, upstreamWait     prometheus.Histogram
}

func newMetrics(budget *memory.Budget, shared *judges.Shared) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 4, 11)})
	}
	for direction, tokens := range map[string]*atomic.Int64{"input": &shared.InputTokens, "output": &shared.OutputTokens} {
		options := prometheus.CounterOpts{Name: "assay_judge_tokens_total", Help: "Tokens that judges used.", ConstLabels: prometheus.Labels{"direction": direction}}
		with.NewCounterFunc(options, func() float64 { return float64(tokens.Load()) })
	}
	used := prometheus.GaugeOpts{Name: "assay_memory_used_bytes", Help: "How much of max_memory_mb is taken."}
	with.NewGaugeFunc(used, func() float64 { return float64(budget.Used()) })
	return &Metrics{
		Registry:     registry,
		InFlight:     with.NewGauge(prometheus.GaugeOpts{Name: "assay_calls_in_flight", Help: "Calls under way."}),
		Reloads:      counter("assay_reloads_total", "Attempts to reload the suite.", "succeeded"),
		Recalled:     counter("assay_messages_recalled_total", "Messages that were looked up among those found clean. A hit is not searched again.", "result"),
		calls:        counter("assay_calls_total", "Calls, by what became of them.", "api", "outcome"),
		verdicts:     counter("assay_verdicts_total", "Each check's verdicts, one a call.", "check", "status"),
		lostLines:    counter("assay_lines_lost_total", "Lines that never reached the log or the record.", "file"),
		dropped:      counter("assay_observations_dropped_total", "Observations dropped under overload.").WithLabelValues(),
		writeErrors:  counter("assay_write_errors_total", "Failed writes to the log or the record.").WithLabelValues(),
		duration:     seconds("assay_call_seconds", "The time that calls took in all."),
		upstreamWait: seconds("assay_upstream_seconds", "The time until the upstream's headers came."),
	}
}

func (m *Metrics) count(e *Entry) {
	m.calls.WithLabelValues(e.apiName(), string(e.Outcome)).Inc()
	m.duration.Observe(e.Duration.Seconds())
	if e.UpstreamWait > 0 {
		m.upstreamWait.Observe(e.UpstreamWait.Seconds())
	}
	for i := range e.Verdicts {
		m.verdicts.WithLabelValues(e.Verdicts[i].Check, e.Verdicts[i].Status.String()).Inc()
	}
}
