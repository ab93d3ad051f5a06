package post_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/internal/post"
	"github.com/davit-operator/davit/core/port"
)

const noAnswer = 0

var _ = DescribeTable("a notification with three attempts",
	func(statuses []int, result string) {
		box := outbox.New("test")
		sender, now := post.New(box), time.Unix(1000, 0)
		sender.Send(port.Ref{}, mark.Source{}.Alert("slack", "", "Deployment", "web"), 3)
		for _, status := range statuses {
			effects := box.Drain()
			Expect(effects).To(HaveLen(1))
			answer := port.Posted{ID: effects[0].(port.Post).ID, Status: status}
			if status == noAnswer {
				answer.Failure = &port.Failure{Class: port.Unknown}
			}
			sender.Handle(now, answer)
			now, _ = sender.NextWake()
			sender.Tick(now)
		}
		Expect(sender.Busy()).To(BeZero())
		Expect(box.Drain()[0]).To(HaveField("Labels", ConsistOf(result)))
	},
	Entry("is repeated until it is answered", []int{noAnswer, noAnswer, 200}, "delivered"),
	Entry("is dropped after the last", []int{noAnswer, noAnswer, noAnswer}, "dropped"),
	Entry("is not repeated once it is refused", []int{500}, "dropped"),
)

var _ = It("holds no more than 10,000 notifications", func() {
	box := outbox.New("test")
	sender := post.New(box)
	for range 10_001 {
		sender.Send(port.Ref{}, mark.Webhook(), 1)
	}
	Expect(sender.Busy()).To(Equal(10_000))
	Expect(box.Drain()).To(ContainElement(BeAssignableToTypeOf(port.Note{})))
})
