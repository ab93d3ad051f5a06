package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/internal/flagenv"
	"github.com/davit-operator/davit/internal/logging"
)

type runFlags struct {
	operator.Options
	clusterFlags
	logFormat, logLevel string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the operator against a cluster",
		Long: `Run the operator against the cluster that --kubeconfig, $KUBECONFIG or ~/.kube/config names,
or else the one that it runs in.

Workloads opt in to restarts with the annotation davit.dev/restart: "true".
Every flag has an environment variable: --dry-run is DAVIT_DRY_RUN. The flag wins.`,
		Example: `  davit run --dry-run
  davit run --namespaces shop,billing --restart-grace-period 10s`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("davit run takes no argument, and got %q; give a switch its value as in --dry-run=false", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(flagenv.Read(cmd.Flags(), os.Getenv), f.setLogger(cmd.ErrOrStderr()), checkWebhookFlags(cmd.Flags())); err != nil {
				return err
			}
			if cmd.Flags().Changed("namespaces") && len(f.Config.Namespaces) == 0 {
				return errors.New("--namespaces is empty; name some, or leave it out to watch all")
			}
			f.Config.StatefulSets.Required = f.Config.StatefulSets.Enabled && (cmd.Flags().Changed("statefulsets") || f.ApplyCRD)
			cluster, namespace, err := f.find()
			if err != nil {
				return err
			}
			f.Cluster, f.Config.Namespace = cluster, cmp.Or(f.Config.Namespace, namespace)
			tuneForOperating()
			return operator.Run(cmd.Context(), f.Options)
		},
	}
	flags := cmd.Flags()
	operator.BindFlags(flags, &f.Config)
	f.bind(flags)
	bindWebhookFlags(flags, &f.Webhooks)
	flags.StringVar(&f.Listen, "listen", "127.0.0.1:8080", `address for /metrics, /healthz, /readyz and /explain; "" for none`)
	flags.BoolVar(&f.Profiler, "enable-pprof", false, "serve Go's profiler at --listen too")
	flags.StringVar(&f.Processes.TempDir, "hook-tmp-dir", "", "`folder` for the files of each run of a hook (default: $TMPDIR, or /tmp)")
	flags.BoolVar(&f.Processes.KeepFiles, "hook-keep-files", false, "keep those files, which may hold Secrets")
	flags.StringVar(&f.Debug.Socket, "debug-unix-socket", "", "open a socket at this `path` for the commands queue, hook, module, global, config and raw")
	operator.BindQueueFlags(flags, &f.Debug)
	flags.BoolVar(&f.ApplyCRD, "statefulsets-apply-crd", false, "create or update the CRD of QuarksStatefulSets at start")
	flags.StringVar(&f.logFormat, "log-format", "json", "json or text")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	return cmd
}

func (f *runFlags) setLogger(out io.Writer) error {
	var level slog.Level
	if level.UnmarshalText([]byte(strings.TrimSuffix(strings.ToLower(f.logLevel), "ing"))) != nil {
		return fmt.Errorf("--log-level %q is unknown; use debug, info, warn or error", f.logLevel)
	}
	format := strings.ToLower(f.logFormat)
	if format != "json" && format != "text" {
		return fmt.Errorf("--log-format %q is unknown; use json or text", f.logFormat)
	}
	f.Logger, f.Debug.Level = startLogging(out, level, logging.Style{JSON: format == "json"})
	return nil
}

// startLogging returns davit's logger with its level, and makes client-go log in the same way.
func startLogging(out io.Writer, initial slog.Level, style logging.Style) (*slog.Logger, *slog.LevelVar) {
	level := new(slog.LevelVar)
	level.Set(initial)
	klog.SetSlogLogger(style.New(out, noDebug{level}))
	return style.New(out, level), level
}

// noDebug is for client-go, whose own debug output goes as far as request bodies.
type noDebug struct{ slog.Leveler }

func (l noDebug) Level() slog.Level { return max(l.Leveler.Level(), slog.LevelInfo) }
