package config_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/config"
)

func watching(keys string) string { return v1 + "kubernetes: [{kind: Pod, " + keys + "}]" }

var _ = Describe("a kubernetes binding", func() {
	DescribeTable("differs from the defaults by what it says",
		func(keys string, change func(*config.Watch)) {
			want := &config.Watch{Kind: "Pod", Added: true, Modified: true, Deleted: true, Synchronization: true, KeepObjects: true}
			change(want)

			Expect(parse(watching(keys)).Bindings).To(ConsistOf(&config.Binding{Type: config.Kubernetes, Name: "kubernetes", Queue: "main", Watch: want}))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "jqFilter: '', nameSelector: {matchNames: []}, namespace: {nameSelector: {matchNames: [a, '']}}", func(*config.Watch) {}),
		Entry(nil, "apiVersion: apps/v1", func(w *config.Watch) { w.APIVersion = "apps/v1" }),
		Entry(nil, "watchEvent: [Added, Deleted]", func(w *config.Watch) { w.Modified = false }),
		Entry(nil, "watchEvent: [Added], executeHookOnEvent: []", func(w *config.Watch) { w.Added, w.Modified, w.Deleted = false, false, false }),
		Entry(nil, "executeHookOnSynchronization: off", func(w *config.Watch) { w.Synchronization = false }),
		Entry(nil, "keepFullObjectsInMemory: no", func(w *config.Watch) { w.KeepObjects = false }),
		Entry(nil, "nameSelector: {matchNames: [b, a, b]}", func(w *config.Watch) { w.Names = []string{"b", "a"} }),
		Entry(nil, "namespace: {nameSelector: {matchNames: [a]}}", func(w *config.Watch) { w.Namespaces = []string{"a"} }),
		Entry(nil, "namespace: {labelSelector: {matchLabels: {}}}", func(w *config.Watch) { w.ByNamespaceLabels = true }),
		Entry(nil, "namespace: {nameSelector: {matchNames: [a]}, labelSelector: {matchLabels: {a: b}}}",
			func(w *config.Watch) { w.ByNamespaceLabels, w.NamespaceLabels = true, "a=b" }),
		Entry(nil, "labelSelector: {matchLabels: {id: x}, matchExpressions: [{key: b, operator: NotIn, values: [d, c]}, {key: a, operator: DoesNotExist}]}",
			func(w *config.Watch) { w.Labels = "!a,b notin (c,d),id=x" }),
		Entry(nil, "fieldSelector: {matchExpressions: [{field: metadata.name, operator: NotEquals, value: 'a,b'}, {field: c, operator: ==, value: ''}]}",
			func(w *config.Watch) { w.Fields = `metadata.name!=a\,b,c=` }),
	)

	It("has its filter compiled", func() {
		Expect(parse(watching("jqFilter: .spec")).Bindings[0].Watch.Filter.String()).To(Equal(".spec"))
	})

	It("needs a kind", func() {
		refused(v1+"kubernetes: [{name: a}]", "kind: is missing")
		refused(v1+"kubernetes: [{kind: }]", "kind: has no value: give the kind")
		refused(v1+"kubernetes: [{kind: ''}]", "kind: is empty")
	})

	DescribeTable("is refused", func(keys, want string) { refused(watching(keys), want) },
		Entry(nil, "apiVersion: a/b/c", "more than one slash"),
		Entry(nil, "executeHookOnEvent: [added]", `did you mean "Added"?`),
		Entry(nil, "watchEvent: [Synchronization], executeHookOnEvent: []", "use one of Added, Modified, Deleted"),
		Entry(nil, "waitForSynchronization: 1", "true or false"),
		Entry(nil, "resynchronizationPeriod: 1", "in quotes"),
		Entry(nil, "jqFilter: nope", "nope/0"),
		Entry(nil, "nameSelector: [a]", "put it under matchNames"),
		Entry(nil, "nameSelector: {}", "matchNames: is missing"),
		Entry(nil, "namespace: {}", "needs at least one"),
		Entry(nil, "namespace: default", "keys among nameSelector, labelSelector"),
		Entry(nil, "labelSelector: {}", "needs at least one"),
		Entry(nil, "labelSelector: {matchLabels: {a: true}}", `write "true", in quotes`),
		Entry(nil, "labelSelector: {matchLabels: {a b: c}}", "not a label's name"),
		Entry(nil, "labelSelector: {matchLabels: {a: b c}}", "not a label's value"),
		Entry(nil, "labelSelector: {matchExpressions: [{operator: Exists}]}", "key: is missing"),
		Entry(nil, "labelSelector: {matchExpressions: [{key: a, operator: In}]}", "values: is missing"),
		Entry(nil, "labelSelector: {matchExpressions: [{key: a, operator: In, values: []}]}", "empty list"),
		Entry(nil, "labelSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}", "takes no values"),
		Entry(nil, "labelSelector: {matchExpressions: [{key: a, operator: Gt}]}", "not known"),
		Entry(nil, "fieldSelector: {}", "matchExpressions: is missing"),
		Entry(nil, "fieldSelector: {matchExpressions: [{field: a, operator: Equals}]}", "value: is missing"),
		Entry(nil, "fieldSelector: {matchExpressions: [{field: 'a,b', operator: Equals, value: c}]}", "not a field's path"),
		Entry(nil, "nameSelector: {matchNames: [a]}, fieldSelector: {matchExpressions: [{field: metadata.name, operator: '=', value: a}]}", "keep one"),
	)
})
