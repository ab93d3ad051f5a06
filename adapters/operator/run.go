package operator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/davit-operator/davit/adapters/internal/webhook"
	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

// Options are the settings of [Run].
type Options struct {
	// Config's Entropy is filled by Run. Its Namespace defaults to "default",
	// its Hooks.Zone to the local one, and its Leader.Identity to the host name with a random suffix.
	Config  core.Config
	Cluster *rest.Config
	// Listen is the address for metrics, probes and /explain. Empty means none.
	Listen string
	// PostURL gets each [port.Post], through PostProxy if that is set. Neither is ever logged.
	PostURL, PostProxy string
	Webhooks           Webhooks
	// ApplyCRD creates or updates the CRD of QuarksStatefulSets at start.
	ApplyCRD bool
	Logger   *slog.Logger
	// Processes says how hooks are run. Its Logger defaults to the one above.
	Processes Processes
	// Patcher, unless it is zero, gives the operations in patch files a client of their own.
	Patcher ClientLimits
	Debug   Debug
	// Profiler adds Go's profiler at Listen.
	Profiler bool
}

// Run operates on the cluster until ctx ends, and then waits for running hooks, Helm calls and its last writes, for 30s at most.
// In addon-operator's place it also ends when it loses the Lease.
// It fails only at start, or with [ErrHookCutShort]: a cluster that is unreachable or refuses requests is reported and retried.
func Run(ctx context.Context, o Options) error {
	if err := o.complete(); err != nil {
		return err
	}
	wire := o.measureWire()
	ports, err := connect(o.Cluster)
	if err != nil {
		return err
	}
	var web servers
	defer web.close()
	if err := o.load(ctx, &web); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ports.Note, ports.Processes = logNotes(ctx, o.Logger), o.Processes
	if standsInForAddonOperator(o.Config) {
		ports.Note = stopOnceDeposed(ports.Note, stop)
	}
	if o.PostURL != "" {
		sender := webhook.New(o.PostURL, o.PostProxy)
		defer sender.Close()
		if ports.Post = sender.Post; sender.Problem != nil {
			o.Logger.Warn("nothing can be posted", "detail", sender.Problem.Error())
		}
	}
	l := newLoop(o.Config, ports)
	if err := l.driver.connectFurther(o); err != nil {
		return err
	}
	sets := l.followStatefulSets(o)
	if err := l.serveWebhooks(o, ports, sets); err != nil {
		return err
	}
	defer l.webhooks.close()
	if err := web.servePages(ctx, o, l.pages(o, wire)); err != nil {
		return err
	}
	if err := web.serveDebug(ctx, o, l.debugAPI(o)); err != nil {
		return err
	}
	endDump, err := l.keepQueueFile(o.Debug.QueueFile, o.Logger)
	if err != nil {
		return err
	}
	defer endDump()
	return l.operate(ctx, o, sets)
}

// load reads the hooks and the modules. Those may be many, so probes are answered meanwhile.
func (o *Options) load(ctx context.Context, web *servers) error {
	if hasModules(o.Config) {
		if err := web.servePages(ctx, *o, o.loadingPages()); err != nil {
			return err
		}
	}
	if err := LoadHooks(ctx, &o.Config, o.Processes); err != nil {
		return err
	}
	return LoadModules(ctx, &o.Config, o.Processes)
}

// connectFurther adds the clients that only production has.
func (d *Driver) connectFurther(o Options) (err error) {
	if err := d.connectPatcher(o.Cluster, o.Patcher); err != nil {
		return err
	}
	if d.client.Leases, err = connectLeases(o.Cluster); err != nil {
		return err
	}
	d.client.ConfigLists, err = connectConfigLists(o.Cluster, d.ports.Client)
	return err
}

// stopOnceDeposed keeps a process that has converged from staying ready as a standby.
func stopOnceDeposed(next func(port.Note), stop func()) func(port.Note) {
	return func(n port.Note) {
		if next(n); n.Reason == "Deposed" {
			next(port.Note{Level: port.Info, Reason: "Exiting", Message: "the Lease is lost, so this process ends, as addon-operator's would"})
			stop()
		}
	}
}

func (l *loop) operate(ctx context.Context, o Options, sets *statefulSetChores) error {
	o.Logger.Info("starting", "server", o.Cluster.Host, "namespaces", o.Config.Namespaces, "dryRun", o.Config.DryRun)
	l.webhooks.maintain(ctx, l.clock)
	defer sets.begin(ctx)()
	abandoned, err := l.run(ctx)
	switch {
	case err != nil:
		return err
	case abandoned > 0:
		o.Logger.Warn("stopped before the API server had answered; the next start checks what was applied", "requests", abandoned)
	default:
		o.Logger.Info("stopped")
	}
	return nil
}

// complete checks the options and fills in their defaults.
func (o *Options) complete() error {
	if err := cmp.Or(Validate(o.Config), o.Webhooks.validate()); err != nil {
		return err
	}
	if o.Debug.QueueRoute && o.Listen == "" {
		return errors.New("queue-route has no address to be served at; give one with " + listenSetting(o.Config))
	}
	if o.Cluster == nil {
		return errNoCluster
	}
	o.Cluster, o.Logger = rest.CopyConfig(o.Cluster), cmp.Or(o.Logger, slog.Default())
	if o.Cluster.WarningHandler == nil && o.Cluster.WarningHandlerWithContext == nil {
		o.Cluster.WarningHandlerWithContext = &serverWarnings{logger: o.Logger}
	}
	o.Processes.Logger = cmp.Or(o.Processes.Logger, o.Logger)
	o.Config.Namespace = cmp.Or(o.Config.Namespace, "default")
	o.Config.Hooks.Zone = cmp.Or(o.Config.Hooks.Zone, time.Local)
	_, _ = rand.Read(o.Config.Entropy[:]) // It never fails.
	if o.Config.Leader.Identity == "" {
		host, _ := os.Hostname()
		o.Config.Leader.Identity = cmp.Or(host, "davit") + "_" + strings.ToLower(rand.Text()[:8])
	}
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
