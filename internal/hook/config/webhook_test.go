package config_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/config"
)

const rule = "apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]"

// admitting gives a config whose one webhook is valid but for the keys, which win over merged ones.
func admitting(t config.Type, keys string) string {
	return v1 + string(t) + ": [{<<: {name: pods.acme.io, rules: [{" + rule + "}]}, " + keys + "}]"
}

func ruled(keys string) string { return "rules: [{<<: {" + rule + "}, " + keys + "}]" }

var _ = Describe("an admission binding", func() {
	registered := func(keys string) ([]byte, error) {
		return json.Marshal(parse(admitting(config.Mutating, keys)).Bindings[0].Admission.Webhook)
	}

	It("case 25: has defaults", func() {
		Expect(registered("")).To(MatchJSON(`{"name": "pods.acme.io", "clientConfig": {}, "admissionReviewVersions": null,
			"failurePolicy": "Fail", "sideEffects": "None", "timeoutSeconds": 10,
			"rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}]}`))
	})

	It("passes on what it is given", func() {
		Expect(registered(ruled("scope: Cluster") + `, failurePolicy: Ignore, sideEffects: NoneOnDryRun, timeoutSeconds: 3,
			labelSelector: {matchLabels: {a: b}}, namespace: {labelSelector: {matchExpressions: [{key: c, operator: Exists}]}},
			matchConditions: [{name: m, expression: "true", note: extra}]`)).To(MatchJSON(`{
			"name": "pods.acme.io", "clientConfig": {}, "admissionReviewVersions": null,
			"failurePolicy": "Ignore", "sideEffects": "NoneOnDryRun", "timeoutSeconds": 3,
			"objectSelector": {"matchLabels": {"a": "b"}}, "namespaceSelector": {"matchExpressions": [{"key": "c", "operator": "Exists"}]},
			"matchConditions": [{"name": "m", "expression": "true"}],
			"rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"], "scope": "Cluster"}]}`))
	})

	DescribeTable("is accepted", func(keys string) { Expect(config.Advise(parse(admitting(config.Validating, keys)))).To(BeEmpty()) },
		Entry(nil, "timeoutSeconds: 1"),
		Entry(nil, "timeoutSeconds: 30"),
		Entry(nil, ruled("apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*/*']")),
		Entry(nil, ruled("resources: ['*', pods/exec]")),
		Entry(nil, ruled("resources: [pods/exec, 'pods/*', pods]")),
	)

	DescribeTable("is refused if it validates, and gets advice if it mutates",
		func(keys, want string) {
			refused(admitting(config.Validating, keys), want)
			Expect(config.Advise(parse(admitting(config.Mutating, keys)))).To(ConsistOf(ContainSubstring(want)))
		},
		Entry(nil, "name: acme.io", "three or more parts"),
		Entry(nil, "name: Pods.acme.io", "lower case"),
		Entry(nil, "timeoutSeconds: 0", "1 to 30"),
		Entry(nil, "timeoutSeconds: 31", "1 to 30"),
		Entry(nil, ruled("apiGroups: ['*', apps]"), "stand alone"),
		Entry(nil, ruled("apiVersions: [v1, '*']"), "stand alone"),
		Entry(nil, ruled("operations: ['*', CREATE]"), "stand alone"),
		Entry(nil, ruled("resources: ['*/*', pods]"), "stand alone"),
		Entry(nil, ruled("apiVersions: ['']"), "empty entry"),
		Entry(nil, ruled("resources: ['']"), "empty entry"),
		Entry(nil, ruled("resources: ['*', pods]"), `covers "pods"`),
		Entry(nil, ruled("resources: ['pods/*', pods/exec]"), "earlier entry"),
		Entry(nil, ruled("resources: ['*/scale', jobs/scale]"), "earlier entry"),
	)

	DescribeTable("is refused even if it mutates", func(keys, want string) { refused(admitting(config.Mutating, keys), want) },
		Entry(nil, "name: ''", "is empty"),
		Entry(nil, "queue: q", "unknown key"),
		Entry(nil, "rules: []", "empty list"),
		Entry(nil, "rules: [{apiGroups: [a], apiVersions: [b], resources: [c]}]", "operations: is missing"),
		Entry(nil, ruled("operations: [PATCH]"), "not known"),
		Entry(nil, ruled("scope: All"), "not known"),
		Entry(nil, "failurePolicy: fail", `did you mean "Fail"?`),
		Entry(nil, "sideEffects: Some", "not known"),
		Entry(nil, "namespace: {}", "labelSelector: is missing"),
		Entry(nil, "matchConditions: [{name: a}]", "expression: is missing"),
	)

	It("says whether its failure policy is its own", func() {
		Expect(parse(admitting(config.Validating, "")).Bindings[0].Admission.OwnPolicy).To(BeFalse())
		Expect(parse(admitting(config.Validating, "failurePolicy: Fail")).Bindings[0].Admission.OwnPolicy).To(BeTrue())
	})

	It("needs a name of its own", func() {
		refused(v1+"kubernetesValidating: [{name: a.b.c}, {name: a.b.c}]", "earlier webhook")
	})

	DescribeTable("has an id", func(name, want string) { Expect(config.WebhookID(name)).To(Equal(want)) },
		Entry("case 25", "pods.acme.io", "pods-acme-io"),
		Entry(nil, "MyHook_-_v2/é", "-my-hook-v2/-"),
	)

	It("may not share its id with one of another hook", func() {
		first := parse(admitting(config.Validating, ""))
		second := parse(admitting(config.Mutating, "name: pods-acme.io"))
		second.Name = "other.sh"

		Expect(config.Check([]*config.Hook{first, parse(whole)})).To(Succeed())
		Expect(config.Check([]*config.Hook{first, second})).To(MatchError(
			`hook other.sh: kubernetesMutating "pods-acme.io": its path /hooks/pods-acme-io is also that of kubernetesValidating "pods.acme.io" in hook h.sh: rename one of them`))
	})
})

var _ = Describe("a conversion binding", func() {
	It("keeps its versions as written, and has no queue", func() {
		Expect(parse(whole).Bindings[3]).To(And(
			HaveField("Queue", ""),
			HaveField("Converts", &config.Converts{CRD: "a.b.c", Rules: []config.Rule{{From: "v1", To: "b.c/v2"}}})))
	})

	DescribeTable("is refused", func(keys, want string) { refused(v1+"kubernetesCustomResourceConversion: [{"+keys+"}]", want) },
		Entry(nil, "crdName: a, conversions: [{fromVersion: a, toVersion: b}]", "name: is missing"),
		Entry(nil, "name: a, conversions: [{fromVersion: a, toVersion: b}]", "crdName: is missing"),
		Entry(nil, "name: a, crdName: a, conversions: []", "empty list"),
		Entry(nil, "name: a, crdName: a, conversions: [{fromVersion: a}]", "toVersion: is missing"),
	)
})
