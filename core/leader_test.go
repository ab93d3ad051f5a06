package core_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

// candidate is a rig whose engine competes for the Lease, on a server that checks versions.
type candidate struct {
	*rig
	// refuse may fail a request for the Lease.
	refuse func(port.Request) *port.Failure
	// slow keeps the answers to writes of the Lease in held.
	slow bool
	held []port.Reply
}

func newCandidate(overrides ...func(*core.Config)) *candidate {
	elect := func(c *core.Config) { c.Leader = core.LeaderConfig{Enabled: true, Identity: "me"} }
	c := &candidate{rig: newRig(append([]func(*core.Config){elect}, overrides...)...)}
	c.intercept = c.serveLease
	return c
}

func leading() *candidate {
	c := newCandidate()
	c.start(app("info"), deployment("web", "app"))
	c.effects = nil
	return c
}

func (c *candidate) serveLease(request port.Request) port.Reply {
	call := request.Header()
	if call.Target.Resource.Plural != "leases" {
		return nil
	}
	var failure *port.Failure
	if c.refuse != nil {
		failure = c.refuse(request)
	}
	var sent *coordinationv1.Lease
	switch r := request.(type) {
	case port.Watch:
		if failure != nil {
			return port.Closed{ID: call.ID, Failure: failure}
		}
	case port.Create:
		sent = r.Object.(*coordinationv1.Lease)
	case port.Update:
		sent = r.Object.(*coordinationv1.Lease)
	}
	stored, exists := c.objects["leases/"+call.Target.Name]
	switch {
	case failure != nil:
		return port.Answered{ID: call.ID, Failure: failure}
	case sent == nil:
		return nil
	case exists && stored.GetResourceVersion() != sent.ResourceVersion, !exists && sent.ResourceVersion != "":
		return port.Answered{ID: call.ID, Failure: &port.Failure{Class: port.Conflict}}
	}
	answer := port.Answered{ID: call.ID, Object: project(call, c.store(sent.DeepCopy()))}
	if c.slow {
		c.held = append(c.held, answer)
		return port.Answered{} // which is nobody's
	}
	return answer
}

func (c *candidate) lease() *coordinationv1.Lease {
	return c.objects["leases/davit"].(*coordinationv1.Lease).DeepCopy()
}

// record is the Lease as client-go reads it.
func (c *candidate) record() *resourcelock.LeaderElectionRecord {
	return resourcelock.LeaseSpecToLeaderElectionRecord(&c.lease().Spec)
}

// heldBy is a Lease as client-go writes it.
func heldBy(holder string, renewed time.Time) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "davit", Name: "davit", Labels: map[string]string{"team": "ops"}},
		Spec: resourcelock.LeaderElectionRecordToLeaseSpec(&resourcelock.LeaderElectionRecord{
			HolderIdentity: holder, LeaseDurationSeconds: 15, LeaderTransitions: 4, RenewTime: metav1.NewTime(renewed),
		}),
	}
}

func (c *candidate) total(metric string) (sum float64) {
	for _, effect := range c.effects {
		if m, ok := effect.(port.Measure); ok && m.Metric.Name == metric {
			sum += m.Add
		}
	}
	return sum
}

func (c *candidate) expectNoteAfter(reason string, pause time.Duration) {
	GinkgoHelper()
	c.wait(pause - time.Nanosecond)
	Expect(c.notes(reason)).To(BeEmpty(), "%s came before %s had passed", reason, pause)
	c.wait(time.Nanosecond)
	Expect(c.notes(reason)).To(HaveLen(1), "no %s came after %s", reason, pause)
}

func unreachable(port.Request) *port.Failure {
	return &port.Failure{Class: port.Unknown, Message: "no route"}
}

func denying(verbs ...string) func(port.Request) *port.Failure {
	return func(r port.Request) *port.Failure {
		if slices.Contains(verbs, r.Verb()) {
			return &port.Failure{Class: port.Refused, Denied: true, Message: "no rule"}
		}
		return nil
	}
}

var _ = Describe("a standby", func() {
	It("is ready and idle, and asks for nothing but the Lease", func() {
		c := newCandidate()
		c.start(heldBy("other", epoch), app("info"), deployment("web", "app"))
		c.wait(14 * time.Second)

		Expect(c.requests()).To(Equal([]string{"get leases", "watch leases"}))
		Expect(c.notReady).To(BeEmpty())
		Expect(c.engine.Busy()).To(BeZero())
		Expect(c.total("davit_leader")).To(BeZero())
	})

	DescribeTable("waits from when it saw the record change, whatever time that holds", func(skew time.Duration) {
		c := newCandidate()
		c.start(heldBy("other", epoch.Add(skew)))
		c.wait(10 * time.Second)
		c.edit(heldBy("other", epoch.Add(skew+time.Second)))
		c.wait(5 * time.Second)
		relabelled := c.lease()
		relabelled.Labels["team"] = "shop"
		c.edit(relabelled)

		c.expectNoteAfter("Elected", 10*time.Second)
		Expect(c.lease().Labels).To(HaveKeyWithValue("team", "shop"))
		now := metav1.NewTime(c.now)
		Expect(*c.record()).To(BeComparableTo(resourcelock.LeaderElectionRecord{
			HolderIdentity: "me", LeaseDurationSeconds: 15, LeaderTransitions: 5, AcquireTime: now, RenewTime: now,
		}))
	}, Entry("long past", -24*time.Hour), Entry("far ahead", 24*time.Hour))

	It("grants the holder the duration that it asks for", func() {
		long := heldBy("other", epoch)
		*long.Spec.LeaseDurationSeconds = 60
		c := newCandidate()
		c.start(long)

		c.expectNoteAfter("Elected", time.Minute)
	})

	It("takes a released Lease at once, and lists only after that", func() {
		c := newCandidate()
		c.start(heldBy("other", epoch))
		c.edit(heldBy("", epoch))

		Expect(c.requests()[:4]).To(Equal([]string{"get leases", "watch leases", "update leases", "get secrets"}))
		Expect(c.total("davit_leader")).To(Equal(1.0))
	})

	It("polls if it may not watch", func() {
		c := newCandidate()
		c.refuse = denying("watch")
		c.start(heldBy("other", epoch))
		c.wait(3 * time.Second)
		c.store(heldBy("", epoch))

		c.expectNoteAfter("Elected", time.Second)
		Expect(c.requests()[:5]).To(Equal([]string{"get leases", "watch leases", "get leases", "get leases", "update leases"}))
	})

	It("does not win through a watch that has gone silent", func() {
		c := newCandidate()
		c.start(heldBy("other", epoch))
		c.store(heldBy("other", epoch.Add(time.Second)))

		c.expectNoteAfter("Elected", 30*time.Second)
	})

	It("waits for the holder even if the Lease is deleted", func() {
		c := newCandidate()
		c.start(heldBy("other", epoch))
		gone, watch := c.lease(), c.watches["leases"]
		delete(c.objects, "leases/davit")
		c.step(port.Observed{ID: watch.ID, Change: port.Deleted, Object: project(watch.Call, gone)})

		c.expectNoteAfter("Elected", 15*time.Second)
	})

	It("is not ready while it cannot reach the Lease, and says so once", func() {
		c := newCandidate()
		c.refuse = unreachable
		c.start(heldBy("other", epoch))
		c.wait(time.Minute)
		Expect(c.notReady).To(Equal("leader: no route"))
		Expect(c.notes("LeaseFailed")).To(HaveLen(1))

		c.refuse = nil
		c.wait(2 * time.Second)
		Expect(c.notReady).To(BeEmpty())
	})

	It("takes its own name's Lease at once at its start, and yields to a twin later", func() {
		c := newCandidate()
		c.start(heldBy("me", epoch))
		Expect(c.notes("Elected")).To(HaveLen(1))

		c.store(heldBy("me", epoch))
		c.expectNoteAfter("Deposed", 2*time.Second)
		Expect(c.notes("StandingBy")).To(ConsistOf(ContainSubstring("give each its own identity")))
	})

	It("does not lead on a claim whose answer comes after the deadline", func() {
		c := newCandidate()
		c.slow = true
		c.start()
		c.now = c.now.Add(time.Minute)
		c.store(heldBy("other", epoch))
		c.step(c.held[0])

		Expect(c.requests()).To(HaveEach(HaveSuffix(" leases")))
	})

	It("gives back a claim that wins after Stop, and starts no job", func() {
		c := newCandidate()
		c.slow = true
		c.start()
		c.step(port.Stop{})
		c.slow = false
		c.step(c.held[0])

		Expect(c.record().HolderIdentity).To(BeEmpty())
		Expect(c.requests()).To(HaveEach(HaveSuffix(" leases")))
	})
})

var _ = Describe("a leader", func() {
	It("renews every 2s, which is no work", func() {
		c := leading()
		c.slow = true
		c.wait(2 * time.Second)
		Expect(c.engine.Busy()).To(BeZero())
		c.slow = false
		c.step(c.held[0])
		c.wait(58 * time.Second)

		Expect(c.requests()).To(Equal(slices.Repeat([]string{"update leases"}, 30)))
		Expect(c.record().AcquireTime.Time).To(BeTemporally("==", epoch))
		Expect(c.record().RenewTime.Time).To(BeTemporally("==", c.now))
	})

	It("counts its deadline from when it sent the renewal", func() {
		c := leading()
		c.slow = true
		c.wait(4 * time.Second)
		c.refuse = unreachable
		c.step(c.held[0])

		c.expectNoteAfter("Deposed", 8*time.Second)
	})

	It("keeps its term through a renewal that is never answered", func() {
		c := leading()
		c.slow = true
		c.wait(2 * time.Second)
		c.slow = false
		c.wait(time.Minute)

		Expect(c.notes("LeaseRecovered")).To(HaveLen(1))
		Expect(c.notes("Deposed")).To(BeEmpty())
	})

	It("makes a deleted Lease again", func() {
		c := leading()
		delete(c.objects, "leases/davit")
		c.wait(2 * time.Second)

		Expect(c.record().HolderIdentity).To(Equal("me"))
		Expect(c.notes("Deposed")).To(BeEmpty())
	})

	DescribeTable("wakes deposed from a freeze, and sends no restart that was due", func(first func(*candidate)) {
		c := leading()
		c.edit(app("debug"))
		c.now = c.now.Add(10 * time.Second)
		c.store(heldBy("other", epoch))
		first(c)
		c.wait(10 * time.Second)

		Expect(c.notes("Deposed")).To(HaveLen(1))
		Expect(c.requests()).To(HaveEach(HaveSuffix(" leases")))
		Expect(c.effects).To(ContainElement(port.Cancel{ID: port.ID{Owner: "restart/1"}}))
	},
		Entry("to a tick", func(c *candidate) { c.step(port.Tick{}) }),
		Entry("to an event", func(c *candidate) { c.edit(app("trace")) }),
	)

	It("zeroes its gauges when deposed, and begins its next term afresh", func() {
		c := newCandidate()
		c.start(app("info"), deployment("web", "app"))
		c.edit(app("debug"))
		c.wait(grace)
		old := c.takePatch()
		Expect(c.total("davit_restart_workloads")).To(Equal(1.0))

		c.store(heldBy("other", epoch))
		c.wait(2 * time.Second)
		Expect([]float64{c.total("davit_restart_workloads"), c.total("davit_leader")}).To(HaveEach(0.0))
		Expect(c.engine.Busy()).To(BeZero())

		c.edit(heldBy("", epoch))
		c.wait(grace)
		Expect(c.patches).To(HaveLen(1))
		Expect(c.patches[0].ID.Owner).To(Equal("restart/2"))
		Expect([]float64{c.total("davit_restart_workloads"), c.total("davit_leader")}).To(HaveEach(1.0))

		c.effects, old.ID.Seq = nil, c.patches[0].ID.Seq
		c.fail(old, port.Refused)
		Expect(c.effects).To(BeEmpty())
	})

	It("renews after Stop until its writes are answered, and then releases", func() {
		c := leading()
		c.edit(app("debug"))
		c.wait(grace)
		c.step(port.Stop{})
		c.wait(3 * time.Second)
		Expect(c.record().HolderIdentity).To(Equal("me"))
		Expect(c.record().RenewTime.Time).To(BeTemporally("==", c.now))

		c.accept()
		Expect(c.record().HolderIdentity).To(BeEmpty())
		Expect(c.notes("LeaseReleased")).To(HaveLen(1))
		Expect(c.requests()).To(ContainElement("create events"))
		_, wakes := c.engine.NextWake()
		Expect(wakes).To(BeFalse())
	})

	DescribeTable("releases only what is still its own", func(change func(*coordinationv1.Lease), holder string) {
		c := leading()
		lease := c.lease()
		change(lease)
		c.store(lease)
		c.step(port.Stop{})

		Expect(c.record().HolderIdentity).To(Equal(holder))
	},
		Entry("relabelled", func(l *coordinationv1.Lease) { l.Labels = map[string]string{"a": "b"} }, ""),
		Entry("taken", func(l *coordinationv1.Lease) { l.Spec = heldBy("other", epoch).Spec }, "other"),
	)
})

var _ = Describe("leader election", func() {
	optional := func(c *core.Config) { c.Leader.Optional = true }

	DescribeTable("lets a process act alone only if it is optional and RBAC denies the Lease",
		func(override func(*core.Config), refuse func(port.Request) *port.Failure, acts bool) {
			c := newCandidate(override)
			c.refuse = refuse
			c.start()
			c.wait(time.Minute)

			Expect(slices.Contains(c.requests(), "list configmaps")).To(Equal(acts))
			Expect(c.notReady).To(WithTransform(func(problem string) bool { return problem == "" }, Equal(acts)))
		},
		Entry("denied", optional, denying("get"), true),
		Entry("denied to create", optional, denying("create"), true),
		Entry("out of reach", optional, unreachable, false),
		Entry("not optional", func(*core.Config) {}, denying("get"), false),
	)

	It("does not let one act alone that has seen another lead", func() {
		c := newCandidate(optional)
		c.refuse = denying("update")
		c.start(heldBy("other", epoch))
		c.wait(time.Minute)

		Expect(c.requests()).To(HaveEach(HaveSuffix(" leases")))
		Expect(c.notReady).To(Equal("leader: no rule"))
	})

	It("leaves a dry run out", func() {
		c := newCandidate(func(c *core.Config) { c.DryRun = true })
		c.start(heldBy("other", epoch))

		Expect(c.requests()).To(And(ContainElement("list configmaps"), Not(ContainElement(HaveSuffix(" leases")))))
		Expect(c.total("davit_leader")).To(BeZero())
	})

	It("derives one Lease for each share of the cluster", func() {
		name := func(selector string, ignored []string, namespaces ...string) (name string) {
			c := newCandidate(func(c *core.Config) {
				c.NamespaceSelector, c.IgnoredNamespaces, c.Namespaces = selector, ignored, namespaces
			})
			c.refuse = func(r port.Request) *port.Failure {
				name = r.Header().Target.Name
				return unreachable(r)
			}
			c.start()
			return name
		}
		names := []string{name("", nil), name("a", nil), name("", []string{"a"}), name("", nil, "a"), name("", nil, "a", "b"), name("a=1", nil), name("a!=1", nil)}

		Expect(names[0]).To(Equal("davit"))
		Expect(slices.Compact(slices.Sorted(slices.Values(names)))).To(HaveLen(len(names)))
		Expect(name("", nil, "b", "a", "b")).To(Equal(name("", nil, "a", "b")))
		Expect(name("b in (y, x), a = 1", nil)).To(Equal(name("a=1,b in (x,y)", nil)))
	})
})
