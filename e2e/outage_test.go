//go:build e2e

package e2e

import (
	"net/http"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("losing the API server", func() {
	var (
		web       workload
		installed account
	)

	BeforeEach(func() {
		web = deploy(deployment, newNamespace(), "web")
		installed = install(web.namespace)
	})

	It("is outlived, and an edit made meanwhile gives one restart", func() {
		network := installed.throughLink()
		davit := installed.start()
		web.awaitAdoption()

		network.cut()
		davit.awaitUnready(regexp.QuoteMeta(network.address))
		web.setMode("second")
		web.expectToSettle(0, firstMode)
		network.mend()

		davit.awaitReady()
		web.expectToSettle(1, "second")
	})

	It("for 20s costs no change and doubles none, alone or with an election", func() {
		elected := deploy(deployment, newNamespace(), "web")
		pair := installForElection(elected.namespace)
		networks := []*link{installed.throughLink(), pair.throughLink()}
		alone := installed.start()
		leader, _ := pair.startLeader("one"), pair.startStandby("two")
		both := []workload{web, elected}
		for _, w := range both {
			w.awaitAdoption()
		}

		for _, w := range both {
			w.setMode("before")
		}
		for _, network := range networks {
			network.cut()
		}
		for _, w := range both {
			w.setMode("during")
		}
		Consistently(func() int { return web.rollouts() + elected.rollouts() }, "20s", "500ms").Should(BeZero())
		Expect(leader.log()).To(ContainSubstring("Deposed"))
		for _, network := range networks {
			network.mend()
		}

		for _, w := range both {
			Eventually(w.rollouts, "1m").ShouldNot(BeZero())
		}
		expectOneRolloutEach("during", both...)
		alone.awaitReady()
	})

	It("is explained at start, and retried until the server answers", func() {
		network := installed.throughLink()
		network.cut()

		davit := installed.launch()

		davit.awaitLog("unreachable", regexp.QuoteMeta(network.address), "--kubeconfig")
		davit.awaitUnready(regexp.QuoteMeta(network.address))
		network.mend()
		davit.awaitReady()
		web.awaitAdoption()
	})

	It("does not hold up an exit on SIGTERM", func() {
		network := installed.throughLink()
		network.cut()
		davit := installed.launch()
		Expect(davit.get("/readyz")).To(HaveField("Status", http.StatusServiceUnavailable))

		Eventually(davit.Terminate(), "10s").Should(gexec.Exit(0))
	})

	DescribeTable("for so long that a watch expires hides no edit", func(refuse http.HandlerFunc) {
		between := installed.throughProxy()
		davit := installed.start()
		web.awaitAdoption()

		between.expire(refuse, func() string { return web.setMode("second") })

		web.expectToSettle(1, "second")
		davit.awaitReady()
		_, refusals := between.seen()
		Expect(refusals).To(BeNumerically(">", 0))
	},
		Entry("when 410 is the response", http.HandlerFunc(expiredResponse)),
		Entry("when 410 is an event in the stream", http.HandlerFunc(expiredEvent)),
	)
})
