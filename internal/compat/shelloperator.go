package compat

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/internal/flagenv"
	"github.com/davit-operator/davit/internal/logging"
)

// DebugSocket is where shell-operator's debug socket is by default.
const DebugSocket = "/var/run/shell-operator/debug.socket"

// ShellOperator is the one tool that runs hooks, and that has commands.
var ShellOperator = &Tool{
	Name:  "shell-operator",
	Title: "Flant's shell-operator",
	extras: []string{
		"leader-elect", "hook-timeout", "hook-isolation", "hook-retry-per-object", "hook-previous-object",
		"hook-namespace-events", "hook-accumulate-metrics",
	},
	defaults: map[string]string{"leader-lease": "shell-operator"},
	bind:     bindShellOperator,
}

// Hosting is the part of a [Setup] that only shell-operator has.
type Hosting struct {
	Processes operator.Processes
	Webhooks  operator.Webhooks
	Debug     operator.Debug
	// Client is for lists and watches, and Patcher for patch files.
	Client, Patcher operator.ClientLimits
	Log             logging.Style
	// Profiler asks for Go's profiler beside the metrics, and LogRequests for a record of each request to the API server.
	Profiler, LogRequests bool
}

// shellFlags holds the flags, and the variable of each.
type shellFlags struct {
	*pflag.FlagSet
	Hosting
	variables             [][2]string
	hooksDir, prefix      string
	listen                address
	search                kubeconfigSearch
	logLevel, logType     string
	admission, conversion webhookFlags
}

type address struct{ host, port string }

// String also takes a host in brackets, which is how shell-operator needs one of IPv6.
func (a address) String() string { return net.JoinHostPort(strings.Trim(a.host, "[]"), a.port) }

// from gives a flag its variable, and returns the flag's name and its help text for pflag.
func (f *shellFlags) from(variable, flag, usage string) (string, string) {
	f.variables = append(f.variables, [2]string{flag, variable})
	return flag, usage + " [$" + variable + "]"
}

func variableOf(flag string) string { return strings.ToUpper(strings.ReplaceAll(flag, "-", "_")) }

// define adds a flag whose variable has its name, after a prefix.
func define[T any](f *shellFlags, add func(*T, string, T, string), into *T, prefix, flag string, initial T, usage string) {
	flag, usage = f.from(prefix+variableOf(flag), flag, usage)
	add(into, flag, initial, usage)
}

func bindShellOperator(flags *pflag.FlagSet) func(*Setup, environment) error {
	f := &shellFlags{FlagSet: flags}
	const own = "SHELL_OPERATOR_"
	define(f, f.StringVar, &f.hooksDir, own, "hooks-dir", "hooks", "run the hooks in this `folder`")
	define(f, f.StringVar, &f.Processes.TempDir, own, "tmp-dir", "/tmp/shell-operator", "`folder` for the files of each run")
	define(f, f.StringVar, &f.listen.host, own, "listen-address", "0.0.0.0", "address for metrics and probes")
	define(f, f.StringVar, &f.listen.port, own, "listen-port", "9115", "port for metrics and probes")
	define(f, f.StringVar, &f.prefix, own, "prometheus-metrics-prefix", "shell_operator_", "start of the names of the built-in metrics")
	define(f, f.StringVar, &f.Webhooks.Namespace, own, "namespace", "", "namespace of the webhooks' Services (default: the pod's)")
	f.bindClients()
	define(f, f.StringVar, &f.logLevel, "", "log-level", "info", logging.Levels)
	define(f, f.StringVar, &f.logType, "", "log-type", "json", "json, text or color")
	define(f, f.BoolVar, &f.Log.NoTime, "", "log-no-time", false, "leave the time out of log records")
	define(f, f.BoolVar, &f.Processes.ProxyJSON, "", "log-proxy-hook-json", false, "log a hook's JSON array on several lines as one record")
	f.bindWebhooks()
	f.bindDebug()
	f.BoolVar(&f.Profiler, "enable-pprof", false, "[davit] serve Go's profiler beside the metrics")
	f.variables = append(f.variables, [2]string{"enable-pprof", "DAVIT_ENABLE_PPROF"})
	return f.complete
}

func (f *shellFlags) bindClients() {
	define(f, f.StringVar, &f.search.context, "", "kube-context", "", "kubeconfig context to use")
	define(f, f.StringVar, &f.search.file, "", "kube-config", "", "path of the kubeconfig (default: as for kubectl, then the pod's credentials)")
	define(f, f.StringVar, &f.search.server, "", "kube-server", "", "address of the API server, in place of the configured one")
	define(f, f.Float32Var, &f.Client.QPS, "", "kube-client-qps", defaultQPS, "most requests a second for bindings; negative is no limit")
	define(f, f.IntVar, &f.Client.Burst, "", "kube-client-burst", defaultBurst, "most such requests at once, above that rate")
	const patcher = "object-patcher-kube-client-"
	define(f, f.Float32Var, &f.Patcher.QPS, "", patcher+"qps", defaultQPS, "most requests a second for patch files; negative is no limit")
	define(f, f.IntVar, &f.Patcher.Burst, "", patcher+"burst", defaultBurst, "most such requests at once, above that rate")
	define(f, f.DurationVar, &f.Patcher.Timeout, "", patcher+"timeout", 10*time.Second, "how long each such request may take")
}

// bindDebug hides its flags, which the command debug-options lists.
func (f *shellFlags) bindDebug() {
	define(f, f.StringVar, &f.Debug.Socket, "", "debug-unix-socket", DebugSocket, `path of the debug socket; "" for none`)
	flag, usage := f.from("DEBUG_HTTP_SERVER_ADDR", "debug-http-addr", "also serve the debug API on this TCP address, to anyone and with any Secrets")
	f.StringVar(&f.Debug.Address, flag, "", usage)
	define(f, f.BoolVar, &f.Processes.KeepFiles, "", "debug-keep-tmp-files", false, "keep the files of each run")
	define(f, f.BoolVar, &f.LogRequests, "", "debug-kubernetes-api", false, "log each request to the API server")
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Hidden || strings.HasPrefix(flag.Name, "debug-") })
}

var metricPrefix = regexp.MustCompile(`^[a-zA-Z_:][a-zA-Z0-9_:]*$`)

func (f *shellFlags) complete(s *Setup, getenv environment) error {
	var errs []error
	for _, pair := range f.variables {
		errs = append(errs, flagenv.Fill(f.Lookup(pair[0]), pair[1], getenv))
	}
	errs = append(errs, completeLimits("kube-client", &f.Client), completeLimits("object-patcher-kube-client", &f.Patcher), f.completeWebhooks(getenv))
	if f.hooksDir == "" {
		errs = append(errs, errors.New("hooks-dir is empty; name the folder of the hooks"))
	}
	if f.listen.port == "" {
		errs = append(errs, errors.New("listen-port is empty; give one, such as 9115"))
	}
	if !metricPrefix.MatchString(f.prefix) {
		errs = append(errs, fmt.Errorf(`prometheus-metrics-prefix %q cannot begin a metric's name; use letters, digits and "_", as in shell_operator_`, f.prefix))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.Config.Restart.Enabled = false
	s.Config.Hooks.Dir, s.Config.Hooks.MetricsPrefix = f.hooksDir, f.prefix
	s.Config.Namespace = cmp.Or(s.Config.Namespace, f.Webhooks.Namespace)
	s.Listen, s.search, s.Hosting = f.listen.String(), &f.search, &f.Hosting
	f.setLogging(s)
	if getenv("TRACING_OTLP_ENDPOINT") != "" {
		s.warnf("TRACING_OTLP_ENDPOINT is passed over, since davit sends no traces; remove it and TRACING_OTLP_AUTH_TOKEN")
	}
	return nil
}

const defaultQPS, defaultBurst = 5, 10

// completeLimits reads a zero as client-go does.
func completeLimits(stem string, limits *operator.ClientLimits) error {
	limits.QPS, limits.Burst = cmp.Or(limits.QPS, defaultQPS), cmp.Or(limits.Burst, defaultBurst)
	switch qps := float64(limits.QPS); {
	case math.IsNaN(qps) || math.IsInf(qps, 0):
		return fmt.Errorf("%s-qps is %v; give a number, which may be negative for no limit", stem, qps)
	case limits.Burst < 0 && qps > 0:
		return fmt.Errorf("%s-burst is negative; give 1 or more", stem)
	case limits.Timeout < 0:
		return fmt.Errorf("%s-timeout is negative; give a duration such as 10s", stem)
	}
	return nil
}

// setLogging only warns of a bad value, since shell-operator starts with one.
func (f *shellFlags) setLogging(s *Setup) {
	var err error
	if s.LogLevel, err = logging.ParseLevel(f.logLevel); err != nil {
		s.warnf("the level is info, since --log-level %v", err)
	}
	kind := strings.ToLower(f.logType)
	f.Log.Logger, f.Log.Color, f.Log.JSON = "shell-operator", kind == "color", kind != "color" && kind != "text"
	if s.LogJSON = f.Log.JSON; s.LogJSON && kind != "json" {
		s.warnf("--log-type %q is unknown, so logs are JSON; use json, text or color", f.logType)
	}
}
