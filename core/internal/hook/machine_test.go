package hook_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/internal/hook"
	"github.com/davit-operator/davit/core/port"
)

// watching is a binding whose results are "name=value".
func watching(more string) string {
	return `kubernetes: [{name: c, kind: cm, keepFullObjectsInMemory: false, jqFilter: '.metadata.name + "=" + .data.k', ` + more + `}]`
}

// mirror is what a hook that applies its contexts knows.
type mirror map[string]string

func (m mirror) apply(contexts []context) (history []string) {
	for _, c := range contexts {
		if c.Type == "Synchronization" {
			clear(m)
		}
		for _, it := range append(c.Objects, c.item) {
			if name, value, ok := strings.Cut(it.FilterResult, "="); ok && c.WatchEvent == "Deleted" {
				delete(m, name)
			} else if ok {
				m[name] = value
			}
		}
		if c.Type == "Event" {
			history = append(history, c.WatchEvent+" "+c.FilterResult)
		}
	}
	return history
}

var _ = It("tells each hook of every change since its Synchronization, once and in order, however its runs fail", func() {
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		g := NewWithT(t)
		settings := hook.Settings{Isolate: rapid.Bool().Draw(t, "isolate"), RetryPerObject: rapid.Bool().Draw(t, "for each object")}
		r := newRig(settings, "a", watching(""), "b", watching(""), "c", watching("queue: q")).start()
		cluster, known, heard := mirror{}, map[string]mirror{"a": {}, "b": {}, "c": {}}, map[string][]string{}
		var happened []string
		finish := func(succeed bool) {
			name := r.runs[0].Name
			if contexts := r.finish(succeed); succeed {
				heard[name] = append(heard[name], known[name].apply(contexts)...)
			}
		}
		change := func(name string, remove bool) {
			event, value := "Modified", strconv.Itoa(len(happened))
			switch old, exists := cluster[name]; {
			case !exists:
				event = "Added"
			case remove:
				happened = append(happened, "Deleted "+name+"="+old)
				delete(cluster, name)
				r.put("shop/"+name, "")
				return
			}
			cluster[name], happened = value, append(happened, event+" "+name+"="+value)
			r.put("shop/"+name, value)
		}
		for _, action := range rapid.SliceOfN(rapid.IntRange(0, 9), 1, 40).Draw(t, "actions") {
			switch {
			case action < 4:
				change(strconv.Itoa(action%3), action == 3)
			case action == 4: // enough to fold the backlog
				for i := range 110 {
					change(strconv.Itoa(i%3), i%7 == 0)
				}
			case action == 5:
				r.wait(10 * time.Second)
			case len(r.runs) > 0:
				finish(action > 6)
			}
		}
		for r.wait(time.Minute); len(r.runs) > 0; r.wait(time.Minute) {
			finish(true)
		}
		g.Expect(r.Busy()).To(BeZero())
		for name := range maps.Keys(known) {
			g.Expect(known[name]).To(Equal(cluster), name)
			if n := len(heard[name]); n > 0 && !settings.RetryPerObject {
				g.Expect(heard[name]).To(Equal(happened[len(happened)-n:]), name)
			}
		}
		g.Expect(count[port.List](r, nil)).To(Equal(1), "the three bindings share one list")
	})
})

var _ = Describe("a backlog of 50,000 contexts", func() {
	flood := func(binding string) *rig {
		r := newRig(hook.Settings{}, "a", watching(binding)).start()
		if len(r.runs) > 0 {
			r.finish(true)
		}
		for i := range 50_010 {
			r.put("shop/x", strconv.Itoa(i))
		}
		Expect(count(r, func(n port.Note) bool { return n.Reason == "BacklogFull" })).To(Equal(1))
		r.wait(0)
		return r
	}

	It("gives way to a new Synchronization", func() {
		contexts := flood("").finish(true)
		Expect(contexts).To(HaveLen(50_001))
		Expect(contexts[50_000].Objects).To(ConsistOf(item{"x=50009"}))
	})

	It("is cut, with an error, if the hook takes none", func() {
		Expect(flood("executeHookOnSynchronization: false").finish(true)).To(HaveLen(50_000))
	})
})

var _ = DescribeTable("a snapshot is in shell-operator's order",
	func(whole bool, want string) {
		r := newRig(hook.Settings{}, "a", `kubernetes: [{kind: cm, jqFilter: .data.k, keepFullObjectsInMemory: `+strconv.FormatBool(whole)+`}]`)
		for _, key := range []string{"a/y", "a-b/x", "a/x"} {
			r.put(key, key)
		}
		var order []string
		for _, it := range r.start().finish(true)[0].Objects {
			order = append(order, it.FilterResult)
		}
		Expect(strings.Join(order, " ")).To(Equal(want))
	},
	Entry("with whole objects", true, "a/x a/y a-b/x"),
	Entry("without them", false, "a-b/x a/x a/y"),
)

var _ = DescribeTable("the first context is compact, with sorted keys",
	func(config, want string) {
		Expect(inputOf(newRig(hook.Settings{}, "a", config).start().runs[0])).To(Equal(want + "\n"))
	},
	Entry("at start", "onStartup: 1", `[{"binding":"onStartup"}]`),
	Entry("with no objects", "kubernetes: [{kind: cm, queue: q}]", `[{"binding":"kubernetes","objects":[],"type":"Synchronization"}]`),
	Entry("for a group", "kubernetes: [{name: x, kind: cm, group: g}, {name: 'y', kind: cm, group: g}]",
		`[{"binding":"y","groupName":"g","snapshots":{"x":[],"y":[]},"type":"Group"}]`),
)

var _ = Describe("a hook with a webhook", func() {
	var r *rig
	ask := func(token int) {
		r.step(port.Asked{Token: uint64(token), Hook: "a", Binding: 1, Review: []byte(`{"request":{}}`)})
	}
	BeforeEach(func() {
		r = newRig(hook.Settings{}, "a", watching("")+", kubernetesValidating: [{name: pods.acme.io, includeSnapshotsFrom: [c]}]",
			"b", "kubernetes: [{kind: cm, labelSelector: {matchLabels: {a: b}}}]")
		r.put("shop/x", "1")
	})

	It("answers from a live snapshot while it stands by, and runs nothing else", func() {
		r.start()
		r.take(r.StandBy(r.now))
		r.put("shop/x", "2")
		r.wait(time.Hour)
		Expect(r.runs).To(BeEmpty())
		Expect(r.watches).To(HaveLen(1))

		ask(1)
		Expect(inputOf(r.runs[0])).To(Equal(`[{"binding":"pods.acme.io","review":{"request":{}},"snapshots":{"c":[{"filterResult":"x=2"}]},"type":"Validating"}]` + "\n"))
		r.finish(true)
		Expect(r.effects).To(ContainElement(port.Respond{Token: 1}))

		r.take(r.Lead(r.now))
		r.wait(0)
		Expect(r.finish(true)).To(ConsistOf(HaveField("Objects", ConsistOf(item{"x=2"}))))
		Expect(r.runs).To(ConsistOf(HaveField("Name", "b")))
	})

	It("holds a call until its snapshot is listed", func() {
		lookups := slices.Clone(r.Step(r.now, port.Start{}))
		ask(1)
		Expect(r.runs).To(BeEmpty())
		r.take(lookups)
		Expect(inputOf(r.runs[0])).To(ContainSubstring("x=1"))
	})

	It("runs 16 calls at a time, ends one that is abandoned, and refuses the 1,001st", func() {
		r.step(port.Start{})
		for token := range 1001 {
			ask(token)
		}
		Expect(r.runs).To(HaveLen(16))
		Expect(count[port.Respond](r, nil)).To(Equal(1))

		first := r.runs[0].ID
		r.step(port.Abandoned{Token: 0})
		Expect(r.runs).To(And(HaveLen(16), Not(ContainElement(HaveField("ID", first)))))
	})
})

var _ = It("says what a Stop discards", func() {
	r := newRig(hook.Settings{}, "a", watching("")).start()
	r.finish(true)
	r.put("shop/x", "1")
	r.step(port.Stop{})
	Expect(count(r, func(n port.Note) bool { return strings.Contains(n.Message, "1 context(s) for a in the queue main") })).To(Equal(1))
})

var _ = It("tells of an object that was deleted and made anew while its watch had expired", func() {
	r := newRig(hook.Settings{}, "a", watching(""))
	r.put("shop/x", "1")
	r.start().finish(true)
	r.objects["shop/x"].SetUID("another")
	r.objects["shop/x"].SetResourceVersion("9")
	for _, id := range slices.Collect(maps.Keys(r.watches)) {
		r.step(port.Closed{ID: id, Failure: &port.Failure{Class: port.Expired}})
	}
	r.wait(0)
	Expect(mirror{}.apply(r.finish(true))).To(Equal([]string{"Deleted x=1", "Added x=1"}))
})

var _ = It("lets a running hook finish at Stop, and starts no other", func() {
	r := newRig(hook.Settings{}, "a", "onStartup: 1", "b", "onStartup: 2").start()
	r.step(port.Stop{})
	Expect(r.Finishing()).To(BeTrue())
	r.finish(true)
	r.wait(time.Hour)
	Expect(r.Finishing()).To(BeFalse())
	Expect(count[port.Run](r, nil)).To(Equal(1))
})
