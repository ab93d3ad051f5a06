//go:build e2e

package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("someone else's rollout", func() {
	It("covers a config edit that came before it", func() {
		web, _, _ := adopted()
		before := web.record()

		web.setMode("second")
		web.setImage("app:2")

		Eventually(web.record).ShouldNot(Equal(before))
		web.expectToSettle(1, "second")
		Expect(web.restartEvents()).To(BeEmpty())
	})

	It("does not cover a config edit that came after it", func() {
		web, _, _ := adopted()

		web.setImage("app:2")
		web.setMode("second")

		web.expectToSettle(2, "second")
		Expect(web.restartEvents()).To(HaveLen(1))
	})
})

var _ = Describe("kubectl rollout undo, which brings back the old record", func() {
	var (
		web       workload
		installed account
		davit     operator
		old       string
	)
	// An undo reuses a ReplicaSet, so only the revision number counts every rollout.
	revision := func() string { return web.live().GetAnnotations()["deployment.kubernetes.io/revision"] }
	undo := func() { kubectl("rollout", "undo", "--namespace", web.namespace, "deployment/"+web.name) }

	BeforeEach(func() {
		web, installed, davit = adopted()
		old = web.record()
		Eventually(web.revisions).Should(ConsistOf(HaveField("Annotations", HaveKeyWithValue(recordAnnotation, old))))
		web.setMode("second")
		web.awaitPods("second")
		Expect(revision()).To(Equal("2"))
		Expect(web.record()).NotTo(Equal(old))
	})

	It("only has the record repaired when davit sees it happen", func() {
		undo()

		Eventually(revision).Should(Equal("3"))
		Eventually(web.record).ShouldNot(Equal(old))
		web.awaitPods("second")
		Consistently(revision).Should(Equal("3"))

		By("leaving a record that a successor accepts")
		davit.kill()
		installed.start()
		Consistently(revision).Should(Equal("3"))
	})

	It("costs one restart when davit was down", func() {
		davit.kill()
		undo()
		Eventually(revision).Should(Equal("3"))
		Expect(web.record()).To(Equal(old))

		installed.start()

		Eventually(revision).Should(Equal("4"))
		web.awaitPods("second")
		Consistently(revision).Should(Equal("4"))
	})
})
