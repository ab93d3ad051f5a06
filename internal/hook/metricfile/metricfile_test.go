package metricfile_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/metricfile"
)

func TestMetricfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "metricfile")
}

func sample(name string, action port.Action, value float64) port.Sample {
	return port.Sample{Name: name, Action: action, Value: value, Labels: map[string]string{"hook": "h.sh"}}
}

func parse(text string, accumulate bool) []port.Publish {
	GinkgoHelper()
	groups, warnings, err := metricfile.Parse("h.sh", []byte(text), accumulate)
	Expect(err).NotTo(HaveOccurred())
	Expect(warnings).To(BeEmpty())
	return groups
}

var _ = Describe("a metrics file", func() {
	DescribeTable("replaces a group",
		func(text, group string, samples ...port.Sample) {
			Expect(parse(text, false)).To(ConsistOf(And(
				HaveField("Group", group), HaveField("Keep", false), HaveField("Samples", HaveExactElements(samples)))))
		},
		Entry("case 23: the hook's own", `{"name":"n","set":2}`, "h.sh", sample("n", port.Set, 2)),
		Entry("case 24: a named one", `{"group":"g","name":"c","add":3}`, "g", sample("c", port.Add, 3)),
		Entry("case 24: with nothing", `{"group":"g","action":"expire"}`, "g"),
		Entry("with what follows an expiry", `{"name":"a","set":1}{"action":"expire"}{"name":"b","set":0}`, "h.sh", sample("b", port.Set, 0)),
		Entry("keeping fractions", `{"name":"c","action":"add","value":0.25,"help":"x"}`, "h.sh", sample("c", port.Add, 0.25)),
		Entry("by the shorthand first", `{"name":"n","set":2,"action":"add","value":5}`, "h.sh", sample("n", port.Set, 2)),
		Entry("by neither of two shorthands", `{"name":"n","set":2,"add":3,"action":"add","value":5}`, "h.sh", sample("n", port.Add, 5)),
	)

	It("changes nothing when blank", func() { Expect(parse(" \r\n", false)).To(BeEmpty()) })

	It("keeps labels and buckets, but sets the label hook itself", func() {
		groups := parse(`{"name":"t","action":"observe","value":1,"buckets":[1,2],"labels":{"hook":"x","a":"b"}}
			{"name":"u","action":"observe","value":1,"buckets":[]}`, false)

		Expect(groups[0].Samples).To(HaveExactElements(
			port.Sample{Name: "t", Action: port.Observe, Value: 1, Buckets: []float64{1, 2}, Labels: map[string]string{"hook": "h.sh", "a": "b"}},
			HaveField("Buckets", BeEmpty())))
	})

	It("gathers each group's entries, and accumulates only those without one", func() {
		Expect(parse(`{"name":"a","add":1} {"group":"g","name":"b","add":1} {"group":"","name":"c","add":1}`, true)).To(Equal([]port.Publish{
			{Group: "h.sh", Keep: true, Samples: []port.Sample{sample("a", port.Add, 1), sample("c", port.Add, 1)}},
			{Group: "g", Samples: []port.Sample{sample("b", port.Add, 1)}},
		}))
	})

	It("ends an accumulation with an expiry", func() {
		Expect(parse(`{"action":"expire"} {"name":"a","add":1}`, true)).To(ConsistOf(HaveField("Keep", false)))
	})

	DescribeTable("skips an entry with a warning, and leaves its group alone",
		func(text, want string) {
			groups, warnings, err := metricfile.Parse("h.sh", []byte(`{"group":"g","name":"a","set":1}`+"\n"+text), false)

			Expect(err).NotTo(HaveOccurred())
			Expect(groups).To(ConsistOf(HaveField("Group", "g")))
			Expect(warnings).To(ConsistOf(And(HavePrefix("its metrics file: line 2: "), ContainSubstring(want))))
		},
		Entry("no action", `{"name":"n","value":1}`, "no action"),
		Entry("an unknown action", `{"name":"n","action":"inc"}`, "not known"),
		Entry("both shorthands", `{"name":"n","add":1,"set":1}`, "both"),
		Entry("a falling counter", `{"name":"n","add":-1}`, "cannot go down"),
		Entry("a reserved label", `{"name":"n","set":1,"labels":{"__x":"1"}}`, "rename"),
		Entry("a histogram's le", `{"name":"n","action":"observe","value":1,"buckets":[],"labels":{"le":"1"}}`, "rename"),
		Entry("buckets out of order", `{"name":"n","action":"observe","value":1,"buckets":[1,1]}`, "do not rise"),
	)

	DescribeTable("is refused whole",
		func(text, want string) {
			groups, _, err := metricfile.Parse("h.sh", []byte(`{"name":"a","set":1}`+"\n"+text), false)

			Expect(groups).To(BeEmpty())
			Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
		},
		Entry("no name", `{"set":1}`, "line 2: name is missing"),
		Entry("no value", `{"name":"n","action":"set"}`, "line 2: value is missing"),
		Entry("no buckets", `{"name":"n","action":"observe","value":1}`, "line 2: buckets is missing"),
		Entry("a quoted number", `{"name":"n","set":"hunter2"}`, "line 2: set has the wrong type"),
		Entry("a number as a label", `{"name":"n","set":1,"labels":{"hunter2":1}}`, "line 2: labels has the wrong type"),
		Entry("an array", `[{"name":"n","set":1}]`, "line 2: not a JSON object"),
		Entry("YAML", `set: hunter2`, "line 2: not valid JSON"),
		Entry("many faults", strings.Repeat(`{"set":1}`, 25), "and 5 more"),
		Entry("too many entries", strings.Repeat(`{}`, 100_000), "more than 100000 entries"),
		Entry("too many bytes", strings.Repeat(" ", 16<<20), "larger than 16 MiB"),
	)
})

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"name":"m","add":1,"labels":{"a":"b"}} {"group":"g","action":"expire"}`), true)
	f.Add([]byte(`{"group":"g","name":"t","action":"observe","value":1e3,"buckets":[1,2]}`), false)
	f.Fuzz(func(t *testing.T, data []byte, accumulate bool) {
		g := NewWithT(t)
		groups, _, err := metricfile.Parse("h.sh", data, accumulate)
		g.Expect(err == nil || groups == nil).To(BeTrue())
		seen := map[string]bool{"": true}
		for _, group := range groups {
			g.Expect(seen).NotTo(HaveKey(group.Group))
			seen[group.Group] = true
			g.Expect(!group.Keep || accumulate && group.Group == "h.sh").To(BeTrue())
			for _, s := range group.Samples {
				g.Expect(s.Name).NotTo(BeEmpty())
				g.Expect(s.Labels).To(HaveKeyWithValue("hook", "h.sh"))
				g.Expect(s.Action).To(BeElementOf(port.Add, port.Set, port.Observe))
				g.Expect(s.Action != port.Add || s.Value >= 0).To(BeTrue())
			}
		}
	})
}
