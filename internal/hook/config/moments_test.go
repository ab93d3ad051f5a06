package config_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/config"
)

var _ = Describe("the moments of the modules' life cycle", func() {
	type parser = func(name, path string, output []byte) (*config.Hook, error)
	type orders = map[config.Type]int

	DescribeTable("are bound with an order", func(parse parser, text string, want orders) {
		Expect(parse("h.sh", "/h.sh", []byte(text))).To(HaveField("Orders", want))
	},
		Entry("by a global hook", config.ParseGlobal, v1+"beforeAll: 0\nafterAll: 2", orders{config.BeforeAll: 0, config.AfterAll: 2}),
		Entry("by a module's, in v0 too", config.ParseModule, `{"beforeHelm": 1, "afterHelm": 2, "beforeDeleteHelm": 3, "afterDeleteHelm": 4}`,
			orders{config.BeforeHelm: 1, config.AfterHelm: 2, config.BeforeDeleteHelm: 3, config.AfterDeleteHelm: 4}),
	)

	DescribeTable("are refused, with one fault", func(parse parser, text, message string) {
		Expect(parse("h.sh", "/h.sh", []byte(text))).Error().To(MatchError(And(ContainSubstring(message), Not(ContainSubstring("\n")))))
	},
		Entry(nil, config.ParseGlobal, v1+"beforeHelm: 1", "line 2: beforeHelm: is only for a module's hook"),
		Entry(nil, config.ParseModule, "afterAll: 1", "afterAll: is only for a global hook"),
		Entry(nil, config.ParseModule, v1+"afterHelm: -1", "is negative"),
		Entry(nil, config.ParseModule, v1+"afterHelm: '1'", "without quotes"),
		Entry(nil, config.ParseModule, v1+"beforHelm: 1", `did you mean "beforeHelm"?`),
		Entry(nil, config.Parse, v1+"onStartup: 1\nbeforeAll: 1", "beforeAll: unknown key"),
	)

	It("need not wait for a Synchronization outside main", func() {
		text := []byte(v1 + "kubernetes:\n- {name: a, kind: Pod, waitForSynchronization: false, queue: q}\n" +
			"- {name: b, kind: Pod, waitForSynchronization: false}\n- {name: c, kind: Pod, queue: q}")
		hook, err := config.ParseModule("h.sh", "/h.sh", text)
		Expect(err).NotTo(HaveOccurred())
		Expect(hook.Bindings).To(HaveExactElements(
			HaveField("Watch.Unawaited", true), HaveField("Watch.Unawaited", false), HaveField("Watch.Unawaited", false)))
		Expect(config.Advise(hook)).To(ConsistOf(ContainSubstring("line 4: kubernetes[1].waitForSynchronization: has no effect in the queue main")))
		Expect(parse(string(text)).Bindings).To(HaveEach(HaveField("Watch.Unawaited", false)))
	})

	It("come with no webhooks", func() {
		hook, err := config.ParseGlobal("h.sh", "/h.sh", []byte(v1+"kubernetesValidating: [{name: a.example.com}]"))
		Expect(err).NotTo(HaveOccurred())
		Expect(config.Advise(hook)).To(ContainElement(ContainSubstring("is never served")))
	})
})
