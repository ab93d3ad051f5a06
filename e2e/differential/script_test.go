//go:build e2e && linux

package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const clock = "snapshots/tick"

var _ = Describe("davit and shell-operator", Ordered, ContinueOnFailure, func() {
	var (
		davit, peer *host
		kubectl     func(args ...string) []byte
		compared    int
	)

	// step acts, and compares all that each binding gets from then on. The binding must get something.
	// Of a schedule, only the last context counts. Two ticks give time to changes that fire nothing.
	step := func(binding string, act func()) {
		GinkgoHelper()
		ourStart, theirStart := davit.contexts(), peer.contexts()
		act()
		for _, h := range []*host{davit, peer} {
			ticks := len(h.contexts()[clock])
			Eventually(h.contexts).Should(HaveKeyWithValue(clock, WithTransform(count, BeNumerically(">=", ticks+2))), h.name)
		}
		var n int
		Eventually(func(g Gomega) {
			ours, theirs := since(ourStart, davit.contexts()), since(theirStart, peer.contexts())
			g.Expect(slices.Sorted(maps.Keys(ours))).To(And(Equal(slices.Sorted(maps.Keys(theirs))), ContainElement(binding)))
			n = 0
			for key := range theirs {
				g.Expect(strings.Join(ours[key], "\n")).To(Equal(strings.Join(theirs[key], "\n")), "the contexts of %s", key)
				n += len(theirs[key])
			}
		}, "10s").Should(Succeed())
		compared += n
	}

	BeforeAll(func() {
		need(shellOperator, "SHELL_OPERATOR")
		shared := newCluster()
		kubectl = shared.kubectl
		kubectl("create", "-f", "../testdata/herds.yaml")
		kubectl("wait", "--for", "condition=Established", "-f", "../testdata/herds.yaml")
		kubectl("create", "-f", "testdata/start.yaml")
		davit, peer = startHost(shared, davitAs("shell-operator")), startHost(shared, peerAt(shellOperator))
	})

	AfterAll(func() { AddReportEntry("equal contexts", compared) })

	It("give the same contexts at the start", func() {
		for _, h := range []*host{davit, peer} {
			Eventually(h.contexts, "1m").Should(And(HaveKey(clock), HaveKey("v0/tick")), h.name)
		}
		ours, theirs := since(nil, davit.contexts()), since(nil, peer.contexts())
		Expect(slices.Sorted(maps.Keys(ours))).To(Equal(slices.Sorted(maps.Keys(theirs))))
		for key := range theirs {
			Expect(strings.Join(ours[key], "\n")).To(Equal(strings.Join(theirs[key], "\n")), "the contexts of %s", key)
			compared += len(theirs[key])
		}
	})

	DescribeTable("give the same contexts for", func(binding, command string, rest ...string) {
		step(binding, func() { kubectl(append(strings.Fields(command), rest...)...) })
	},
		Entry("a new object", "events/additions", "-n a create configmap three --from-literal k=x"),
		Entry("a change that the filters see", "filters/value", "-n a patch configmap one -p", `{"data": {"k": "changed"}}`),
		Entry("a change that they do not", "events/bare", "-n a annotate configmap one note=new"),
		Entry("text that needs escapes", "filters/built", "-n a patch configmap one -p",
			`{"data": {"k": "<a href=\"x\">&\\u003c\t\b\f\u0001\u007f é \u2028\u2029\ufffd 🐄"}}`),
		Entry("entering a label selector", "selectors/labels", "-n a label configmap three tier=web"),
		Entry("leaving one by NotIn", "selectors/expressions", "-n a label configmap three stage=old"),
		Entry("leaving one by DoesNotExist", "selectors/expressions", "-n a label configmap two hidden=yes"),
		Entry("a deletion", "events/deletions", "-n a delete configmap three"),
		Entry("a Secret, with snapshots and in a group", "groups/secrets", "-n a create secret generic plain --from-literal k=v"),
		Entry("a field selector on a Secret's type", "selectors/type", "-n a delete secret token"),
		Entry("a custom kind", "groups/herds", "-n a patch herd cows --type merge -p", `{"spec": {"count": 40, "list": [null, true, {}, [], -0.5]}}`),
		Entry("large and small numbers", "filters/numbers", "-n a patch herd cows --type merge -p",
			`{"spec": {"count": 4000000000000000, "huge": 1e21, "tiny": 1e-7, "whole": 2.0}}`),
		Entry("a custom kind's deletion", "filters/whole", "-n a delete herd cows"),
		Entry("a namespace that starts to match", "events/spaces", "label namespace c watched=yes"),
		Entry("a new object in it", "selectors/both", "-n c create configmap late"),
		Entry("a change to one that was there", "selectors/by-label", "-n c label configmap early seen=yes"),
		Entry("a namespace that stops matching", "events/spaces", "label namespace c watched-"),
		Entry("a deletion that nothing selects", clock, "-n c delete configmap late"),
		Entry("a finalizer", "events/kubernetes", "-n a patch configmap two -p", `{"metadata": {"finalizers": ["example.com/hold"]}}`),
		Entry("a deletion that it holds up", "events/kubernetes", "-n a delete configmap two --wait=false"),
		Entry("its removal", "events/deletions", "-n a patch configmap two -p", `{"metadata": {"finalizers": null}}`),
	)

	It("give the same contexts for a burst", func() {
		step("filters/several", func() {
			for i := range 10 {
				kubectl("-n", "a-b", "create", "configmap", fmt.Sprint("burst-", i))
			}
			kubectl("-n", "a-b", "label", "configmap", "--all", "tier=web")
			kubectl("-n", "a-b", "delete", "configmap", "--all", "--wait=false")
		})
	})

	// The hook shares the clock's queue, so its files have been carried out by the next tick.
	order := func(file, text string) {
		GinkgoHelper()
		step("files/orders", func() {
			kubectl("-n", "orders", "create", "configmap", fmt.Sprint("order-", compared), "--from-literal", file+"="+text)
		})
		Expect(davit.verdicts()).To(And(Not(BeEmpty()), Equal(peer.verdicts())))
	}

	DescribeTable("do the same for a patch file with", func(outcome, text string) {
		order("patch", text)
		Expect(davit.objects()).To(And(Equal(peer.objects()), ContainSubstring(outcome)))
	}, patchFiles)

	DescribeTable("publish the same for a metrics file with", func(outcome, text string) {
		order("metrics", text)
		Expect(davit.get("/metrics/hooks")).To(And(Equal(peer.get("/metrics/hooks")), ContainSubstring(outcome)))
	}, metricsFiles)

	It("differ on purpose in a filter's integer that no float holds, which davit does not round", func() {
		kubectl("create", "-f", "testdata/countless.yaml")
		Eventually(davit.contexts).Should(HaveKeyWithValue("filters/numbers", ContainElement(ContainSubstring(`"count":9007199254740993`))))
		Eventually(peer.contexts).Should(HaveKeyWithValue("filters/numbers", ContainElement(ContainSubstring(`"count":9007199254740992`))))
	})
})

func count(contexts []string) int { return len(contexts) }

func since(before, now map[string][]string) map[string][]string {
	fresh := map[string][]string{}
	for key, contexts := range now {
		if contexts = contexts[len(before[key]):]; len(contexts) == 0 {
			continue
		}
		if strings.HasSuffix(key, "/tick") {
			contexts = contexts[len(contexts)-1:]
		}
		fresh[key] = contexts
	}
	return fresh
}
