//go:build e2e && linux

package differential

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

type data = map[string]any

const (
	afterAll  = "global-hooks/zone.sh afterAll"
	afterBase = "010-base/hooks/life.sh afterHelm"
	afterEdge = "020-edge-proxy/hooks/life.sh afterHelm"
)

// pair is the two programs, each on its own cluster.
type pair struct {
	davit, peer *addons
	compared    int
}

func (p *pair) both(act func(*addons)) {
	act(p.peer)
	act(p.davit)
}

func (p *pair) start(ours, theirs *cluster) {
	p.davit, p.peer = startAddons(ours, davitAs("addon-operator")), startAddons(theirs, peerAt(addonOperator))
}

func (p *pair) startAfresh() {
	need(addonOperator, "ADDON_OPERATOR")
	p.start(newAddonsCluster(), newAddonsCluster())
}

func newAddonsCluster() *cluster {
	c := newCluster()
	c.kubectl("create", "-f", "testdata/addons/start.yaml")
	return c
}

func (p *pair) expectSameRuns(ours, theirs []hookRun) {
	GinkgoHelper()
	ours, theirs = withoutEnabledModules(ours), withEmptySections(theirs)
	Expect(names(ours)).To(Equal(names(theirs)))
	for i, r := range theirs {
		Expect(ours[i].Context).To(Equal(r.Context), "the context of %s", r)
		Expect(ours[i].Values).To(Equal(r.Values), "the values of %s", r)
		Expect(ours[i].Config).To(Equal(r.Config), "the config values of %s", r)
	}
	p.compared += len(theirs)
}

func (p *pair) expectSameClusters() {
	GinkgoHelper()
	Expect(withoutOwnLabels(p.davit.releases())).To(BeComparableTo(p.peer.releases()))
	Expect(p.davit.released()).To(Equal(p.peer.released()))
}

var _ = Describe("davit and addon-operator", Ordered, ContinueOnFailure, func() {
	var p pair

	BeforeAll(p.startAfresh)

	AfterAll(func() { AddReportEntry("equal runs", p.compared) })

	It("do the same at the start", func() {
		p.expectSameRuns(p.davit.next(afterAll), p.peer.next(afterAll))
		p.expectSameClusters()
		Expect(p.davit.latest()).To(Equal(map[string]string{"base": "1 deployed", "edge-proxy": "2 deployed"}))
	})

	DescribeTable("do the same for an edit of", func(configMap string, edit data, awaited, release string, revision int) {
		namespace, name, _ := strings.Cut(configMap, "/")
		p.both(func(a *addons) { a.edit(namespace, name, edit) })

		p.expectSameRuns(withoutEnabledScripts(p.davit.next(awaited)), withoutEnabledScripts(p.peer.next(awaited)))
		p.expectSameClusters()
		Expect(p.davit.releases()[release]).To(HaveLen(revision))
	}, edits)

	DescribeTable("serve the same", func(path string) {
		Expect(p.davit.get(path)).To(Equal(p.peer.get(path)))
	}, EntryDescription("%s"), Entry(nil, "/healthz"), Entry(nil, "/readyz"), Entry(nil, "/status/converge"), Entry(nil, "/status/converge?output=json"))

	DescribeTable("print the same for", func(command, part string) {
		args := strings.Fields(command)
		Expect(p.davit.debug(args...)).To(And(Equal(p.peer.debug(args...)), ContainSubstring(part)))
	}, func(command, _ string) string { return command }, debugCommands)

	It("print the same snapshots", func() {
		Expect(p.davit.snapshots("global", "snapshots")).To(And(Equal(p.peer.snapshots("global", "snapshots")), HaveLen(2)))
		Expect(p.davit.snapshots("module", "snapshots", "base")).To(And(Equal(p.peer.snapshots("module", "snapshots", "base")), HaveLen(1)))
	})

	It("have the same series, with the same labels", func() {
		Eventually(p.peer.metrics).Should(ContainElement(HavePrefix("addon_operator_live_ticks")))
		theirs := withoutQueueActions(p.peer.metrics())
		Eventually(p.davit.metrics).Should(ContainElements(theirs))
		AddReportEntry("equal series", len(theirs))
	})
})

const values = addonsNamespace + "/addon-operator"

// Each entry has a ConfigMap, its edit, a run that must come of it, and how many revisions a release then has.
var edits = []TableEntry{
	Entry("a value that the chart uses", values, data{"base": "{replicas: 3, list: [], limits: {disk: 0.5}}"}, afterBase, "base", 2),
	Entry("one that it does not", values, data{"base": "{replicas: 3, list: [], limits: {disk: 0.5}, unused: x}"}, afterBase, "base", 2),
	Entry("one that takes an object away", values, data{"base": "replicas: 2"}, afterBase, "base", 3),
	Entry("a global value", values, data{"global": "{tier: silver, domain: example.org}"}, afterAll, "base", 4),
	Entry("what a module's hook follows", "default/for-base", data{"colour": "blue"}, afterBase, "base", 5),
	Entry("what a global hook follows", "default/for-global", data{"zone": "south"}, afterAll, "base", 6),
	Entry("what a global hook enables a module by", "default/for-switch", data{"wanted": "true"}, afterAll, "dynamic", 1),
	Entry("a flag that enables an unnumbered module", values, data{"zedEnabled": "true"}, afterAll, "zed", 1),
	Entry("a flag that outranks the hook's", values, data{"dynamicEnabled": "false", "toolsEnabled": "false"}, afterAll, "dynamic", 0),
	Entry("maintenance mode", values, data{"edgeProxyMaintenance": "NoResourceReconciliation"}, afterEdge, "edge-proxy", 3),
	Entry("a value in that mode", values, data{"edgeProxy": "mode: quiet"}, afterEdge, "edge-proxy", 3),
	Entry("the end of that mode", values, data{"edgeProxyMaintenance": nil}, afterEdge, "edge-proxy", 4),
	Entry("a flag that disables a module with delete hooks", values, data{"edgeProxyEnabled": "false", "edgeProxy": "mode: last"}, afterAll, "edge-proxy", 0),
	Entry("one that enables it again", values, data{"edgeProxyEnabled": "true", "edgeProxy": "mode: anew"}, afterAll, "edge-proxy", 2),
}

// Each entry has a piece of what must be printed.
var debugCommands = []TableEntry{
	Entry(nil, "global list", "zone.sh"),
	Entry(nil, "global values", "zone: south"),
	Entry(nil, "global values -o json", `"zone":"south"`),
	Entry(nil, "global config", "tier: silver"),
	Entry(nil, "global patches", "/global/zone"),
	Entry(nil, "module list", "edge-proxy"),
	Entry(nil, "module list -o json", "edge-proxy"),
	Entry(nil, "module list -o text", "edge-proxy"),
	Entry(nil, "module values base", "colour: blue"),
	Entry(nil, "module values edge-proxy -g -o json", `"edgeProxy"`),
	Entry(nil, "module config base", "replicas: 2"),
	Entry(nil, "module config base -g", "tier: silver"),
	Entry(nil, "module patches base", "/base/internal/colour"),
	Entry(nil, "module render base", "kind: Deployment"),
	Entry(nil, "module render edge-proxy", "kind: Service"),
	Entry(nil, "module resource-monitor", "Deployment/base"),
}
