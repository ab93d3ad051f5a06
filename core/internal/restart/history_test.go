package restart

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a config's history", func() {
	edited := func(edits int, needed position) *config {
		c := &config{current: contentOf(nil)}
		for i := 1; i <= edits; i++ {
			c.replace(contentOf(map[string]string{"k": strconv.Itoa(i)}), span{position(2 * i), position(2 * i)}, needed)
		}
		return c
	}

	DescribeTable("is bounded, and has no gaps",
		func(edits int, lost bool) {
			c, next := edited(edits, 0), position(0)
			Expect(c.past).To(HaveLen(maxPast))
			Expect(c.past[0].lost).To(Equal(lost))
			for _, p := range c.past {
				Expect(p.from).To(Equal(next))
				next = p.to + 1
			}
			Expect(c.since).To(Equal(next))
		},
		Entry("at the bound", maxPast, false),
		Entry("past it", maxPast+1, true),
		Entry("far past it", 5*maxPast, true),
	)

	It("casts doubt on pods that started in a period that it has dropped", func() {
		s := &slot{config: edited(maxPast+1, 0)}
		s.podsStarted(newDigester([]byte("key")), span{1, 1})
		Expect(s.staying.items[0].digest).To(Equal(doubtful))
	})

	It("keeps only what a workload's watch can still fall into", func() {
		Expect(edited(10, 17).past).To(HaveLen(2))
		Expect(edited(10, 18).past).To(HaveLen(1))
	})
})

var _ = It("forgets the oldest deleted configs, but none that is back or in use", func() {
	cs := configs{}
	id := func(i int) configID { return configID{"shop", configName{name: strconv.Itoa(i)}} }
	for i := range maxTombstones {
		cs.settle(cs.get(id(i)))
	}
	Expect(cs.byNamespace["shop"]).To(HaveLen(maxTombstones))
	cs.get(id(0)).current = contentOf(nil)
	cs.settle(cs.get(id(0)))
	cs.link(id(1), &workload{})
	for i := range 2 * maxTombstones {
		cs.settle(cs.get(id(maxTombstones + i)))
	}

	Expect(cs.tombstones).To(HaveLen(maxTombstones))
	Expect(cs.byNamespace["shop"]).To(And(HaveLen(maxTombstones+2), HaveKey(id(0).configName), HaveKey(id(1).configName), Not(HaveKey(id(2).configName))))
})

var _ = It("merges the oldest start times of a workload's pods, and loses none", func() {
	r := rollout{starts: []span{{0, 0}}}
	for i := range position(3 * maxSpans) {
		r.move(span{2 * i, 2 * i})
	}
	Expect(r.starts).To(HaveLen(maxSpans))
	for i := range position(3 * maxSpans) {
		Expect(r.startedDuring(period{span: span{2 * i, 2 * i}})).To(BeTrue())
	}
})
