package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/internal/compat"
	"github.com/davit-operator/davit/internal/flagenv"
	"github.com/davit-operator/davit/internal/version"
)

// asShellOperator runs one of that tool's commands. With none, it starts.
func asShellOperator(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	tool := compat.ShellOperator
	root, start := startCommand(tool.Name), startCommand("start")
	root.Short, root.SilenceUsage, root.SilenceErrors = "davit, in the place of "+tool.Title, true, true
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(start, debugOptionsCommand(start), &cobra.Command{
		Use: "version", Short: "Print the version",
		Run: func(cmd *cobra.Command, _ []string) {
			cmd.Printf("%s davit-%s %s/%s %s\n", tool.Name, version.Read().Version, runtime.GOOS, runtime.GOARCH, runtime.Version())
			cmd.Println("jqFilter implementation: using itchyny/gojq")
		},
	})
	root.AddCommand(debugCommands("DEBUG_UNIX_SOCKET")...)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", flagenv.WithFix(err), cmd.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // Cobra takes nil to mean the process's.
	root.SetOut(stdout)
	root.SetErr(stderr)
	return root.ExecuteContext(ctx)
}

func startCommand(name string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: "Run the hooks"}
	cmd.Flags().SortFlags = false // The tool's own come first.
	finish := compat.ShellOperator.Bind(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		setup, err := finish(os.Getenv)
		if err != nil {
			return err
		}
		return runHooks(cmd.Context(), setup, cmd.OutOrStdout())
	}
	return cmd
}

func debugOptionsCommand(start *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use: "debug-options", Short: "List the flags of start that its help leaves out",
		Run: func(cmd *cobra.Command, _ []string) {
			cmd.Printf("usage: %s [flags]\n\nDebug flags:\n", start.CommandPath())
			start.Flags().VisitAll(func(flag *pflag.Flag) {
				if flag.Hidden {
					cmd.Printf("  --%s\n        %s\n", flag.Name, flag.Usage)
				}
			})
		},
	}
}

func runHooks(ctx context.Context, setup compat.Setup, log io.Writer) error {
	// A second signal does nothing. Hooks would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), stopSignals...)
	h := setup.Hosting
	logger, level := startLogging(log, setup.LogLevel, h.Log)
	for _, warning := range setup.Warnings {
		logger.Warn(warning)
	}
	cluster, namespace, err := setup.Cluster()
	if err != nil {
		return err
	}
	cluster.QPS, cluster.Burst, cluster.UserAgent = h.Client.QPS, h.Client.Burst, "davit"
	if h.LogRequests {
		cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return requestLog{next, logger} })
	}
	setup.Config.Namespace, h.Debug.Level = cmp.Or(setup.Config.Namespace, namespace), level
	tuneForOperating()
	return operator.Run(ctx, operator.Options{
		Config: setup.Config, Cluster: cluster, Listen: setup.Listen, Logger: logger,
		Processes: h.Processes, Webhooks: h.Webhooks, Debug: h.Debug, Patcher: h.Patcher, Profiler: h.Profiler,
	})
}

// requestLog stands in for client-go's debug output, which would show bodies and so Secrets.
type requestLog struct {
	next   http.RoundTripper
	logger *slog.Logger
}

func (l requestLog) RoundTrip(r *http.Request) (*http.Response, error) {
	began := time.Now()
	response, err := l.next.RoundTrip(r)
	var result string
	if err != nil {
		result = err.Error()
	} else {
		result = response.Status
	}
	l.logger.Info("API request", "method", r.Method, "path", r.URL.RequestURI(), "result", result, "took", time.Since(began).String())
	return response, err
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (l requestLog) WrappedRoundTripper() http.RoundTripper { return l.next }
