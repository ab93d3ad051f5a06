//go:build e2e && linux

package differential

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/e2e/internal/releases"
)

var _ = Describe("davit and addon-operator, each taking over from the other,", Ordered, func() {
	var p pair

	BeforeAll(func() {
		p.startAfresh()
		p.both(func(a *addons) {
			a.next(afterAll)
			a.stop()
			Expect(releases.Plant(a.admin, addonsNamespace, "old", map[string]string{"moduleChecksum": "0123"})).To(Succeed())
			Expect(releases.Plant(a.admin, addonsNamespace, "by-hand", nil)).To(Succeed())
		})
		p.start(p.peer.cluster, p.davit.cluster)
	})

	It("run the same hooks", func() { p.expectSameRuns(p.davit.next(afterAll), p.peer.next(afterAll)) })

	// Any restart costs edge-proxy two revisions, since it loses the value that an afterHelm hook adds.
	It("upgrade no release whose manifest is the same, and only addon-operator uninstalls one that was never a module's", func() {
		Eventually(p.davit.latest).Should(Equal(map[string]string{"base": "1 deployed", "edge-proxy": "4 deployed", "by-hand": "1 deployed"}))
		Eventually(p.peer.latest).Should(Equal(map[string]string{"base": "1 deployed", "edge-proxy": "4 deployed"}))
		Expect(p.davit.released()).To(Equal(p.peer.released()))
	})

	It("upgrade the other's release for an edit", func() {
		p.both(func(a *addons) { a.configure(data{"base": "replicas: 3"}) })

		p.both(func(a *addons) {
			a.next(afterBase)
			Expect(a.latest()).To(HaveKeyWithValue("base", "2 deployed"), a.name)
		})
		Expect(p.davit.released()).To(Equal(p.peer.released()))
	})
})
