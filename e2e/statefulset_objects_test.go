//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/davit-operator/davit/internal/quarks"
)

// zoned is a namespace for the QuarksStatefulSet web. It is monitored under its own name.
type zoned struct{ namespace string }

func newZoned() zoned {
	GinkgoHelper()
	z := zoned{newNamespace()}
	crd := &metav1.PartialObjectMetadata{TypeMeta: quarks.CRD().TypeMeta, ObjectMeta: metav1.ObjectMeta{Name: quarks.CRDName}}
	DeferCleanup(func() {
		Eventually(admin.Delete).WithArguments(ctx, crd).Should(MatchError(apierrors.IsNotFound, "gone"))
	})
	return z
}

func (z zoned) monitor() {
	z.kubectl("", "label", "namespace", z.namespace, quarks.LabelMonitored+"="+z.namespace)
}

// kubectl returns what it prints.
func (z zoned) kubectl(input string, args ...string) string {
	GinkgoHelper()
	output, err := z.tryKubectl(input, args...)
	Expect(err).NotTo(HaveOccurred(), "kubectl %s:\n%s", args, output)
	return output
}

func (z zoned) tryKubectl(input string, args ...string) (string, error) {
	own := []string{"--kubeconfig", adminKubeconfig, "--cache-dir", GinkgoT().TempDir(), "--namespace", z.namespace}
	cmd := exec.CommandContext(ctx, kubectlBinary, append(own, args...)...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// create makes one with two pods in each zone, whose window for merging is long over. It returns its UID.
func (z zoned) create(spec string) string {
	GinkgoHelper()
	uid := z.kubectl(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: web}\nspec: {%s, template: {spec: {replicas: 2, template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}}",
		quarks.APIVersion, quarks.Kind, spec), "create", "-f", "-", "-o", "jsonpath={.metadata.uid}")
	z.kubectl("", "patch", "qsts/web", "--subresource", "status", "--type", "merge", "-p", `{"status": {"lastReconcile": "2020-01-01T00:00:00Z"}}`)
	return uid
}

// setImage gives the canary that long to become ready.
func (z zoned) setImage(image string, limit time.Duration) {
	GinkgoHelper()
	z.kubectl("", "patch", "qsts/web", "--type", "merge", "-p", fmt.Sprintf(`{"spec": {"template": {"metadata": {"annotations": {%q: "%d"}},
		"spec": {"template": {"spec": {"containers": [{"name": "app", "image": %q}]}}}}}}`, quarks.AnnotationCanaryLimit, limit.Milliseconds(), image))
}

func (z zoned) await(what string) {
	GinkgoHelper()
	z.kubectl("", "wait", "qsts/web", "--timeout", "60s", "--for", what)
}

func (z zoned) statefulSet(name string) *appsv1.StatefulSet {
	GinkgoHelper()
	return must(clientset.AppsV1().StatefulSets(z.namespace).Get(ctx, name, metav1.GetOptions{}))
}

// eachPod gives one fact about each pod, by its name.
func eachPod[T any](z zoned, fact func(*corev1.Pod) T) func() map[string]T {
	return func() map[string]T {
		facts := map[string]T{}
		for _, pod := range must(clientset.CoreV1().Pods(z.namespace).List(ctx, metav1.ListOptions{})).Items {
			facts[pod.Name] = fact(&pod)
		}
		return facts
	}
}

func (z zoned) images() map[string]string {
	return eachPod(z, func(p *corev1.Pod) string { return p.Spec.Containers[0].Image })()
}

func (z zoned) uids() map[string]types.UID { return eachPod(z, (*corev1.Pod).GetUID)() }

func (z zoned) labelled(key string) func() map[string]string {
	return eachPod(z, func(p *corev1.Pod) string { return p.Labels[key] })
}

// admitPod gives the labels that a pod of a QuarksStatefulSet would be created with.
func (z zoned) admitPod() (map[string]string, error) {
	const name = "other-z1-12"
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: z.namespace, Name: name, Labels: map[string]string{appsv1.StatefulSetPodNameLabel: name, quarks.LabelName: "other-z1"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
	}
	err := admin.Create(ctx, pod, client.DryRunAll)
	return pod.Labels, err
}

// configuration is the one with the webhooks of an operator in that namespace. The end of the spec deletes it.
func (z zoned) configuration(home string) *registrationv1.MutatingWebhookConfiguration {
	object := &registrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "qsts-hook-" + home}}
	DeferCleanup(func() error { return client.IgnoreNotFound(admin.Delete(ctx, object)) })
	return object
}

// leaveWebhooks makes the configuration that a stopped quarks-statefulset leaves, and waits until it refuses pods.
func (z zoned) leaveWebhooks(home string) *registrationv1.MutatingWebhookConfiguration {
	GinkgoHelper()
	left := z.configuration(home)
	for _, target := range [][2]string{{"", "pods"}, {"apps", "statefulsets"}} {
		left.Webhooks = append(left.Webhooks, registrationv1.MutatingWebhook{
			Name: "mutate-" + target[1] + "." + quarks.Group, SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1beta1", "v1"},
			ClientConfig:      registrationv1.WebhookClientConfig{URL: new(commands.url + "/mutate-" + target[1])}, // Its certificate is not trusted.
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{quarks.LabelMonitored: z.namespace}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{target[0]}, APIVersions: []string{"v1"}, Resources: []string{target[1]}},
			}},
		})
	}
	Expect(admin.Create(ctx, left)).To(Succeed())
	Eventually(func() error {
		_, err := z.admitPod()
		return err
	}).Should(MatchError(ContainSubstring("failed calling webhook")))
	return left
}
