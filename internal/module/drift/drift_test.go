package drift_test

import (
	"flag"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/internal/module/drift"
)

func TestDrift(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "Drift")
}

const (
	pod    = "apiVersion: v1, kind: Pod"
	secret = "apiVersion: v1, kind: Secret"
	custom = "apiVersion: example.com/v1, kind: Widget"
)

func object(kind, fields string) (decoded map[string]any) {
	GinkgoHelper()
	Expect(yaml.Unmarshal([]byte("{"+kind+", "+fields+"}"), &decoded)).To(Succeed())
	return decoded
}

var _ = DescribeTable("Differences",
	func(kind, wanted, live string, paths ...string) {
		Expect(drift.Wanted(object(kind, wanted)).Differences(drift.Of(object(kind, live)))).To(HaveExactElements(paths))
	},
	Entry("are sorted", pod, "z: 1, a: {b: 1, c: 1}", "z: 2, a: {b: 2, c: 1}", "a.b", "z"),
	Entry("pass over added fields", pod, "a: 1", "a: 1, b: 2"),
	Entry("name a missing map once", pod, "a: {b: 1, c: 1}", "", "a"),
	Entry("tell types apart", pod, "a: 1, b: {c: 1}", "a: '1', b: [1]", "a", "b"),
	Entry("quote an odd key", pod, "metadata: {labels: {a.b/c: x}}", "metadata: {labels: {a.b/c: z}}", `metadata.labels["a.b/c"]`),
	Entry("pass over status and other metadata", pod, "status: {a: 1}, metadata: {finalizers: [a], labels: {app.kubernetes.io/managed-by: me}}", ""),

	Entry("match items by name", pod, "env: [{name: a, value: x}, {name: b}]", "env: [{name: c}, {name: b}, {name: a, value: z}]", "env[name=a].value"),
	Entry("match items by merge key", pod, "ports: [{port: 1}, {port: 2}], volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]",
		"ports: [{port: 2}], volumeMounts: [{name: v, mountPath: /b}, {name: v, mountPath: /a}]", "ports[port=1]"),
	Entry("match items with one key in turn", pod, "ports: [{port: 1, a: 1}, {port: 1, a: 2}]", "ports: [{port: 1, a: 1}, {port: 1, a: 3}]", "ports[port=1#2].a"),
	Entry("match items with no key by position", pod, "rules: [{a: 1}, {a: 2}]", "rules: [{a: 1, b: 1}, {a: 3}]", "rules[1].a"),
	Entry("count an added item with no key", pod, "rules: [{a: 1}]", "rules: [{a: 1}, {a: 2}]", "rules"),
	Entry("but not a pod's added toleration", pod, "tolerations: [{key: a}]", "tolerations: [{key: a}, {key: b}]"),
	Entry("take a list of scalars whole", pod, "a: [x, z], b: [x, z], c: [xz]", "a: [z, x], b: [x, z], c: [x, z]", "a", "c"),

	Entry("compare quantities by amount", pod, "limits: {a: 1000m, b: 0.5, c: 1024Mi, d: 1e3, e: 0m, f: 1Gi}",
		"limits: {a: '1', b: 500m, c: 1Gi, d: 1k, e: '0', f: 1G}", "limits.f"),
	Entry("and other text as text", pod, "data: {a: 1000m}", "data: {a: '1'}", "data.a"),
	Entry("and an absurd quantity too", pod, "limits: {a: '1e-999999999'}", "limits: {a: 1m}", "limits.a"),
	Entry("read stringData as data", secret, "stringData: {a: x, b: x}, data: {a: eg==}", "data: {a: eA==, b: eg==}", "data.b"),

	Entry("let the server drop zero values", pod, "a: false, b: 0, c: '', d: {e: {}}, f: [], g: null", ""),
	Entry("let it fill what was left empty", pod, "clusterIP: '', nodePort: 0, caBundle: Cg==, tolerations: []", "clusterIP: a, nodePort: 1, caBundle: YQ==, tolerations: [{a: 1}]"),
	Entry("name an empty list that someone has filled", pod, "ingress: [], egress: [], rules: []", "ingress: [{}], egress: null", "ingress"),
	Entry("hold a zero that has become more", pod, "replicas: 0, hostPID: false, value: ''", "replicas: 1, hostPID: true, value: a", "hostPID", "replicas", "value"),
	Entry("miss a zero that the server keeps", pod, "data: {a: ''}, allowPrivilegeEscalation: false", "data: {}", "allowPrivilegeEscalation", "data.a"),
	Entry("as it keeps all of a custom resource's", custom, "a: false, b: ''", "b: x", "a", "b"),
)

func anyValue(depth int) *rapid.Generator[any] {
	words := rapid.SampledFrom([]string{"name", "ports", "port", "limits", "data", "value", "", "1000m", "a.b"})
	choices := []*rapid.Generator[any]{words.AsAny(), rapid.Int64Range(0, 2).AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		inner := anyValue(depth - 1)
		choices = append(choices, rapid.MapOfN(words, inner, 0, 4).AsAny(), rapid.SliceOfN(inner, 0, 4).AsAny())
	}
	return rapid.OneOf(choices...)
}

var _ = It("finds the one edit in any object, and modifies none", func() {
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		wanted := map[string]any{"apiVersion": "v1", "kind": "Secret", "data": anyValue(2).Draw(t, "data"),
			"spec": map[string]any{"rest": anyValue(4).Draw(t, "rest"), "edited": "before"}}
		before, live := runtime.DeepCopyJSON(wanted), runtime.DeepCopyJSON(wanted)
		live["spec"].(map[string]any)["edited"] = "after"

		g := NewWithT(t)
		g.Expect(drift.Wanted(wanted).Differences(drift.Of(live))).To(Equal([]string{"spec.edited"}))
		g.Expect(wanted).To(Equal(before))
	})
})
