//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("config edits", func() {
	DescribeTable("roll a workload once for a burst, say why, and reveal no Secret", func(k kind) {
		const password = "staple-tr0ub4dor"
		web := deploy(k, newNamespace(), "web")
		davit := install(web.namespace).start("--log-level", "debug")
		web.awaitAdoption()

		for i := range 5 {
			web.setMode(fmt.Sprint("edit-", i))
		}
		web.setPassword(password)

		web.expectToSettle(1, "edit-4")
		Expect(web.live()).To(HaveField("Spec.Template.ObjectMeta.Annotations", HaveKey(triggerAnnotation)))
		Expect(web.restartEvents()).To(ConsistOf(And(
			HaveField("Type", corev1.EventTypeNormal),
			HaveField("Message", matchAll(web.configMap(), `\bmode\b`, web.secret(), `\bpassword\b`)),
		)))
		davit.awaitRestartCount(k, 1)

		events := &corev1.EventList{}
		Expect(admin.List(ctx, events, client.InNamespace(web.namespace))).To(Succeed())
		visible := davit.log() + davit.get("/metrics").Body + string(must(json.Marshal([]any{events, web.live()})))
		for _, secret := range []string{firstPassword, password} {
			Expect(visible).NotTo(ContainSubstring(secret))
			Expect(visible).NotTo(ContainSubstring(base64.RawStdEncoding.EncodeToString([]byte(secret))))
		}
	},
		Entry("Deployment", deployment),
		Entry("StatefulSet", statefulSet),
		Entry("DaemonSet", daemonSet),
	)

	It("roll a workload after the maximum delay when they never pause", func() {
		web, _, _ := adopted("--restart-max-delay", quiet.String())

		Eventually(func() int {
			web.setMode(time.Now().String())
			return web.rollouts()
		}).WithPolling(grace / 10).Should(Equal(1))
	})

	It("leave a workload alone when undone within the grace period", func() {
		web, _, _ := adopted()

		web.setMode("second")
		web.setMode(firstMode)

		web.expectToSettle(0, firstMode)
	})

	It("replace failing pods once the config is corrected", func() {
		web, _, _ := adopted()

		web.setMode(brokenMode)
		Eventually(web.podModes).Should(ConsistOf(firstMode, firstMode, brokenMode))
		web.setMode("corrected")

		web.expectToSettle(2, "corrected")
	})
})

var _ = It("never gives a second ReplicaSet to a Deployment that is created with the opt-in", func() {
	namespace := newNamespace()
	install(namespace).start()

	web := deploy(deployment, namespace, "web")

	web.awaitAdoption()
	web.expectToSettle(0, firstMode)
})
