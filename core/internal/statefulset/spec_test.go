package statefulset

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/davit-operator/davit/internal/quarks"
)

var _ = DescribeTable("a spec",
	func(o *unstructured.Unstructured, problem string) {
		invalid := projectObject(o).(*objectView).invalid
		if problem == "" {
			Expect(invalid).To(BeEmpty())
		}
		Expect(invalid).To(ContainSubstring(problem))
		Expect(invalid).NotTo(ContainSubstring("31337"))
	},
	Entry("may not be absent", manifest("{metadata: {name: web}}"), "containers is empty"),
	Entry("may have 100 zones at most", web("zones: ["+strings.Repeat("a,", 101)+"]", ""), "at most 100"),
	Entry("has its further faults counted", web("zones: [a, a, a, a, a, a]", ""), "(and 2 more)"),
	Entry("needs zones that labels can hold", web("zones: [eu west]", ""), "spec.zones[0] cannot be"),
	Entry("needs a node label that can exist", web("zones: [a], zoneNodeLabel: a/b/c", ""), "spec.zoneNodeLabel"),
	Entry("may have a name that leaves room for the zone", renamed(web("zones: [a]", ""), 49), ""),
	Entry("but no longer one", renamed(web("zones: [a]", ""), 50), "53 characters"),
	Entry("needs a command in each probe", web("activePassiveProbes: {main: {exec: {}}}", ""), "main has no exec.command"),
	Entry("and no negative period", web("activePassiveProbes: {main: {exec: {command: [x]}, periodSeconds: -1}}", ""), "negative"),
	Entry("has a value of the wrong type named, and not quoted", web("", "env: [{name: PIN, value: 31337}]"), "env.value cannot be this number"),
	Entry("may hold no quantity that takes minutes to parse", web("", `resources: {limits: {cpu: "1e-999999999"}}`), "containers[0].resources.limits.cpu has an exponent"),
	Entry("nor a very long one", web("", `resources: {limits: {memory: "1`+strings.Repeat("0", 64)+`"}}`), "more than 64 characters"),
	Entry("but may hold such text elsewhere", web("", `env: [{name: COMMIT, value: "12e45678"}]`), ""),
	Entry("needs true or false in davit's annotations",
		manifest("{metadata: {name: web, annotations: {"+quarks.AnnotationRollInTurn+": sure}}}"), quarks.AnnotationRollInTurn),
)

func renamed(o *unstructured.Unstructured, length int) *unstructured.Unstructured {
	o.SetName(strings.Repeat("a", length))
	return o
}

var _ = DescribeTable("the essence of a pod spec",
	func(a, b string, same bool) {
		equal := essence(parsed[corev1.PodSpec](a), nil) == essence(parsed[corev1.PodSpec](b), nil)
		Expect(equal).To(Equal(same))
	},
	Entry("passes over the pod's defaults", "{serviceAccount: a}",
		"{serviceAccount: a, serviceAccountName: a, dnsPolicy: ClusterFirst, securityContext: {}, terminationGracePeriodSeconds: 30}", true),
	Entry("but not other values", "{}", "{terminationGracePeriodSeconds: 0}", false),
	Entry("over an untagged image's policy", "{containers: [{image: 'host:5000/a'}]}", "{containers: [{image: 'host:5000/a', imagePullPolicy: Always}]}", true),
	Entry("and a pinned one's", "{containers: [{image: 'a@sha256:0'}]}", "{containers: [{image: 'a@sha256:0', imagePullPolicy: IfNotPresent}]}", true),
	Entry("but not a chosen one", "{containers: [{image: 'a:1'}]}", "{containers: [{image: 'a:1', imagePullPolicy: Always}]}", false),
	Entry("over the spelling of quantities", "{containers: [{resources: {limits: {cpu: 0.5, x: 0.0001}}}]}", "{containers: [{resources: {limits: {cpu: 500m, x: 1m}}}]}", true),
	Entry("also those of the whole pod", "{resources: {limits: {cpu: 2.0001}}}", "{resources: {limits: {cpu: 2001m}}}", true),
	Entry("over the defaults of volumes", "{volumes: [{name: a}, {projected: {sources: [{serviceAccountToken: {path: t}}]}}]}",
		"{volumes: [{name: a, emptyDir: {}}, {projected: {defaultMode: 420, sources: [{serviceAccountToken: {path: t, expirationSeconds: 3600}}]}}]}", true),
)

// FuzzSpec demands that a spec is either refused, or gives StatefulSets that need no further write.
func FuzzSpec(f *testing.F) {
	for _, o := range []*unstructured.Unstructured{
		web("zones: [a, b], updateOnConfigChange: true", "envFrom: [{secretRef: {name: db-v1}}], env: [{name: AZ_INDEX, valueFrom: {}}]"),
		web("activePassiveProbes: {main: {exec: {command: [x]}}}", "resources: {limits: {cpu: 1e3}}"),
		web("zones: [a, a]", ""),
	} {
		seed, _ := json.Marshal(o.Object["spec"])
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var spec fields
		if json.Unmarshal(text, &spec) != nil {
			return
		}
		r := newRig()
		r.put(Resource, &unstructured.Unstructured{Object: fields{"metadata": fields{"name": "web"}, "spec": spec}})
		r.start().wait(2 * mergeWindow).requests()
		NewWithT(t).Expect(r.start().wait(0).requests()).NotTo(ContainElement(MatchRegexp("^(create|update|delete)")))
	})
}
