package operator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/benbjohnson/clock"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/davit-operator/davit/adapters/internal/server"
	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

// Options are the settings of [Run].
type Options struct {
	// Config's Entropy is filled by Run. Its Namespace defaults to "default".
	Config  core.Config
	Cluster *rest.Config
	// Listen is the address for /metrics, /healthz and /readyz. Empty means none.
	Listen string
	Logger *slog.Logger
}

// Run operates on the cluster until ctx ends, and then waits briefly for writes in flight.
// It fails only at start: a cluster that is unreachable or refuses requests is reported and retried.
func Run(ctx context.Context, o Options) error {
	if err := Validate(o.Config); err != nil {
		return err
	}
	if o.Cluster == nil {
		return errors.New("no cluster is given; set Options.Cluster")
	}
	client, err := kubernetes.NewForConfig(o.Cluster)
	if err != nil {
		return fmt.Errorf("cannot use the cluster's settings: %w; check the kubeconfig", err)
	}
	o.Config.Namespace = cmp.Or(o.Config.Namespace, "default")
	host, _ := os.Hostname()
	o.Config.Leader.Identity = cmp.Or(o.Config.Leader.Identity, cmp.Or(host, "davit")+"_"+strings.ToLower(rand.Text()[:8]))
	_, _ = rand.Read(o.Config.Entropy[:]) // It never fails.
	logger, wall := cmp.Or(o.Logger, slog.Default()), clock.New()
	driver := NewDriver(o.Config, Ports{Client: client, Dynamic: dynamic.NewForConfigOrDie(o.Cluster), Server: o.Cluster.Host, Clock: wall, Note: logNotes(ctx, logger)})

	if o.Listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
		if err != nil {
			return fmt.Errorf("cannot serve metrics and probes: %w; choose another address with --listen", err)
		}
		web := server.New(driver.Metrics(), driver.NotReady)
		defer func() { _ = web.Close() }()
		go func() { _ = web.Serve(listener) }() // It ends only with Close.
		logger.Info("listening", "address", listener.Addr().String())
	}
	logger.Info("starting", "server", o.Cluster.Host, "namespaces", o.Config.Namespaces, "dryRun", o.Config.DryRun)
	if abandoned := newLoop(driver, wall).run(ctx); abandoned > 0 {
		logger.Warn("stopped before the API server had answered; the next start checks what was applied", "requests", abandoned)
		return nil
	}
	logger.Info("stopped")
	return nil
}

func logNotes(ctx context.Context, logger *slog.Logger) func(port.Note) {
	levels := [...]slog.Level{port.Debug: slog.LevelDebug, port.Info: slog.LevelInfo, port.Warning: slog.LevelWarn, port.Error: slog.LevelError}
	return func(n port.Note) {
		if n.Object == (port.Ref{}) {
			logger.Log(ctx, levels[n.Level], n.Reason, "detail", n.Message)
			return
		}
		logger.Log(ctx, levels[n.Level], n.Reason, "object", n.Object.String(), "detail", n.Message)
	}
}
