//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"time"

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

	It("restarts a workload once for each change, wherever kill -9 strikes again and again", func() {
		web := deploy(deployment, newNamespace(), "web")
		installed := install(web.namespace)
		between := installed.throughProxy()
		hasty := []string{"--restart-grace-period", "100ms"}
		patient := []string{"--restart-grace-period", "1m"}
		davit := installed.start(hasty...)
		web.awaitAdoption()
		replace := func(flags []string) {
			davit.kill()
			davit = installed.start(flags...)
		}
		changes := 0
		mode := func() string { return fmt.Sprint("edit-", changes) }
		edit := func() {
			changes++
			web.setMode(mode())
		}
		expectOneEach := func() {
			GinkgoHelper()
			web.awaitPods(mode())
			Expect(web.rollouts()).To(Equal(changes))
		}

		By("dying before the patch lands, with no successor yet")
		deliver := between.holdPatch(edit)
		davit.kill()
		Expect(deliver()).To(Equal(http.StatusOK))
		replace(hasty)
		expectOneEach()

		By("dying before the patch lands, after the successor has restarted the workload")
		deliver = between.holdPatch(edit)
		replace(hasty)
		expectOneEach()
		Expect(deliver()).To(Equal(http.StatusConflict))

		By("dying before the patch lands, while the successor waits to do the same")
		deliver = between.holdPatch(edit)
		replace(patient)
		davit.awaitLog("Stale", web.configMap())
		Expect(deliver()).To(Equal(http.StatusOK))
		davit.awaitLog("RestartSeen")
		expectOneEach()

		By("dying in the grace period, at each of several starts, and during the rollout")
		edit()
		for range 3 {
			davit.kill()
			davit = installed.launch(patient...)
		}
		replace(hasty)
		Eventually(web.rollouts).WithPolling(5 * time.Millisecond).Should(Equal(changes))
		replace(hasty)

		web.expectToSettle(changes, mode())
	})

	It("exits 0 on SIGTERM, and its successor restarts nothing that was not edited", func() {
		web, installed, davit := adopted()
		before := web.record()

		Eventually(davit.Terminate(), "10s").Should(gexec.Exit(0))
		installed.start()

		web.expectToSettle(0, firstMode)
		Expect(web.record()).To(Equal(before))
	})

	It("takes its settings from the environment, and needs no writable home or temporary folder", func() {
		web := deploy(deployment, newNamespace(), "web")
		a := install(web.namespace)

		launch([]string{"run"}, "HOME=/proc", "TMPDIR=/proc",
			"DAVIT_KUBECONFIG="+kubeconfigFor(a.config), "DAVIT_LISTEN=127.0.0.1:0", "DAVIT_LOG_FORMAT=json",
			"DAVIT_NAMESPACES="+web.namespace, "DAVIT_OPERATOR_NAMESPACE="+a.home, "DAVIT_RESTART_GRACE_PERIOD=100ms",
		).awaitReady()
		web.awaitAdoption()
		web.setMode("second")

		Eventually(web.rollouts, "4s").Should(Equal(1), "sooner than the default grace period allows")
	})
})
