package queue_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/internal/queue"
)

var epoch = time.Unix(1000, 0)

var _ = DescribeTable("the pauses after failures",
	func(random uint64, want []float64) {
		var seconds []float64
		for failures := 1; failures <= len(want); failures++ {
			seconds = append(seconds, queue.Delay(failures, random).Seconds())
		}
		Expect(seconds).To(Equal(want))
	},
	Entry("with no jitter", uint64(0), []float64{5, 6, 7, 9, 13, 21, 32, 32}),
	Entry("with the most", uint64(19), []float64{5, 6.9, 7.9, 9.9, 13.9, 21.9, 32, 32}),
)

var _ = It("finishes each task once, in the order of its lane, and never retries one early", func() {
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		g, now := NewWithT(t), epoch
		var q queue.Queue[int]
		pushed, finished, notBefore := map[string][]int{}, map[string][]int{}, map[int]time.Time{}
		for n, left := 0, rapid.IntRange(1, 20).Draw(t, "tasks"); left > 0 || len(q.Tasks()) > 0; {
			if left > 0 && (len(q.Tasks()) == 0 || rapid.Bool().Draw(t, "push")) {
				lane := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "lane")
				q.Push(&queue.Task[int]{Lane: lane, Work: n})
				pushed[lane], n, left = append(pushed[lane], n), n+1, left-1
				continue
			}
			task, wake := q.Next(now, nil)
			if task == nil {
				g.Expect(wake.At).To(BeTemporally(">", now))
				now = wake.At
				continue
			}
			g.Expect(now).NotTo(BeTemporally("<", notBefore[task.Work]))
			q.Start(task)
			second, _ := q.Next(now, nil)
			g.Expect(second).To(BeNil())
			if task.Failures < 3 && rapid.Bool().Draw(t, "fail") {
				pause := queue.Delay(task.Failures+1, 0)
				q.Fail(now, "it failed", pause)
				notBefore[task.Work] = now.Add(pause)
				continue
			}
			q.Finish()
			finished[task.Lane] = append(finished[task.Lane], task.Work)
		}
		g.Expect(finished).To(Equal(pushed))
	})
})

var _ = It("does not run ahead by tokens that come back", func() {
	b := queue.Bucket{Interval: time.Minute, Burst: 1}
	b.Take(epoch)
	for range 100 {
		b.Take(epoch)
		b.Return()
	}
	Expect(b.Take(epoch)).To(Equal(epoch.Add(time.Minute)))
})

var _ = DescribeTable("a bucket of a token each 10s",
	func(burst int, asked, want []int) {
		b := queue.Bucket{Interval: 10 * time.Second, Burst: burst}
		var given []int
		for _, second := range asked {
			given = append(given, int(b.Take(epoch.Add(time.Duration(second)*time.Second)).Sub(epoch).Seconds()))
		}
		Expect(given).To(Equal(want))
	},
	Entry("spaces runs out", 1, []int{0, 2, 4}, []int{0, 10, 20}),
	Entry("starts full", 3, []int{0, 0, 0, 0}, []int{0, 0, 0, 10}),
	Entry("holds no more than its burst", 2, []int{0, 100, 100, 100}, []int{0, 100, 100, 110}),
)
