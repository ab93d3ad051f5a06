package statefulset

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/internal/quarks"
)

func rolling(state quarks.State, partition int32, overrides ...func(*progress)) *progress {
	p := &progress{state: state, partition: partition, start: quarks.StartTime(epoch), observed: true,
		replicas: 3, existing: 3, ready: 3, currentRevision: "old", updateRevision: "new"}
	for _, override := range overrides {
		override(p)
	}
	return p
}

var _ = Describe("a rollout", func() {
	limits := func(canary, update string) func(*progress) {
		return func(p *progress) { p.canaryLimit, p.updateLimit = canary, update }
	}
	DescribeTable("moves, 30s after its start",
		func(p *progress, good bool, want string) {
			got := "waits"
			if next, ok := p.next(epoch.Add(30*time.Second), good); ok {
				got = fmt.Sprint(next.state, " ", next.partition)
			}
			Expect(got).To(Equal(want))
		},
		Entry("to its canary", rolling(quarks.Pending, 3), false, "Canary 2"),
		Entry("to adding pods", rolling(quarks.Pending, 2, func(p *progress) { p.existing = 2 }), false, "CanaryUpscale 1"),
		Entry("though they have been added already", rolling(quarks.Pending, 2), false, "CanaryUpscale 1"),
		Entry("never below zero", rolling(quarks.Pending, 0), false, "CanaryUpscale 0"),
		Entry("to failure if its canary is scaled away", rolling(quarks.Canary, 3), false, "Failed 3"),
		Entry("to its last pod if that happens later", rolling(quarks.Rollout, 4), false, "Rollout 2"),
		Entry("not on a stale status", rolling(quarks.Canary, 2, func(p *progress) { p.observed = false }), true, "waits"),
		Entry("not past a bad pod", rolling(quarks.Canary, 2), false, "waits"),
		Entry("past a good one", rolling(quarks.Canary, 2), true, "Rollout 1"),
		Entry("to its end", rolling(quarks.Rollout, 0), true, "Done 0"),
		Entry("not before all added pods are ready", rolling(quarks.CanaryUpscale, 1, func(p *progress) { p.ready = 2 }), true, "waits"),
		Entry("on, just before the canary limit", rolling(quarks.Canary, 2, limits("30001", "")), true, "Rollout 1"),
		Entry("to failure on it, though the pod is good", rolling(quarks.Canary, 2, limits("30000", "90000")), true, "Failed 2"),
		Entry("on, when that limit no longer applies", rolling(quarks.Rollout, 1, limits("1", "")), true, "Rollout 0"),
		Entry("to failure on the update limit", rolling(quarks.Pending, 3, limits("90000", "30000")), true, "Failed 3"),
		Entry("to failure on a limit that is no number", rolling(quarks.Rollout, 1, limits("", "2m")), true, "Failed 1"),
		Entry("to failure on a limit with no start", rolling(quarks.Rollout, 1, limits("", "90000"), func(p *progress) { p.start = "" }), true, "Failed 1"),
		Entry("on, under a limit that would overflow", rolling(quarks.Rollout, 1, limits("", "9223372036854775807")), true, "Rollout 0"),
	)

	DescribeTable("deletes a pod only if that can help",
		func(p *progress, pod podView, want bool) { Expect(p.stuck(&pod)).To(Equal(want)) },
		Entry("an unready one that is due for the update", rolling(quarks.Canary, 2), podView{ordinal: 2, revision: "old"}, true),
		Entry("not a ready one", rolling(quarks.Canary, 2), podView{ordinal: 2, revision: "old", ready: true}, false),
		Entry("not one that is starting at the new revision", rolling(quarks.Canary, 2), podView{ordinal: 2, revision: "new"}, false),
		Entry("not one that the partition keeps", rolling(quarks.Canary, 2), podView{ordinal: 1, revision: "old"}, false),
		Entry("one below it, of an abandoned revision", rolling(quarks.Canary, 2), podView{ordinal: 1, revision: "bad"}, true),
		Entry("not on a stale status", rolling(quarks.Canary, 2, func(p *progress) { p.observed = false }), podView{ordinal: 2, revision: "bad"}, false),
		Entry("counting from the first ordinal", rolling(quarks.Canary, 2, func(p *progress) { p.firstOrdinal = 1 }), podView{ordinal: 2, revision: "old"}, false),
	)

	It("releases one pod at a time, only its canary without evidence, and always ends", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, count := NewWithT(t), rapid.Int32Range(0, 6)
			p := rolling(quarks.Pending, count.Draw(t, "partition"))
			for p.state.Open() {
				p.replicas, p.existing, p.ready = count.Draw(t, "replicas"), count.Draw(t, "existing"), count.Draw(t, "ready")
				next, ok := p.next(epoch, false)
				if ok && p.state != quarks.Pending && p.partition < p.replicas {
					g.Expect([]any{p.state, p.ready}).To(Equal([]any{quarks.CanaryUpscale, p.replicas}))
				}
				if !ok {
					p.existing, p.ready = p.replicas, p.replicas
					next, ok = p.next(epoch, true)
				}
				g.Expect(ok).To(BeTrue())
				if next.state == quarks.Failed {
					g.Expect(p.partition).To(BeNumerically(">=", p.replicas))
					return
				}
				g.Expect(next.partition).To(Equal(max(min(p.partition, p.replicas)-1, 0)))
				p.state, p.partition = next.state, next.partition
			}
			g.Expect(p.state).To(Equal(quarks.Done))
		})
	})
})
