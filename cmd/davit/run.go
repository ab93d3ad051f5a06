package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // for kubeconfigs with that auth provider
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/internal/flagenv"
)

type runFlags struct {
	operator.Options
	kubeconfig, context string
	qps                 float32
	burst               int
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
			if err := errors.Join(flagenv.Read(cmd.Flags(), os.Getenv), f.setLogger(cmd.ErrOrStderr())); err != nil {
				return err
			}
			if cmd.Flags().Changed("namespaces") && len(f.Config.Namespaces) == 0 {
				return errors.New("--namespaces is empty; name some, or leave it out to watch all")
			}
			if err := f.findCluster(); err != nil {
				return err
			}
			return operator.Run(cmd.Context(), f.Options)
		},
	}
	flags := cmd.Flags()
	operator.BindFlags(flags, &f.Config)
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "path of the kubeconfig file")
	flags.StringVar(&f.context, "context", "", "kubeconfig context to use (default: its current one)")
	flags.Float32Var(&f.qps, "kube-api-qps", 100, "most requests a second to the API server, over time")
	flags.IntVar(&f.burst, "kube-api-burst", 200, "most requests to the API server at once, above that rate")
	flags.StringVar(&f.Listen, "listen", "127.0.0.1:8080", `address for /metrics, /healthz and /readyz; "" for none`)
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
	logger := func(level slog.Level) *slog.Logger {
		if format == "text" {
			return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level}))
		}
		return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level}))
	}
	f.Logger = logger(level)
	// client-go's own debug output goes as far as request bodies.
	klog.SetSlogLogger(logger(max(level, slog.LevelInfo)))
	return nil
}

func (f *runFlags) findCluster() error {
	if f.qps <= 0 || math.IsNaN(float64(f.qps)) || f.burst <= 0 {
		return errors.New("--kube-api-qps and --kube-api-burst must be above 0")
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.WarnIfAllMissing = f.kubeconfig, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
	cluster, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return fmt.Errorf("no cluster is configured in %s, and davit is not in a pod; pass --kubeconfig or set KUBECONFIG",
			strings.Join(rules.GetLoadingPrecedence(), ", "))
	}
	if err != nil {
		return fmt.Errorf("cannot load the kubeconfig: %w; check --kubeconfig, --context and KUBECONFIG", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return fmt.Errorf("cannot find davit's own namespace: %w; pass --operator-namespace", err)
	}
	cluster.QPS, cluster.Burst, cluster.UserAgent = f.qps, f.burst, "davit"
	f.Cluster, f.Config.Namespace = cluster, cmp.Or(f.Config.Namespace, namespace)
	return nil
}
