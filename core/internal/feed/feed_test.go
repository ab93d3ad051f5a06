package feed_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/internal/feed"
	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/port"
)

var _ = Describe("a feed that watches from its list's version", func() {
	var (
		box *outbox.Box
		f   *feed.Feed
		now time.Time
		id  port.ID // of the last request
	)
	sent := func() (requests []string) {
		for _, effect := range box.Drain() {
			switch e := effect.(type) {
			case port.List:
				id, requests = e.ID, append(requests, "list")
			case port.Watch:
				id, requests = e.ID, append(requests, "watch from "+e.From)
			}
		}
		return requests
	}
	expectAfter := func(pause time.Duration, request string) {
		GinkgoHelper()
		if pause > 0 {
			now = now.Add(pause)
			at, paused := f.NextWake()
			Expect(paused).To(BeTrue())
			Expect(at).To(Equal(now))
			f.Tick(now.Add(-1))
			Expect(sent()).To(BeEmpty())
			f.Tick(now)
		}
		Expect(sent()).To(Equal([]string{request}))
	}
	end := func(class port.Class) {
		f.Handle(now, port.Closed{ID: id, Failure: &port.Failure{Class: class, Message: "it failed"}})
	}

	BeforeEach(func() {
		box, now = outbox.New("test"), time.Unix(1000, 0)
		f = feed.New(box, port.Ref{Resource: port.Resource{Plural: "secrets"}}, nil)
		f.Start()
		expectAfter(0, "list")
		f.Handle(now, port.Listed{ID: id, Version: "10"})
		expectAfter(0, "watch from 10")
		f.Handle(now, port.Opened{ID: id})
	})

	DescribeTable("resumes from the last version seen, and disowns the old watch",
		func(change port.Change) {
			old := id
			f.Handle(now, port.Observed{ID: id, Change: change, Object: port.Object{Version: "12"}})
			now = now.Add(time.Minute)
			f.Handle(now, port.Closed{ID: id})

			expectAfter(0, "watch from 12")
			Expect(f.ID()).To(And(Equal(id), Not(Equal(old))))
		},
		Entry("in an event", port.Modified),
		Entry("in a bookmark", port.Bookmark),
	)

	DescribeTable("pauses only after a watch that ends within a second",
		func(life, pause time.Duration) {
			now = now.Add(life)
			f.Handle(now, port.Closed{ID: id})
			expectAfter(pause, "watch from 10")
		},
		Entry("just within", time.Second-1, time.Second),
		Entry("after a second", time.Second, time.Duration(0)),
	)

	It("lists at once on expiry, but pauses if that version expires too", func() {
		end(port.Expired)
		expectAfter(0, "list")
		Expect(f.Problem()).To(BeEmpty())
		f.Handle(now, port.Listed{ID: id, Version: "20"})
		expectAfter(0, "watch from 20")
		end(port.Expired)
		expectAfter(time.Second, "list")
	})

	It("repeats a list that fails", func() {
		end(port.Expired)
		expectAfter(0, "list")
		f.Handle(now, port.Listed{ID: id, Failure: &port.Failure{Class: port.Refused, Message: "forbidden"}})
		Expect(f.Problem()).To(Equal("forbidden"))
		expectAfter(time.Second, "list")
	})

	It("gives its watch up when it lists again", func() {
		f.Relist()
		Expect(box.Drain()).To(HaveExactElements(port.Cancel{ID: id}, BeAssignableToTypeOf(port.List{})))
	})

	It("rests while an optional kind is not served", func() {
		f.Optional = true
		end(port.NotFound)
		Expect([]bool{f.Absent(), f.Settled()}).To(HaveEach(BeTrue()))
		expectAfter(30*time.Second, "list")
		f.Handle(now, port.Listed{ID: id, Version: "20"})
		Expect(f.Absent()).To(BeFalse())
		expectAfter(0, "watch from 20")
	})

	It("lists from time to time while its watch is denied, if it may", func() {
		denied := func() {
			f.Handle(now, port.Closed{ID: id, Failure: &port.Failure{Class: port.Refused, Denied: true, Message: "denied"}})
		}
		denied()
		Expect(f.Problem()).To(Equal("denied"))
		expectAfter(time.Second, "watch from 10")

		f.MayPoll = true
		denied()
		Expect([]bool{f.Polling(), f.Settled(), f.Problem() == ""}).To(HaveEach(BeTrue()))
		expectAfter(5*time.Minute, "list")
		f.Handle(now, port.Listed{ID: id, Version: "20"})
		expectAfter(0, "watch from 20")
		f.Handle(now, port.Opened{ID: id})
		Expect(f.Polling()).To(BeFalse())
	})

	It("backs off while watches open and fail, until an event arrives", func() {
		for _, seconds := range []time.Duration{1, 2, 4} {
			end(port.Unknown)
			Expect(f.Problem()).To(Equal("it failed"))
			Expect(f.Watching()).To(BeFalse())
			expectAfter(seconds*time.Second, "watch from 10")
			f.Handle(now, port.Opened{ID: id})
		}
		f.Handle(now, port.Observed{ID: id, Object: port.Object{Version: "11"}})
		Expect(f.Problem()).To(BeEmpty())
		end(port.Unknown)
		expectAfter(time.Second, "watch from 11")
	})
})
