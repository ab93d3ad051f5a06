package sim

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("after one restart and one other rollout, an expectation tells true from false",
	func(holds, fails, expected, actual string) {
		after := func(check string) string { return withSteps(editApp, "wait: 1m", newImage, "expect: {"+check+"}") }

		passes(after(holds))
		Expect(failureOf(after(fails))).To(SatisfyAll(
			ContainSubstring("case.yaml:8: at 1m, an expectation does not hold"),
			ContainSubstring("expected: %s\n    actual:   %s", expected, actual),
		))
	},
	Entry("restarts, too few", "restarts: {deployment/web: 1}", "restarts: {deployment/web: 2}", "2", "1"),
	Entry("restarts, too many", "restarts: {deploy/web: 1}", "restarts: {deploy/web: 0}", "0", "1"),
	Entry("rollouts", "rollouts: {deployment/web: 2}", "rollouts: {deployment/web: 1}", "1", "2"),
	Entry("a range's least", "rollouts: {deploy/web: {min: 2}}", "rollouts: {deploy/web: {min: 3}}", "at least 3", "2"),
	Entry("a range's most", "rollouts: {deploy/web: {max: 2}}", "rollouts: {deploy/web: {max: 1}}", "at most 1", "2"),
	Entry("writes", "writes: 3", "writes: 0", "0", "3, to secret/davit-digest-key, deployment/web"),
	Entry("evictions", "evictions: {deployment/web: 0}", "evictions: {deployment/web: 2}", "2", "0"),
	Entry("absent", "absent: [configmap/other]", "absent: [configmap/app]", "absent", "it exists"),
	Entry("an object", "objects: [{object: secret/db}]", "objects: [{object: secret/bd}]", "it exists", "it does not"),
	Entry("a field",
		"objects: [{object: cm/app, data: {level: debug}}]", "objects: [{object: cm/app, data: {level: info}}]", `"info"`, `"debug"`),
	Entry("a null field",
		"objects: [{object: cm/app, data: {other: null}}]", "objects: [{object: cm/app, data: {level: null}}]", "absent", `"debug"`),
	Entry("a zero that the API leaves out",
		"objects: [{object: deploy/web, status: {unavailableReplicas: 0}}]", "objects: [{object: deploy/web, status: {replicas: 0}}]", "0", "2"),
	Entry("a zero that means something else than its absence",
		containerIs("name: main, stdin: false"), containerIs("name: main, securityContext: {runAsUser: 0}"), "0", "absent"),
	Entry("an empty mapping", "objects: [{object: cm/app, data: {}}]", containerIs("name: main, securityContext: {}"), "{}", "absent"),
	Entry("a whole manifest",
		"objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {level: debug}}]", "objects: [web.yaml]", `"info"`, `"debug"`),
	Entry("a list item, by name",
		containerIs(`name: proxy, image: "proxy:1"`), containerIs(`name: proxy, image: "web:2"`), `"web:2"`, `"proxy:1"`),
	Entry("a list item that is not there", containerIs("name: main"), containerIs("name: other"), `{"name":"other"}`, "absent"),
	Entry("a list item, by type",
		`objects: [{object: deploy/web, status: {conditions: [{type: Available, status: "True"}]}}]`,
		`objects: [{object: deploy/web, status: {conditions: [{type: Available, status: "False"}]}}]`, `"False"`, `"True"`),
	Entry("a plain list",
		containerIs("name: main, args: [serve, --quiet]"), containerIs("name: main, args: [serve]"), `["serve"]`, `["serve","--quiet"]`),
	Entry("an empty list", containerIs("name: proxy, args: []"), containerIs("name: main, args: []"), "[]", `["serve","--quiet"]`),
	Entry("a quantity",
		containerIs("name: proxy, resources: {limits: {cpu: 0.5}}"), containerIs("name: proxy, resources: {limits: {cpu: 600m}}"), `"600m"`, `"500m"`),
	Entry("an Event's reason", "events: [{reason: Restarted}]", "events: [{reason: ConfigMissing}]", "at least 1", "0"),
	Entry("an Event's object", "events: [{object: deploy/web}]", "events: [{object: cm/app}]", "at least 1", "0"),
	Entry("an Event's message", "events: [{message: key level}]", "events: [{message: key password}]", "at least 1", "0"),
	Entry("an Event's count", "events: [{reason: Restarted, count: 1}]", "events: [{reason: Restarted, count: 0}]", "0", "1"),
	Entry("a metric", "metrics: {davit_restarts_total: 1}", "metrics: {davit_restarts_total: 2}", "2", "1"),
	Entry("a metric's label value",
		`metrics: {'davit_restarts_total{kind="Deployment"}': 1}`, `metrics: {'davit_restarts_total{kind="DaemonSet"}': 1}`, "1", "0"),
	Entry("a label value that no series has",
		`metrics: {'davit_restart_decisions_total{reason="Undone"}': 0}`, `metrics: {'davit_restart_decisions_total{reason="Restartd"}': 0}`,
		"0", "the metric has no series with those values\n    note:     it has reason=\"Restarted\""),
	Entry("a metric's label name",
		`metrics: {'davit_restarts_total{kind="DaemonSet"}': 0}`, `metrics: {'davit_restarts_total{sort="DaemonSet"}': 0}`,
		"0", "the metric does not have those labels"),
	Entry("a metric's name",
		"metrics: {davit_restarts_total: {max: 1}}", "metrics: {davit_restart_total: 0}", "0", "the operator has no such metric"),
	Entry("jq", jqGives(".spec.replicas", "2"), jqGives(".spec.replicas", "3"), "3", "2"),
	Entry("jq with several results",
		jqGives(".spec.template.spec.containers[].name", "[main, proxy]"), jqGives(".spec.template.spec.containers[].name", "main"),
		`"main"`, `["main","proxy"]`),
	Entry("jq that fails", jqGives(".spec.other", "null"), jqGives(".spec.replicas.other", "null"), "null", "an error"),
)

func containerIs(fields string) string {
	return "objects: [{object: deploy/web, spec: {template: {spec: {containers: [{" + fields + "}]}}}}]"
}

func jqGives(query, result string) string {
	return fmt.Sprintf("jq: [{object: deploy/web, query: %q, equals: %s}]", query, result)
}

var _ = Describe("current", func() {
	const current = "expect: {current: [deployment/web]}"

	It("fails until the last pod has been replaced", func() {
		after := func(wait string) string {
			return withSteps("pods: {object: deployment/web, startup: 10s}", editApp, "wait: "+wait, current)
		}
		Expect(failureOf(after("24s"))).To(MatchRegexp(`actual: +pod \S+ started at 0s with other content of configmap/app`))
		passes(after("25s"))
	})

	It("fails for a pod that cannot start", func() {
		Expect(failureOf(withSteps("delete: configmap/app", newImage, current))).To(ContainSubstring("cannot start without configmap/app"))
	})

	It("fails for a workload that is gone", func() {
		Expect(failureOf(withSteps("delete: deployment/web", current))).To(ContainSubstring("the workload does not exist"))
	})
})

var _ = It("writes are counted from the previous expect", func() {
	passes(withSteps("expect: {writes: 2}", "expect: {writes: 0}", editApp, "wait: 1m", "expect: {writes: 1}"))
})

var _ = Describe("always", func() {
	It("passes while it holds", func() {
		passes(withSteps(editApp, "wait: 1h") + "always: {restarts: {deployment/web: {max: 1}}}\n")
	})

	It("fails at the event that breaks it, in the middle of a wait", func() {
		Expect(failureOf(withSteps(editApp, "wait: 1h") + "always: {restarts: {deployment/web: 0}}\n")).To(SatisfyAll(
			ContainSubstring("case.yaml:7: at 5s, an expectation under `always` does not hold"),
			ContainSubstring("Restarted: configmap/app changed (key level)"),
		))
	})

	It("sees a state that lasts no time", func() {
		brief := withSteps("apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: brief}}", "delete: configmap/brief")
		Expect(failureOf(brief + "always: {absent: [configmap/brief]}\n")).To(ContainSubstring("at 0s"))
	})
})

var _ = Describe("a failure", func() {
	It("shows every mismatch with its line, and nothing that matched", func() {
		out := failureOf(withSteps(editApp, "wait: 1m", `name: the end
    expect:
      restarts: {deployment/web: 2}
      rollouts: {deployment/web: 1}
      objects: [{object: deployment/web, spec: {replicas: 3, revisionHistoryLimit: 10}}]`))

		Expect(out).To(SatisfyAll(
			ContainSubstring(`case.yaml:7: at 1m, an expectation does not hold, in step "the end"`),
			ContainSubstring("restarts of deployment/web (line 9)"),
			ContainSubstring("deployment/web spec.replicas (line 11)"),
			Not(ContainSubstring("rollouts of")),
			Not(ContainSubstring("revisionHistoryLimit")),
			Not(ContainSubstring("would hold")),
		))
	})

	It("says when the expectation would hold, and what the operator waits for", func() {
		Expect(failureOf(withSteps(editApp, "wait: 2s", "expect: {restarts: {deployment/web: 1}}"))).To(SatisfyAll(
			ContainSubstring("It would hold 3s later, at 5s."),
			ContainSubstring("deployment/web waits to restart: configmap/app changed (key level) (3s to go)"),
			MatchRegexp(`0s +line 5 +configmap/app +edited data.level`),
			Not(ContainSubstring("RESTART")),
		))
	})

	DescribeTable("says why no restart came",
		func(step, reason string) {
			Expect(failureOf(withSteps(step, editApp, "wait: 1m", "expect: {restarts: {deployment/web: 1}}"))).To(ContainSubstring(reason))
		},
		Entry(nil, "patch: {object: deploy/web, metadata: {annotations: null}}", "it has not opted in"),
		Entry(nil, "operator: {dry-run: true}", "runs with dry-run"),
		Entry(nil, "operator: {namespaces: [kube-public]}", "its namespace is not among those"),
		Entry(nil, "operator: crash", "the operator is down"),
		Entry(nil, "delete: secret/db", "ConfigMissing: requires secret/db"),
		Entry(nil, "fault: {verb: patch, error: forbidden, for: 1h}", "WriteRefused"),
		Entry(nil, "watch: {resource: configmaps, lag: 1h}", "lags by 1 event"),
	)
})
