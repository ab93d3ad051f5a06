//go:build e2e

package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("what davit touches", func() {
	secretsIn := func(namespace string) []corev1.Secret {
		GinkgoHelper()
		secrets := &corev1.SecretList{}
		Expect(admin.List(ctx, secrets, client.InNamespace(namespace))).To(Succeed())
		return secrets.Items
	}

	It("is every namespace by default, with the key in its own", func() {
		one, two := deploy(deployment, newNamespace(), "web"), deploy(deployment, newNamespace(), "web")
		a := install()
		davit := a.start()
		one.awaitAdoption()
		two.awaitAdoption()

		one.setMode("second")
		two.setMode("third")

		one.awaitPods("second")
		two.awaitPods("third")
		davit.awaitRestartCount(deployment, 2)
		Expect(secretsIn(a.home)).To(ConsistOf(HaveField("Name", "davit-digest-key")))
		Expect(davit.log()).NotTo(ContainSubstring("forbidden"))
	})

	It("is only the namespaces named, though it may do more", func() {
		one, two := deploy(deployment, newNamespace(), "web"), deploy(deployment, newNamespace(), "web")
		outside := deploy(deployment, newNamespace(), "web")
		install().start("--namespaces", one.namespace+","+two.namespace)
		one.awaitAdoption()
		two.awaitAdoption()

		for _, w := range []workload{outside, one, two} {
			w.setMode("second")
		}

		one.awaitPods("second")
		two.awaitPods("second")
		outside.expectToSettle(0, firstMode)
		Expect(outside.record()).To(BeEmpty())
	})

	It("is nothing in a dry run, which logs the restart and creates no key", func() {
		web := deploy(deployment, newNamespace(), "web")
		a := install(web.namespace)
		between := a.throughProxy()
		davit := a.start("--dry-run")
		davit.awaitLog("Adopted", web.name)

		web.setMode("second")

		davit.awaitLog("WouldRestart", web.configMap())
		web.expectToSettle(0, firstMode)
		writes, _ := between.seen()
		Expect(writes).To(BeEmpty())
		Expect(secretsIn(a.home)).To(BeEmpty())
	})
})
