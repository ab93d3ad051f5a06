package operator

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/davit-operator/davit/adapters/internal/debug"
	"github.com/davit-operator/davit/adapters/internal/metrics"
	"github.com/davit-operator/davit/adapters/internal/server"
	"github.com/davit-operator/davit/internal/hook/status"
)

// servers close in the order in which they were opened, so the debug socket is the last to go.
type servers []func()

func (s *servers) start(web *http.Server, listener net.Listener) {
	go func() { _ = web.Serve(listener) }() // It ends only with Close.
	*s = append(*s, func() {
		_ = web.Close()
		_ = listener.Close() // Serve may not have begun.
	})
}

func (s *servers) close() {
	for _, stop := range *s {
		stop()
	}
}

func (o *Options) metricsPrefix() string { return cmp.Or(o.Config.Hooks.MetricsPrefix, "davit_") }

// measureWire returns the series about HTTP requests that the users of other tools expect.
func (o *Options) measureWire() prometheus.Collector {
	wire := new(metrics.Store)
	if standsInForReloader(o.Config) {
		o.Cluster.Wrap(wire.Transport)
	}
	if o.Config.Hooks.Dir != "" {
		o.Cluster.Wrap(wire.ClientTransport(o.metricsPrefix()))
	}
	return wire
}

func (s *servers) servePages(ctx context.Context, o Options, l *loop, wire prometheus.Collector) error {
	if o.Listen == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		setting := "--listen"
		if standsInForShellOperator(o.Config) {
			setting = "--listen-address and --listen-port"
		} else if o.Config.Restart.Peers.StandIn {
			setting = "DAVIT_LISTEN"
		}
		return fmt.Errorf("cannot serve metrics and probes: %w; choose another address with %s", err, setting)
	}
	pages := server.Pages{
		Metrics: []prometheus.Collector{l.driver.Metrics(), wire}, NotReady: l.notReady,
		Explain: l.explainer(o.Config), Live: standsInForReloader(o.Config), Profiler: o.Profiler,
	}
	if o.Config.Hooks.Dir != "" {
		pages.Metrics, pages.HookMetrics = append(pages.Metrics, metrics.LiveTicks(o.metricsPrefix(), l.clock)), l.driver.HookMetrics()
	}
	s.start(server.New(pages), listener)
	o.Logger.Info("listening", "address", listener.Addr().String())
	return nil
}

func (s *servers) serveDebug(ctx context.Context, o Options, l *loop) error {
	var level *debug.Level
	if o.Debug.Level != nil {
		level = debug.NewLevel(o.Debug.Level, o.Logger, l.clock)
	}
	api := debug.Handler(l.hookStatus, level)
	start := func(listener net.Listener) {
		s.start(&http.Server{Handler: api, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}, listener)
	}
	if o.Debug.Address != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Debug.Address)
		if err != nil {
			return fmt.Errorf("cannot serve the debug API: %w; choose another address with --debug-http-addr", err)
		}
		start(listener)
		o.Logger.Warn("serving the debug API over TCP", "address", listener.Addr().String(),
			"detail", "whoever can connect can read all snapshots, with any Secrets in them")
	}
	if o.Debug.Socket != "" {
		listener, err := debug.Listen(ctx, o.Debug.Socket)
		if err != nil {
			return fmt.Errorf(`cannot open the debug socket: %w; give --debug-unix-socket a path in a writable folder, or "" for no socket`, err)
		}
		start(listener)
		o.Logger.Info("serving the debug API", "socket", o.Debug.Socket)
	}
	return nil
}

// hookStatus is safe for concurrent use. The loop only takes the status, and the caller encodes it.
func (l *loop) hookStatus(ctx context.Context) (now *status.Status, err error) {
	_, err = l.ask(ctx, func() string {
		now = l.driver.engine.HookStatus()
		return ""
	})
	return now, err
}
