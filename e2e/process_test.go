//go:build e2e

package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("the davit process", func() {
	It("restarts a workload exactly once after kill -9 inside the grace period", func() {
		web, installed, davit := adopted("--restart-grace-period", "30s")
		web.setMode("second")
		davit.awaitLog("Stale", web.configMap())

		davit.kill()
		Expect(web.rollouts()).To(BeZero())
		installed.start()

		web.expectToSettle(1, "second")
		Expect(web.restartEvents()).To(HaveLen(1))
	})

	It("exits 0 on SIGTERM, and its successor restarts nothing that was not edited", func() {
		web, installed, davit := adopted()
		before := web.record()

		Eventually(davit.Terminate(), "10s").Should(gexec.Exit(0))
		installed.start()

		web.expectToSettle(0, firstMode)
		Expect(web.record()).To(Equal(before))
	})

	It("takes its settings from the environment", func() {
		web := deploy(deployment, newNamespace(), "web")
		a := install(web.namespace)

		launch([]string{"run"},
			"DAVIT_KUBECONFIG="+kubeconfigFor(a.config), "DAVIT_LISTEN=127.0.0.1:0", "DAVIT_LOG_FORMAT=json",
			"DAVIT_NAMESPACES="+web.namespace, "DAVIT_OPERATOR_NAMESPACE="+a.home, "DAVIT_RESTART_GRACE_PERIOD=100ms",
		).awaitReady()
		web.awaitAdoption()
		web.setMode("second")

		Eventually(web.rollouts, "4s").Should(Equal(1), "sooner than the default grace period allows")
	})
})
