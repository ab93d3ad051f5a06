package config_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/davit-operator/davit/internal/hook/config"
)

func TestConfig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "config")
}

const v1 = "configVersion: v1\n"

func parse(text string) *config.Hook {
	GinkgoHelper()
	hook, err := config.Parse("h.sh", "/hooks/h.sh", []byte(text))
	Expect(err).NotTo(HaveOccurred())
	return hook
}

func faults(text string) []string {
	GinkgoHelper()
	hook, err := config.Parse("h.sh", "/hooks/h.sh", []byte(text))
	Expect(err).To(HaveOccurred())
	Expect(hook).To(BeNil())
	return strings.Split(err.Error(), "\n")
}

// refused expects just one fault, so that one mistake is never reported as several.
func refused(text, want string) {
	GinkgoHelper()
	Expect(faults(text)).To(ConsistOf(And(HavePrefix("hook h.sh: "), ContainSubstring(want))))
}

var _ = Describe("a config", func() {
	DescribeTable("is read",
		func(text string) {
			Expect(parse(text)).To(Equal(&config.Hook{Name: "h.sh", Path: "/hooks/h.sh", OnStartup: new(-5), Burst: 1}))
		},
		Entry("as JSON", `{"configVersion":"v1","onStartup":-5}`),
		Entry("as JSON with tabs", "{\n\t\"configVersion\": \"v1\",\n\t\"onStartup\": -5\n}\n"),
		Entry("with a trailing comma and bare keys", `{configVersion: "v1", onStartup: -5,}`),
		Entry("with a byte order mark and CRLF", "\ufeffconfigVersion: v1\r\nonStartup: -5\r\n"),
		Entry("from its first document", "---\n"+v1+"onStartup: -5\n---\nnonsense: 1"),
		Entry("with id and $schema", v1+"onStartup: -5\nid: 1\n$schema: x"),
		Entry("with a whole fraction", v1+"onStartup: -5.0"),
	)

	DescribeTable("is refused", refused,
		Entry("case 3: with no bindings", `{"configVersion":"v1"}`, "needs at least one of onStartup"),
		Entry("case 3: as v0 by name", `{"configVersion":"v0","onStartup":1}`, "configVersion: is not v1"),
		Entry("case 3: for an unknown snapshot", v1+"schedule: [{crontab: '@daily', includeSnapshotsFrom: [nope]}]", `no kubernetes binding is called "nope"`),
		Entry("case 6: for its crontab", v1+"schedule:\n- crontab: 0 0 * * 7", "line 3: schedule[0].crontab: end of range"),
		Entry("with a null version", "configVersion:\nonStartup: 1", "is not v1"),
		Entry("when blank", "\n", "printed no config"),
		Entry("when text", "starting up", "is a string"),
		Entry("when broken", v1+"onStartup: [", "not valid YAML"),
		Entry("when too large", v1+"onStartup: 1"+strings.Repeat(" ", 1<<20), "larger than 1 MiB"),
		Entry("with too many bindings", v1+"kubernetes: ["+strings.Repeat("{kind: a},", 1001)+"]", "more than 1000 bindings"),
		Entry("for a misspelt key", v1+"onStartUp: 1", `line 2: onStartUp: unknown key: did you mean "onStartup"?`),
		Entry("for a foreign key", v1+"onStartup: 1\nbeforeHelm: 1", "use one of configVersion, onStartup"),
		Entry("for a quoted number", v1+"onStartup: '1'", "is a string: write a whole number"),
		Entry("for a fraction", v1+"onStartup: 1.5", "is 1.5"),
		Entry("for null", v1+"onStartup:", "is null"),
		Entry("for an empty list", v1+"schedule: []", "empty list"),
		Entry("for a map in place of a list", v1+"schedule: {crontab: '@daily'}", "write a list"),
		Entry("for text in place of a binding", v1+"schedule: ['@daily']", "schedule[0]: is a string"),
		Entry("for no crontab", v1+"schedule: [{name: a}]", "schedule[0].crontab: is missing"),
		Entry("for a name that YAML 1.1 reads as a boolean", v1+"schedule: [{name: on, crontab: '@daily'}]", `write "on", in quotes`),
		Entry("for a quoted boolean", v1+"schedule: [{allowFailure: 'true', crontab: '@daily'}]", "write true or false"),
		Entry("for no snapshots", v1+"schedule: [{crontab: '@daily', includeSnapshotsFrom: []}]", "empty list"),
		Entry("for a misspelt snapshot", v1+"kubernetes: [{name: pods, kind: a, includeSnapshotsFrom: [pod]}]", `did you mean "pods"?`),
		Entry("for an ambiguous snapshot", v1+"kubernetes: [{kind: a}, {kind: b, includeSnapshotsFrom: [kubernetes]}]", "2 kubernetes bindings"),
		Entry("for an interval with no unit", v1+"settings: {executionMinInterval: '5'}", "not a duration"),
		Entry("for too large a burst", v1+"settings: {executionBurst: 2147483648}", "32 bits"),
		Entry("for a key of v1 with no version", "kubernetes: [{kind: a}]\nsettings: {}", "add configVersion: v1"),
		Entry("for a misspelt version", "configversion: v1\nonStartup: 1", `did you mean "configVersion"?`),
		Entry("as v0 with no keys", "{}", "needs at least one"),
		Entry("as v0 with an unknown event", "onKubernetesEvent: [{kind: a, event: [Added]}]", `event[0]: "Added" is not known`),
	)

	It("reports all its faults, each at its line", func() {
		Expect(faults(v1 + "kubernetes:\n- knid: a\n- kind: b\n  jqFilter: .[\n  queue: 1")).To(ConsistOf(
			HavePrefix("hook h.sh: line 3: kubernetes[0].knid: "),
			HavePrefix("hook h.sh: line 5: kubernetes[1].jqFilter: not valid jq"),
			HavePrefix("hook h.sh: line 6: kubernetes[1].queue: ")))
	})

	It("case 5: fills in a schedule", func() {
		b := parse(v1 + "schedule: [{crontab: '*/15 * * * * *', queue: '', allowFailure: yes}]").Bindings[0]

		Expect(b).To(And(HaveField("Name", "schedule"), HaveField("Queue", "main"), HaveField("AllowFailure", true), HaveField("Crontab.Text", "*/15 * * * * *")))
		Expect(b.Crontab.Next(time.Date(2026, 1, 1, 10, 0, 1, 0, time.UTC))).To(Equal(time.Date(2026, 1, 1, 10, 0, 15, 0, time.UTC)))
	})

	DescribeTable("takes either setting alone",
		func(settings string, interval time.Duration, burst int) {
			Expect(parse(v1 + "settings: " + settings)).To(And(HaveField("MinInterval", interval), HaveField("Burst", burst)))
		},
		Entry(nil, "{executionMinInterval: 1m, executionBurst: 3}", time.Minute, 3),
		Entry(nil, "{executionMinInterval: 1m}", time.Minute, 1),
		Entry(nil, "{executionBurst: 0}", time.Duration(0), 1),
	)

	It("orders bindings by type, and resolves anchors, snapshots and groups", func() {
		b := parse(v1 + `
kubernetes:
- &base {name: a, kind: Pod, group: g, queue: q}
- {<<: *base, name: b, includeSnapshotsFrom: [b, c, b]}
- {name: c, kind: Node}
schedule:
- {crontab: "@daily", group: g}`).Bindings

		Expect(b).To(HaveExactElements(HaveField("Type", config.Schedule), HaveField("Name", "a"), HaveField("Queue", "q"), HaveField("Name", "c")))
		Expect(b[0].Snapshots).To(HaveExactElements(BeIdenticalTo(b[1]), BeIdenticalTo(b[2])))
		Expect(b[2].Snapshots).To(HaveExactElements(BeIdenticalTo(b[2]), BeIdenticalTo(b[3]), BeIdenticalTo(b[1])))
		Expect(b[3].Snapshots).To(BeEmpty())
	})

	It("has one snapshot for a name that a group has twice", func() {
		b := parse(v1 + "kubernetes: [{kind: a, group: g}, {kind: b, group: g}]").Bindings

		Expect(b[1].Snapshots).To(HaveExactElements(BeIdenticalTo(b[0])))
	})

	It("reads v0", func() {
		hook := parse(`
schedule: [{crontab: "@daily", queue: ignored, name: null}]
onKubernetesEvent:
- {kind: pod, event: [add, delete], objectName: 1, selector: {matchLabels: {a: b}}, namespaceSelector: {matchNames: [x]}, AllowFailure: true}
- {name: silent, kind: pod, selector: {}, namespaceSelector: {matchNames: [x], any: true}}
- {name: nothing}`)

		Expect(hook.V0).To(BeTrue())
		Expect(hook.Bindings).To(HaveExactElements(
			And(HaveField("Name", "schedule"), HaveField("Queue", "main")),
			&config.Binding{Type: config.Kubernetes, Name: "onKubernetesEvent", Queue: "main", AllowFailure: true, Watch: &config.Watch{
				Kind: "pod", Added: true, Deleted: true, Names: []string{"1"}, Namespaces: []string{"x"}, Labels: "a=b",
			}},
			HaveField("Watch", &config.Watch{Kind: "pod"})))
	})

	DescribeTable("gets advice",
		func(text, want string) {
			Expect(config.Advise(parse(text))).To(ConsistOf(And(HavePrefix("hook h.sh: line "), ContainSubstring(want))))
		},
		Entry(nil, v1+"onStartup: 1\nonStartup: 2", "only the last counts"),
		Entry(nil, v1+"schedule: [{crontab: '0 0 31 4 *'}]", "never fires"),
		Entry(nil, v1+"settings: {executionBurst: 2}", "has no effect"),
		Entry(nil, v1+"kubernetes: [{kind: a}, {kind: b}]", "kubernetes[1].name: an earlier binding"),
		Entry(nil, watching("waitForSynchronization: false"), "has no effect"),
		Entry(nil, watching("resynchronizationPeriod: 1h"), "has no effect"),
		Entry(nil, watching("watchEvent: [], executeHookOnEvent: []"), "watchEvent: is ignored"),
		Entry(nil, watching("nameSelector: {matchNames: ['']}"), "selects every name"),
		Entry(nil, watching("namespace: {nameSelector: {matchNames: [a]}, labelSelector: {matchLabels: {a: b}}}"), "nameSelector: is ignored"),
		Entry(nil, v1+"kubernetesValidating: [{name: a.b.c}]", "never calls"),
		Entry(nil, "onKubernetesEvent: [{kind: a}]", "names no event"),
		Entry(nil, "onKubernetesEvent: [{event: [add]}]", "watches nothing"),
		Entry(nil, "schedule: [{crontab: '@daily', alowFailure: true}]", `did you mean "allowFailure"?`),
	)

	It("gets no advice when all of it has effect", func() { Expect(config.Advise(parse(whole))).To(BeEmpty()) })
})

const whole = v1 + `
onStartup: 1
settings: {executionMinInterval: 3s, executionBurst: 2}
schedule: [{name: pods, crontab: "0 0 29 2 *", group: g}]
kubernetes:
- name: pods
  kind: Pod
  group: g
  jqFilter: .spec
  waitForSynchronization: true
  namespace: {labelSelector: &tier {matchExpressions: [{key: tier, operator: In, values: [a]}]}}
  fieldSelector: {matchExpressions: [{field: status.phase, operator: "!=", value: Failed}]}
kubernetesValidating:
- {name: a.b.c, labelSelector: *tier, rules: [{` + rule + `}]}
kubernetesCustomResourceConversion:
- {name: up, crdName: a.b.c, includeSnapshotsFrom: [pods], conversions: [{fromVersion: v1, toVersion: b.c/v2}]}
`

func FuzzParse(f *testing.F) {
	f.Add([]byte(whole))
	f.Add([]byte(`{"schedule":[{"crontab":"@every 1s"}],"onKubernetesEvent":[{"kind":"pod","event":["add"],"selector":{"matchLabels":{"a":"b"}}}]}`))
	f.Add([]byte(v1 + "beforeHelm: 1\nkubernetes: [{kind: Pod, queue: q, waitForSynchronization: false}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		g := NewWithT(t)
		hook, err := config.Parse("h.sh", "/hooks/h.sh", data)
		if err != nil {
			hook, err = config.ParseModule("h.sh", "/hooks/h.sh", data)
		}
		if err != nil {
			g.Expect(err.Error()).To(HavePrefix("hook h.sh: "))
			return
		}
		g.Expect(hook.Burst).To(BeNumerically(">=", 1))
		for _, b := range hook.Bindings {
			g.Expect(b.Name).NotTo(BeEmpty())
			g.Expect([]bool{b.Crontab != nil, b.Watch != nil, b.Admission != nil, b.Converts != nil, b.Queue != ""}).To(Equal([]bool{
				b.Type == config.Schedule, b.Type == config.Kubernetes, b.Type == config.Validating || b.Type == config.Mutating,
				b.Type == config.Conversion, b.Type == config.Schedule || b.Type == config.Kubernetes,
			}))
			for _, shown := range b.Snapshots {
				g.Expect(shown.Watch).NotTo(BeNil())
			}
			if b.Watch != nil {
				g.Expect(labels.Parse(b.Watch.Labels)).Error().To(Succeed())
				g.Expect(labels.Parse(b.Watch.NamespaceLabels)).Error().To(Succeed())
				g.Expect(fields.ParseSelector(b.Watch.Fields)).Error().To(Succeed())
			}
		}
	})
}
