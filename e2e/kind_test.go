//go:build e2e

package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = It("restarts a custom kind once for a change, through the path that the flag gives", func() {
	kubectl("apply", "-f", "testdata/herds.yaml")
	kubectl("wait", "--for", "condition=Established", "-f", "testdata/herds.yaml")
	w := workload{namespace: newNamespace(), name: "cows"}
	w.createConfigs()
	herd := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Herd",
		"metadata": map[string]any{"namespace": w.namespace, "name": w.name, "annotations": map[string]any{optInAnnotation: "true"}},
		"spec":     map[string]any{"member": map[string]any{"pod": must(runtime.DefaultUnstructuredConverter.ToUnstructured(new(w.template())))}},
	}}
	Eventually(func() error { return admin.Create(ctx, herd) }).Should(Succeed(), "once discovery has the kind")
	live := func() *unstructured.Unstructured {
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(herd), herd)).To(Succeed())
		return herd
	}
	installed := install(w.namespace)
	installed.grant(w.namespace, permissions("example.com", []string{"herds"}, "get", "list", "watch", "patch")...)
	installed.start("--restart-kind", "example.com/v1/Herd=spec.member.pod")
	Eventually(live).Should(HaveField("GetAnnotations()", HaveKey(recordAnnotation)))
	Expect(herd.GetGeneration()).To(BeEquivalentTo(1))

	w.setMode("second")
	w.setPassword("another")

	Eventually(live).Should(HaveField("GetGeneration()", BeEquivalentTo(2)))
	Consistently(live).Should(HaveField("GetGeneration()", BeEquivalentTo(2)))
	annotations, _, err := unstructured.NestedStringMap(herd.Object, "spec", "member", "pod", "metadata", "annotations")
	Expect(annotations, err).To(HaveKey(triggerAnnotation))
})
