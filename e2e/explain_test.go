//go:build e2e

package e2e

import (
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = It("explains why a workload last restarted, and what it is stale for, with and without a running davit", func() {
	const password = "staple-tr0ub4dor"
	web, installed, davit := adopted("--restart-grace-period", "100ms")
	web.setMode("second")
	web.awaitPods("second")
	davit.kill()
	web.setPassword(password)
	between := installed.throughProxy()
	explain := func(status int, args ...string) string {
		GinkgoHelper()
		own := []string{"explain", "-n", web.namespace, "--kubeconfig", kubeconfigFor(installed.config)}
		cmd := exec.CommandContext(ctx, davitBinary, append(own, args...)...)
		cmd.Env = []string{"HOME=" + GinkgoT().TempDir()}
		session := must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
		Eventually(session).Should(gexec.Exit(status))
		return string(session.Out.Contents())
	}
	tellsAll := And(Not(ContainSubstring(password)), matchAll(
		`deployment/web is stale: .*`+web.secret(),
		web.configMap()+`.*: unchanged`,
		`Last restart:\n.*`+web.configMap()+`.*\bmode\b`))

	Expect(explain(0, "deployment/web", "--operator-namespace", installed.home)).To(tellsAll)
	Expect(explain(1, "deployment/absent", "--operator-namespace", installed.home)).To(ContainSubstring("does not exist"))
	writes, _ := between.seen()
	Expect(writes).To(BeEmpty())

	davit = installed.start("--restart-grace-period", "1m")
	Expect(explain(0, "deployment/web", "--from", "http://"+davit.address)).To(And(tellsAll, MatchRegexp(`Waits:\n.*due in`)))
})
