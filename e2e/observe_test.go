//go:build e2e

package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (w workload) live() client.Object {
	GinkgoHelper()
	object := w.manifest()
	Expect(admin.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
	return object
}

func (w workload) record() string { return w.live().GetAnnotations()[recordAnnotation] }

// revisions returns the workload's ReplicaSets or ControllerRevisions: one for each template it has had.
func (w workload) revisions() []metav1.PartialObjectMetadata {
	GinkgoHelper()
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("ControllerRevisionList"))
	if w.kind == deployment {
		list.Kind = "ReplicaSetList"
	}
	Expect(admin.List(ctx, list, client.InNamespace(w.namespace), w.labels())).To(Succeed())
	return list.Items
}

// rollouts counts the revisions after the first.
func (w workload) rollouts() int { return len(w.revisions()) - 1 }

func (w workload) pods() []corev1.Pod {
	GinkgoHelper()
	pods := &corev1.PodList{}
	Expect(admin.List(ctx, pods, client.InNamespace(w.namespace), w.labels())).To(Succeed())
	return pods.Items
}

// podModes returns the mode that each pod started with, or "" for one that has not started.
func (w workload) podModes() (modes []string) {
	GinkgoHelper()
	for _, pod := range w.pods() {
		modes = append(modes, pod.Status.Message)
	}
	return modes
}

// rolledOut reports whether the workload's controller has nothing left to do.
func (w workload) rolledOut() bool {
	switch o := w.live().(type) {
	case *appsv1.Deployment:
		s := o.Status
		return s.ObservedGeneration == o.Generation &&
			s.Replicas == replicas && s.UpdatedReplicas == replicas && s.AvailableReplicas == replicas
	case *appsv1.StatefulSet:
		s := o.Status
		return s.ObservedGeneration == o.Generation && s.CurrentRevision == s.UpdateRevision && s.ReadyReplicas == replicas
	case *appsv1.DaemonSet:
		s := o.Status
		return s.ObservedGeneration == o.Generation && s.UpdatedNumberScheduled == replicas && s.NumberAvailable == replicas
	}
	return false
}

func (w workload) events(reason string) []corev1.Event {
	GinkgoHelper()
	events := &corev1.EventList{}
	about := client.MatchingFields{"involvedObject.uid": string(w.live().GetUID()), "reason": reason}
	Expect(admin.List(ctx, events, client.InNamespace(w.namespace), about)).To(Succeed())
	return events.Items
}

func (w workload) restartEvents() []corev1.Event { return w.events("Restarted") }

func (w workload) awaitAdoption() {
	GinkgoHelper()
	Eventually(w.record).ShouldNot(BeEmpty(), "davit writes a record on %s", w.name)
	Eventually(w.rolledOut).Should(BeTrue())
}

// awaitPods waits until no rollout is running and every pod started with this mode.
func (w workload) awaitPods(mode string) {
	GinkgoHelper()
	Eventually(w.podModes).Should(Equal(slices.Repeat([]string{mode}, replicas)), "the modes of %s's pods", w.name)
	Eventually(w.rolledOut).Should(BeTrue())
}

// expectToSettle waits for n rollouts that leave every pod on mode, then makes sure that no more follow.
func (w workload) expectToSettle(n int, mode string) {
	GinkgoHelper()
	Eventually(w.rollouts).Should(BeNumerically(">=", n), "the rollouts of %s", w.name)
	w.awaitPods(mode)
	Consistently(w.rollouts).Should(Equal(n), "the rollouts of %s", w.name)
}

// expectOneRolloutEach is expectToSettle(1, mode) for several workloads, with one wait for them all.
func expectOneRolloutEach(mode string, all ...workload) {
	GinkgoHelper()
	for _, w := range all {
		w.awaitPods(mode)
	}
	Consistently(rolloutsOf).WithArguments(all).Should(HaveEach(1))
}

func rolloutsOf(all []workload) (counts []int) {
	GinkgoHelper()
	for _, w := range all {
		counts = append(counts, w.rollouts())
	}
	return counts
}
