//go:build e2e

package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var _ = Describe("a limit of one rollout", func() {
	limited := []string{"--restart-max-concurrent", "1", "--restart-grace-period", "200ms"}

	It("keeps others waiting while one runs, across kill -9 too", func() {
		slow, installed, davit := adopted(limited...)
		waiting := []workload{deploy(statefulSet, slow.namespace, "db"), deploy(daemonSet, slow.namespace, "agent")}
		for _, w := range waiting {
			w.awaitAdoption()
		}
		slow.setMode(brokenMode)
		Eventually(slow.rollouts).Should(Equal(1))
		for _, w := range waiting {
			w.setMode("second")
		}
		davit.awaitMetric(`davit_restart_held{reason="turn"}`, 2)

		davit.kill()
		installed.start(limited...).awaitMetric(`davit_restart_held{reason="turn"}`, 2)
		Expect(rolloutsOf(waiting)).To(HaveEach(0))

		Expect(admin.Delete(ctx, slow.manifest())).To(Succeed())
		expectOneRolloutEach("second", waiting...)
	})

	It("stops a bad config at the first workload that it breaks, until it is corrected", func() {
		all := []workload{deploy(deployment, newNamespace(), "a")}
		for _, name := range []string{"b", "c"} {
			all = append(all, workload{kind: deployment, namespace: all[0].namespace, name: name, configsOf: "a"}.deploy())
		}
		for _, w := range all {
			patch(w.manifest(), `{"spec": {"progressDeadlineSeconds": %s}}`, "4")
		}
		install(all[0].namespace).start(limited...)
		for _, w := range all {
			w.awaitAdoption()
		}

		all[0].setMode(brokenMode)

		Eventually(rolloutsOf).WithArguments(all).Should(ContainElement(1))
		i := slices.Index(rolloutsOf(all), 1)
		broken, held := all[i], slices.Delete(slices.Clone(all), i, i+1)
		Eventually(broken.events).WithArguments("RolloutFailed").Should(HaveLen(1))
		for _, w := range held {
			Eventually(w.events).WithArguments("RestartHeld").Should(ConsistOf(HaveField("Message", ContainSubstring("/"+broken.name))))
		}
		Expect(rolloutsOf(held)).To(HaveEach(0))

		all[0].setMode("second")

		expectOneRolloutEach("second", held...)
		broken.awaitPods("second")
		Expect(broken.rollouts()).To(Equal(2))
	})
})

var _ = It("evicts each pod once, within a disruption budget and across kill -9, and leaves the template alone", func() {
	web := workload{kind: deployment, namespace: newNamespace(), name: "web",
		annotations: map[string]string{optInAnnotation: "true", "davit.dev/restart-strategy": "evict"}}.deploy()
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: web.meta("web"), Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(replicas)), Selector: &metav1.LabelSelector{MatchLabels: web.labels()},
	}}
	create(budget)
	installed := install(web.namespace)
	installed.grant(web.namespace, evictPermissions...)
	davit := installed.start()
	web.awaitAdoption()
	podUIDs := func() (uids []types.UID) {
		for _, pod := range web.pods() {
			uids = append(uids, pod.UID)
		}
		return uids
	}
	before := podUIDs()

	web.setMode("second")

	Eventually(web.events).WithArguments("EvictionBlocked").Should(ConsistOf(HaveField("Type", corev1.EventTypeWarning)))
	Expect(podUIDs()).To(ConsistOf(before))

	davit.kill()
	patch(budget, `{"spec": {"minAvailable": %s}}`, "1")
	davit = installed.start()

	web.expectToSettle(0, "second")
	davit.awaitMetric(`davit_evictions_total{result="evicted"}`, replicas)
	Expect(web.live()).To(HaveField("Spec.Template.ObjectMeta.Annotations", BeEmpty()))
})
