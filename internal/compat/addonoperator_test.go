package compat

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/internal/logging"
)

var _ = Describe("addon-operator's settings", func() {
	const modules = "Config.Modules."

	It("have its defaults", func() {
		setup := mustParse(AddonOperator)
		Expect(setup.Config.Modules).To(Equal(core.ModulesConfig{
			Dirs: []string{"modules"}, GlobalHooksDir: "global-hooks", UnnumberedOrder: 1, ConfigMap: "addon-operator",
			Labels: map[string]string{"heritage": "addon-operator"}, CRDFilters: []string{"doc-", "_"}, Drift: "report",
			HistoryMax: 10, HelmTimeout: 20 * time.Minute, MetricsPrefix: "addon_operator_",
		}))
		Expect(setup.Config.Leader).To(Equal(core.LeaderConfig{Lease: "addon-operator-leader-election"}))
		Expect(setup).To(And(HaveField("Listen", "0.0.0.0:9650"), HaveField("Warnings", BeEmpty())))
		Expect(*setup.Hosting).To(Equal(Hosting{
			Processes: operator.Processes{TempDir: "/tmp/addon-operator"},
			Debug:     operator.Debug{Socket: "/var/run/addon-operator/debug.socket"},
			Client:    operator.ClientLimits{QPS: 5, Burst: 10},
			Patcher:   operator.ClientLimits{QPS: 5, Burst: 10, Timeout: 10 * time.Second},
			Log:       logging.Style{Logger: "addon-operator"},
		}))
	})

	DescribeTable("come from a flag, or else from the first of its variables that is set",
		func(flag, names, value, field string, want any) {
			variables := strings.Fields(strings.ReplaceAll(names, "AO_", "ADDON_OPERATOR_"))
			sources := append([]string{"--" + flag}, variables...)
			for i, source := range sources {
				var words []string
				for _, weaker := range sources[i+1:] {
					words = append(words, weaker+"=other")
				}
				Expect(mustParse(AddonOperator, append(words, source+"="+value)...)).To(HaveField(field, want), source)
			}
		},
		EntryDescription("%[1]s"),
		Entry(nil, "modules-dir", "AO_MODULES_DIR MODULES_DIR", "/a:/b", modules+"Dirs", []string{"/a", "/b"}),
		Entry(nil, "global-hooks-dir", "AO_GLOBAL_HOOKS_DIR SHELL_OPERATOR_HOOKS_DIR GLOBAL_HOOKS_DIR", "/g", modules+"GlobalHooksDir", "/g"),
		Entry(nil, "unnumbered-modules-order", "AO_UNNUMBERED_MODULES_ORDER UNNUMBERED_MODULES_ORDER", "7", modules+"UnnumberedOrder", 7),
		Entry(nil, "strict-check-values-mode-enabled", "AO_STRICT_CHECK_VALUES_MODE_ENABLED STRICT_CHECK_VALUES_MODE_ENABLED", "true", modules+"StrictValues", true),
		Entry(nil, "tmp-dir", "AO_TMP_DIR SHELL_OPERATOR_TMP_DIR", "/t", "Hosting.Processes.TempDir", "/t"),
		Entry(nil, "namespace", "AO_NAMESPACE SHELL_OPERATOR_NAMESPACE POD_NAMESPACE", "n", "Config.Namespace", "n"),
		Entry(nil, "config-map", "AO_CONFIG_MAP", "c", modules+"ConfigMap", "c"),
		Entry(nil, "prometheus-listen-address", "AO_LISTEN_ADDRESS SHELL_OPERATOR_LISTEN_ADDRESS", "::1", "Listen", "[::1]:9650"),
		Entry(nil, "prometheus-listen-port", "AO_LISTEN_PORT SHELL_OPERATOR_LISTEN_PORT", "1", "Listen", "0.0.0.0:1"),
		Entry(nil, "prometheus-metrics-prefix", "AO_PROMETHEUS_METRICS_PREFIX SHELL_OPERATOR_PROMETHEUS_METRICS_PREFIX", "p_", modules+"MetricsPrefix", "p_"),
		Entry(nil, "crd-extra-labels", "AO_CRD_EXTRA_LABELS", "a=b, c=d", modules+"Labels", map[string]string{"a": "b", "c": "d"}),
		Entry(nil, "crd-filters", "AO_CRD_FILTER_PREFIXES", "x-", modules+"CRDFilters", []string{"x-"}),
		Entry(nil, "applied-module-extenders", "AO_APPLIED_MODULE_EXTENDERS", "KubeConfig,Static", modules+"Extenders", []string{"KubeConfig", "Static"}),
		Entry(nil, "helm-history-max", "HELM_HISTORY_MAX", "0", modules+"HistoryMax", 0),
		Entry(nil, "helm-timeout", "HELM_TIMEOUT", "1m", modules+"HelmTimeout", time.Minute),
		Entry(nil, "helm-ignore-release", "HELM_IGNORE_RELEASE", "r", modules+"IgnoredRelease", "r"),
		Entry(nil, "kube-client-qps", "KUBE_CLIENT_QPS", "50", "Hosting.Client.QPS", float32(50)),
		Entry(nil, "log-type", "LOG_TYPE", "json", "Hosting.Log.JSON", true),
		Entry(nil, "modules-drift", "DAVIT_MODULES_DRIFT", "repair", modules+"Drift", "repair"),
		Entry(nil, "modules-retry-delay", "DAVIT_MODULES_RETRY_DELAY", "5s", modules+"RetryDelay", 5*time.Second),
		Entry(nil, "hook-timeout", "DAVIT_HOOK_TIMEOUT", "5s", "Config.Hooks.Timeout", 5*time.Second),
		Entry(nil, "queue-dump-file", "DAVIT_QUEUE_DUMP_FILE", "/q", "Hosting.Debug.QueueFile", "/q"),
		Entry(nil, "queue-route", "DAVIT_QUEUE_ROUTE", "true", "Hosting.Debug.QueueRoute", true),
	)

	It("ask for an election under the pod's DNS name", func() {
		setup := mustParse(AddonOperator, "ADDON_OPERATOR_HA=true", "ADDON_OPERATOR_POD=ao-1", "ADDON_OPERATOR_LISTEN_ADDRESS=127.0.0.2", "ADDON_OPERATOR_NAMESPACE=ops")
		Expect(setup.Config.Leader).To(Equal(core.LeaderConfig{Enabled: true, Lease: "addon-operator-leader-election", Identity: "ao-1.127-0-0-2.ops.pod"}))
	})

	DescribeTable("warn of what is passed over",
		func(word, warning string) {
			Expect(mustParse(AddonOperator, word).Warnings).To(ConsistOf(ContainSubstring(warning)))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "--admission-server-enabled", "only Go code"),
		Entry(nil, "HELM_MONITOR_KUBE_CLIENT_QPS=9", "--kube-client-qps"),
		Entry(nil, "USE_NELM=true", "Helm alone"),
		Entry(nil, "ADDON_OPERATOR_HA=yes", "acts alone"),
	)

	DescribeTable("are refused with the fix",
		func(line, fix string) {
			Expect(parse(AddonOperator, strings.Fields(line)...)).Error().To(MatchError(ContainSubstring(fix)))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "ADDON_OPERATOR_SHELL_CHROOT_DIR=/jail", "cannot run hooks in a chroot"),
		Entry(nil, "HELM2=no", "HELM2 is set"),
		Entry(nil, "ADDON_OPERATOR_TILLER_LISTEN_PORT=1", "helm-2to3"),
		Entry(nil, "ADDON_OPERATOR_HA=true ADDON_OPERATOR_POD=p ADDON_OPERATOR_NAMESPACE=n", "but ADDON_OPERATOR_LISTEN_ADDRESS is not set"),
		Entry(nil, "--modules-dir=:", "name the folder"),
		Entry(nil, "ADDON_OPERATOR_CRD_EXTRA_LABELS=a", "write pairs"),
		Entry(nil, "HELM_TIMEOUT=300", "add one, as in 30s"),
		Entry(nil, "--prometheus-listen-port=", "such as 9650"),
	)
})
