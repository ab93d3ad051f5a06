//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"maps"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	optInAnnotation   = "davit.dev/restart"
	recordAnnotation  = "davit.dev/restart-record"
	triggerAnnotation = "davit.dev/restart-trigger"

	firstMode     = "first"
	firstPassword = "correct-horse-battery"
	// replicas equals the number of nodes, so every kind has as many pods.
	replicas = 2
)

type kind string

const (
	deployment  kind = "Deployment"
	statefulSet kind = "StatefulSet"
	daemonSet   kind = "DaemonSet"
)

// workload has opted in, and reads the key "mode" of its own ConfigMap and "password" of its own Secret.
type workload struct {
	kind            kind
	namespace, name string
	// annotations take the place of davit's opt-in.
	annotations map[string]string
	// configsOf names another workload, whose configs this one reads in place of its own.
	configsOf string
	// envFrom makes it read the whole ConfigMap as well.
	envFrom bool
}

// deploy creates a workload with its configs, and waits for its pods.
func deploy(k kind, namespace, name string) workload {
	GinkgoHelper()
	return workload{kind: k, namespace: namespace, name: name}.deploy()
}

func (w workload) deploy() workload {
	GinkgoHelper()
	if w.configsOf == "" {
		w.createConfigs()
	}
	create(w.manifest())
	w.awaitPods(firstMode)
	return w
}

func (w workload) createConfigs() {
	GinkgoHelper()
	create(&corev1.ConfigMap{ObjectMeta: w.meta(w.configMap()), Data: map[string]string{"mode": firstMode}})
	create(&corev1.Secret{ObjectMeta: w.meta(w.secret()), StringData: map[string]string{"password": firstPassword}})
}

func (w workload) configMap() string { return cmp.Or(w.configsOf, w.name) + "-settings" }
func (w workload) secret() string    { return cmp.Or(w.configsOf, w.name) + "-credentials" }

func (w workload) labels() client.MatchingLabels { return client.MatchingLabels{"app": w.name} }

func (w workload) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: w.namespace, Name: name}
}

func (w workload) manifest() client.Object {
	meta := w.meta(w.name)
	meta.Annotations = map[string]string{optInAnnotation: "true"}
	if w.annotations != nil {
		meta.Annotations = maps.Clone(w.annotations)
	}
	selector := &metav1.LabelSelector{MatchLabels: w.labels()}
	pod := w.template()
	count := new(int32(replicas))
	switch w.kind {
	case statefulSet:
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Replicas: count, Selector: selector, Template: pod}}
	case daemonSet:
		return &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: selector, Template: pod}}
	default:
		return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: count, Selector: selector, Template: pod}}
	}
}

func (w workload) template() corev1.PodTemplateSpec {
	pod := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: w.labels()},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1", Env: []corev1.EnvVar{
			{Name: "MODE", ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{
				LocalObjectReference: corev1.LocalObjectReference{Name: w.configMap()}, Key: "mode",
			}}},
			{Name: "PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
				LocalObjectReference: corev1.LocalObjectReference{Name: w.secret()}, Key: "password",
			}}},
		}}}},
	}
	if w.envFrom {
		pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: w.configMap()},
		}}}
	}
	return pod
}

// setMode edits the ConfigMap and returns its new resource version.
func (w workload) setMode(mode string) string {
	GinkgoHelper()
	return patch(&corev1.ConfigMap{ObjectMeta: w.meta(w.configMap())}, `{"data": {"mode": %q}}`, mode)
}

func (w workload) setPassword(password string) {
	GinkgoHelper()
	patch(&corev1.Secret{ObjectMeta: w.meta(w.secret())}, `{"stringData": {"password": %q}}`, password)
}

func (w workload) setImage(image string) {
	GinkgoHelper()
	patch(w.manifest(), `{"spec": {"template": {"spec": {"containers": [{"name": "app", "image": %q}]}}}}`, image)
}

func patch(object client.Object, format, value string) (resourceVersion string) {
	GinkgoHelper()
	body := client.RawPatch(types.StrategicMergePatchType, fmt.Appendf(nil, format, value))
	Expect(admin.Patch(ctx, object, body)).To(Succeed())
	return object.GetResourceVersion()
}
