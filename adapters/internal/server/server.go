// Package server serves metrics and probes over HTTP.
package server

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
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
	// Progress, if set, adds /status/converge. With AddonOperator it also decides /readyz, and both probes answer as that tool's do.
	Progress      func(context.Context) (Progress, error)
	AddonOperator bool
	// Queues, if set, adds /queue.
	Queues func(context.Context) (string, error)
}

// Server serves /metrics, /healthz, /readyz and /explain, and what else its [Pages] have.
type Server struct {
	http.Server
	mux atomic.Pointer[http.ServeMux]
}

// New returns a server that does not listen yet.
func New(pages Pages) *Server {
	s := &Server{Server: http.Server{ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}}
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.mux.Load().ServeHTTP(w, r) })
	s.Show(pages)
	return s
}

// Show replaces the pages. It is safe while the server runs.
func (s *Server) Show(pages Pages) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(pages.Metrics...)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.InstrumentMetricHandler(registry, promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))
	// An unreachable cluster is no reason to be killed, so liveness ignores it.
	if pages.AddonOperator {
		mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
		mux.Handle("GET /readyz", &addonReadiness{progress: pages.Progress})
	} else {
		mux.Handle("GET /healthz", probe(func() string { return "" }))
		mux.Handle("GET /readyz", probe(pages.NotReady))
	}
	if pages.Progress != nil {
		mux.Handle("GET /status/converge", convergePage(pages.Progress))
	}
	if pages.Queues != nil {
		mux.Handle("GET /queue", queuePage(pages.Queues))
	}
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
	s.mux.Store(mux)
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
