package timer_test

import (
	"flag"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/internal/timer"
)

var _ = BeforeSuite(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Expect(seed.Set("1")).To(Succeed())
	}
})

var _ = It("behaves as a slice in stable order of deadline", func() {
	type deadline struct {
		key int
		at  time.Time
	}
	keys := rapid.IntRange(0, 7)
	times := rapid.Map(rapid.Int64Range(1, 5), func(s int64) time.Time { return time.Unix(s, 0) })
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		g := NewWithT(t)
		var queue timer.Queue[int]
		var sorted []deadline
		remove := func(key int) { sorted = slices.DeleteFunc(sorted, func(d deadline) bool { return d.key == key }) }
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				d := deadline{keys.Draw(t, "key"), times.Draw(t, "at")}
				queue.Set(d.key, d.at)
				if !slices.Contains(sorted, d) {
					remove(d.key)
					sorted = append(sorted, d)
					slices.SortStableFunc(sorted, func(a, b deadline) int { return a.at.Compare(b.at) })
				}
			},
			"clear": func(t *rapid.T) {
				key := keys.Draw(t, "key")
				queue.Clear(key)
				remove(key)
				g.Expect(queue.At(key)).To(BeZero())
			},
			"pop": func(t *rapid.T) {
				now := times.Draw(t, "now")
				key, due := queue.PopDue(now)
				g.Expect(due).To(Equal(len(sorted) > 0 && !sorted[0].at.After(now)))
				if due {
					g.Expect(key).To(Equal(sorted[0].key))
					remove(key)
				}
			},
			"": func(*rapid.T) {
				g.Expect(queue.Len()).To(Equal(len(sorted)))
				var first timer.Earliest
				for _, d := range slices.Backward(sorted) {
					g.Expect(queue.At(d.key)).To(Equal(d.at))
					first.Add(d.at, true)
				}
				at, ok := queue.Next()
				g.Expect(timer.Earliest{At: at, OK: ok}).To(Equal(first))
			},
		})
	})
})
