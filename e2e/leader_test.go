//go:build e2e

package e2e

import (
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

func installForElection(namespace string) account {
	GinkgoHelper()
	a := install(namespace)
	a.grant(a.home, leasePermissions...)
	return a
}

func (a account) startLeader(identity string) operator {
	GinkgoHelper()
	o := a.start("--leader-elect", "--leader-identity", identity)
	o.awaitMetric("davit_leader", 1)
	return o
}

func (a account) startStandby(identity string) operator {
	GinkgoHelper()
	o := a.launch("--leader-elect", "--leader-identity", identity)
	o.awaitLog("StandingBy")
	return o
}

var _ = Describe("the loss of a leader gives one rollout for each change", func() {
	// One is edited and restarted before the loss, one edited just before it, and one just after.
	var (
		done, pending, late   workload
		leader, standby       operator
		ofLeader, ofSuccessor *proxy
	)

	writesOf := func(p *proxy) []string {
		writes, _ := p.seen()
		return writes
	}

	BeforeEach(func() {
		namespace := newNamespace()
		done, pending, late = deploy(deployment, namespace, "done"), deploy(statefulSet, namespace, "pending"), deploy(daemonSet, namespace, "late")
		first := installForElection(namespace)
		second := first
		ofLeader, ofSuccessor = first.throughProxy(), second.throughProxy()
		leader, standby = first.startLeader("one"), second.startStandby("two")
		for _, w := range []workload{done, pending, late} {
			w.awaitAdoption()
		}
		done.setMode("second")
		done.awaitPods("second")
		pending.setMode("second")
		leader.awaitLog("Stale", pending.configMap())
		Expect(writesOf(ofSuccessor)).To(BeEmpty(), "a standby writes nothing")
	})

	It("after kill -9", func() {
		leader.kill()
		late.setMode("second")

		standby.awaitMetric("davit_leader", 1)
		expectOneRolloutEach("second", done, pending, late)
	})

	It("when it freezes, and wakes with a restart overdue after its successor has made that", func() {
		leader.Signal(syscall.SIGSTOP)
		late.setMode("second")
		standby.awaitMetric("davit_leader", 1)
		late.awaitPods("second")
		before := len(writesOf(ofLeader))

		leader.Signal(syscall.SIGCONT)

		leader.awaitLog("Deposed")
		expectOneRolloutEach("second", done, pending, late)
		leader.awaitMetric("davit_leader", 0)
		Expect(writesOf(ofLeader)[before:]).NotTo(ContainElement(Not(ContainSubstring("/leases"))))
	})

	It("after a clean exit, which hands over long before the Lease would run out", func() {
		Eventually(leader.Terminate(), "10s").Should(gexec.Exit(0))
		late.setMode("second")

		Eventually(standby.log, "5s").Should(ContainSubstring("Elected"))
		expectOneRolloutEach("second", done, pending, late)
	})
})
