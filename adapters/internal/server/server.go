// Package server serves metrics and probes over HTTP.
package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/davit-operator/davit/internal/profiler"
)

// Pages are the sources of what a server says.
type Pages struct {
	Metrics []prometheus.Collector
	// NotReady gives the cause, or "" when ready.
	NotReady func() string
	// Live adds /live, which is Reloader's name for /healthz.
	Live    bool
	Explain Explainer
	// HookMetrics, if set, adds /metrics/hooks, /discovery and /.
	HookMetrics prometheus.Collector
	Profiler    bool
}

// New returns a server for /metrics, /healthz, /readyz and /explain.
func New(pages Pages) *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(pages.Metrics...)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.InstrumentMetricHandler(registry, promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))
	// An unreachable cluster is no reason to be killed, so liveness ignores it.
	mux.Handle("GET /healthz", probe(func() string { return "" }))
	mux.Handle("GET /readyz", probe(pages.NotReady))
	mux.Handle("GET /explain", pages.Explain)
	if pages.Live {
		mux.HandleFunc("GET /live", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "alive") })
	}
	if pages.HookMetrics != nil {
		addHookPages(mux, pages)
	}
	if pages.Profiler {
		mux.Handle("/debug/pprof/", profiler.Handler())
	}
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
}

func probe(problem func() string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if cause := problem(); cause != "" {
			http.Error(w, cause, http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	}
}
