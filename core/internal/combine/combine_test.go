package combine_test

import (
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/internal/combine"
)

// context is a binding, with "/" and a group if it has one.
type context string

func (c context) Group() string {
	_, group, _ := strings.Cut(string(c), "/")
	return group
}

type work = combine.Work[context]

func itself(w *work) *work { return w }

// queueOf reads tasks such as "A:x/g". A "-" is one that runs no hook.
func queueOf(text string) []*work {
	var tasks []*work
	for i, word := range strings.Fields(text) {
		hook, binding, isRun := strings.Cut(word, ":")
		if tasks = append(tasks, nil); isRun {
			tasks[i] = &work{Hook: hook, Contexts: []context{context(binding)}, Monitors: []int{i}, AllowFailure: true}
		}
	}
	return tasks
}

func runsOf(tasks []*work, stop func(*work) bool) (runs []*work) {
	for len(tasks) > 0 {
		head, rest := tasks[0], tasks[1:]
		if tasks = rest; head != nil {
			tasks, runs = rest[combine.Following(head, rest, itself, stop):], append(runs, head)
		}
	}
	return runs
}

var _ = DescribeTable("a queue runs as",
	func(text, stopAt, want string) {
		var shown []string
		for _, run := range runsOf(queueOf(text), func(w *work) bool { return string(w.Contexts[0]) == stopAt }) {
			var bindings []string
			for _, c := range run.Contexts {
				bindings = append(bindings, string(c))
			}
			shown = append(shown, run.Hook+"["+strings.Join(bindings, ",")+"]")
		}
		Expect(strings.Join(shown, " ")).To(Equal(want))
	},
	Entry("one run for adjacent tasks of a hook", "A:x A:y B:z A:x", "", "A[x,y] B[z] A[x]"),
	Entry("the stop function allows", "A:x A:y B:z A:x", "y", "A[x] A[y] B[z] A[x]"),
	Entry("tasks of other types allow", "A:x - A:y", "", "A[x] A[y]"),
	Entry("the last of a group", "A:x/g A:y/g A:tick/g", "", "A[tick/g]"),
	Entry("the last of each run of a group", "A:x/g A:y/g A:u A:x/g A:w/h A:w/h", "", "A[y/g,u,x/g,w/h]"),
)

var _ = It("allows a failure only if every part does", func() {
	tasks := queueOf("A:x A:y A:z")
	tasks[1].AllowFailure = false
	Expect(runsOf(tasks, nil)).To(ConsistOf(HaveField("AllowFailure", false)))
})

var _ = It("loses, repeats and reorders no context, except as groups allow, and no monitor", func() {
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		g := NewWithT(t)
		var words []string
		for i := range rapid.IntRange(1, 20).Draw(t, "tasks") {
			words = append(words, rapid.SampledFrom([]string{"A", "A", "B"}).Draw(t, "hook")+":"+strconv.Itoa(i)+
				rapid.SampledFrom([]string{"", "/g", "/g", "/h"}).Draw(t, "group"))
		}
		tasks := queueOf(strings.Join(words, " "))
		var want []context
		for i, task := range tasks {
			c := task.Contexts[0]
			if i+1 == len(tasks) || c.Group() == "" || tasks[i+1].Hook != task.Hook || tasks[i+1].Contexts[0].Group() != c.Group() {
				want = append(want, c)
			}
		}
		var contexts []context
		var monitors []int
		for _, run := range runsOf(tasks, nil) {
			contexts, monitors = append(contexts, run.Contexts...), append(monitors, run.Monitors...)
		}
		g.Expect(contexts).To(Equal(want))
		g.Expect(slices.Compact(monitors)).To(And(HaveLen(len(words)), Satisfy(slices.IsSorted[[]int])))
	})
})
