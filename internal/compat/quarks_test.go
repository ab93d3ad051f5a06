package compat

import (
	"log/slog"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/core"
)

var _ = Describe("quarks-statefulset's settings", func() {
	const sets, server = "Config.StatefulSets.", "Hosting.Webhooks.Admission"

	It("have its defaults", func() {
		setup := mustParse(Quarks)
		Expect(setup.Config.StatefulSets).To(Equal(core.StatefulSetsConfig{
			Enabled: true, Required: true, MonitoredID: "default", MeltdownDuration: time.Minute, MeltdownRequeueAfter: 30 * time.Second}))
		Expect(setup).To(And(HaveField("Config.Namespace", "default"), HaveField("Config.Leader.Enabled", false), HaveField("Hosting.ApplyCRD", true),
			HaveField("Listen", ""), HaveField("LogLevel", slog.LevelDebug), HaveField("Warnings", BeEmpty())))
	})

	DescribeTable("are read",
		func(line, field string, want any) {
			Expect(mustParse(Quarks, strings.Fields(line)...)).To(HaveField(field, want))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "MONITORED_ID=a", sets+"MonitoredID", "a"),
		Entry(nil, "MONITORED_ID=a --monitored-id=", sets+"MonitoredID", "default"),
		Entry(nil, "QUARKS_STATEFULSET_NAMESPACE=a", "Config.Namespace", "a"),
		Entry(nil, "QUARKS_STATEFULSET_NAMESPACE=a POD_NAMESPACE=c -n b", "Config.Namespace", "b"),
		Entry(nil, "APPLY_CRD=false", "Hosting.ApplyCRD", false),
		Entry(nil, "LOG_LEVEL=info -l warn", "LogLevel", slog.LevelWarn),
		Entry(nil, "MELTDOWN_DURATION=010", sets+"MeltdownDuration", 10*time.Second),
		Entry(nil, "MELTDOWN_REQUEUE_AFTER=1", sets+"MeltdownRequeueAfter", time.Second),
		Entry(nil, "DAVIT_STATEFULSETS_ROLL_IN_TURN=true", sets+"RollZonesInTurn", true),
		Entry(nil, "--statefulsets-merge-bursts", sets+"MergeBursts", true),
		Entry(nil, "DAVIT_LISTEN=:8080", "Listen", ":8080"),
		Entry(nil, "QUARKS_STS_WEBHOOK_USE_SERVICE_REFERENCE=true -w a.test", server, operator.WebhookServer{Listen: "0.0.0.0:2999", Service: "qsts-webhook"}),
		Entry(nil, "QUARKS_STS_WEBHOOK_SERVICE_HOST=a.test QUARKS_STS_WEBHOOK_SERVICE_PORT=1", server, operator.WebhookServer{Listen: "0.0.0.0:1", URL: "https://a.test:1"}),
		Entry(nil, "-w ::1 -p 0", server, operator.WebhookServer{Listen: "[::1]:0", URL: "https://[::1]:0"}),
		Entry(nil, "CTX_TIMEOUT=30", "Warnings", ConsistOf(HavePrefix("--ctx-timeout is passed over"))),
		Entry(nil, "MAX_QUARKS_STATEFULSET_WORKERS=2 --cluster-domain=a", "Warnings", ConsistOf(HavePrefix("--max-quarks-statefulset-workers is passed over"))),
	)

	DescribeTable("are refused with the fix",
		func(line, fix string) {
			Expect(parse(Quarks, strings.Fields(line)...)).Error().To(MatchError(ContainSubstring(fix)))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "-p 65536", "such as 2999"),
		Entry(nil, "MELTDOWN_DURATION=1m", "write a whole number"),
		Entry(nil, "--meltdown-requeue-after=-1", "give seconds"),
		Entry(nil, "-n A", "lower-case"),
	)
})
