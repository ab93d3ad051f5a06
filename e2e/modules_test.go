//go:build e2e

package e2e

import (
	"net"
	"net/http"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/davit-operator/davit/e2e/internal/releases"
)

var _ = Describe("modules", func() {
	const (
		first, second = "[1 deployed]", "[1 superseded 2 deployed]"
		db, web       = "1 of example.com/db:latest", "1 of example.com/web:found"
	)
	var a *addons

	BeforeEach(func() { a = installAddons() })

	DescribeTable("are installed, upgraded, uninstalled and purged", func(start func() operator) {
		Expect(releases.Plant(clientset, a.home, "old", map[string]string{"moduleChecksum": "0123"})).To(Succeed())
		Expect(releases.Plant(clientset, a.home, "by-hand", nil)).To(Succeed())

		davit := start()
		davit.awaitConverge()
		davit.awaitReady()
		Expect(a.workloads()).To(ConsistOf(db, web))
		Eventually(a.releases).Should(Equal(map[string]string{"db": first, "web": first, "by-hand": first}))
		Expect(must(releases.In(clientset, a.home))["web"]).To(ConsistOf(And(
			HaveField("Chart", "web-1.2.3"), HaveField("Labels", HaveKeyWithValue("moduleChecksum", HaveLen(32))))))

		By("showing an edit before it is made")
		Expect(a.ask("module diff --set web.replicas=2")).To(matchAll(`- +replicas: 1`, `\+ +replicas: 2`))
		a.configure("web", "replicas: 2")
		Eventually(a.releases).Should(Equal(map[string]string{"db": first, "web": second, "by-hand": first}))
		Expect(a.workloads()).To(ConsistOf(db, "2 of example.com/web:found"))
		davit.awaitConverge()
		Expect(a.ask("module values web")).To(MatchYAML("{replicas: 2, tag: found}"))
		Expect(a.ask("module render web")).To(ContainSubstring("image: example.com/web:found"))

		a.configure("webEnabled", "false")
		Eventually(a.bindings).Should(HaveExactElements("onStartup", "beforeHelm", "afterHelm", "beforeHelm", "afterHelm", "afterDeleteHelm"))
		davit.awaitConverge()
		Expect(a.releases()).To(Equal(map[string]string{"db": first, "by-hand": first}))
		Expect(a.workloads()).To(ConsistOf(db))
		Expect(a.ask("module list")).To(MatchYAML("enabledModules: [db]"))
		Expect(davit.log()).NotTo(MatchRegexp(`(?i)level\W+(warn|error)`))
		Eventually(davit.Terminate()).Should(gexec.Exit(0))
	},
		Entry("under davit run", func() operator { return a.run() }),
		Entry("under the name addon-operator", func() operator { return a.standIn() }),
	)

	It("show a failing hook in the status, the metrics, /queue and the queues' file, until it is mended", func() {
		Expect(os.WriteFile(a.file("fail"), nil, 0o600)).To(Succeed())
		davit := a.standIn("DAVIT_QUEUE_DUMP_FILE="+a.file("queue"), "DAVIT_QUEUE_ROUTE=true", "DAVIT_MODULES_RETRY_DELAY=300ms")

		davit.awaitReady()
		Expect(davit.get("/status/converge").Body).To(HavePrefix("STARTUP_CONVERGE_DONE\nCONVERGE_IN_PROGRESS"))
		Eventually(a.ask).WithArguments("module status").Should(matchAll(`db +Ready`, `web +Failing .*life\.sh`))
		Eventually(davit.get).WithArguments("/metrics").Should(HaveField("Body", ContainSubstring(`module_state{module="web",state="Failing"} 1`)))
		Expect(davit.get("/queue").Body).To(MatchRegexp("ModuleRun.*web"))
		Eventually(os.ReadFile).WithArguments(a.file("queue")).Should(MatchRegexp("ModuleRun.*web"))
		Expect(a.releases()).To(Equal(map[string]string{"db": first}))

		Expect(os.Remove(a.file("fail"))).To(Succeed())
		davit.awaitConverge()
		Eventually(os.ReadFile).WithArguments(a.file("queue")).Should(ContainSubstring("no tasks to handle"))
		Expect(a.workloads()).To(ConsistOf(db, web))
	})

	It("get their revision after kill -9 in the middle of an upgrade", func() {
		between := a.throughProxy()
		davit := a.standIn()
		davit.awaitConverge()
		between.holdPatch(func() { a.configure("web", "replicas: 2") })

		davit.kill()
		Expect(a.releases()).To(Equal(map[string]string{"db": first, "web": "[1 deployed 2 pending-upgrade]"}))
		a.standIn().awaitConverge()

		Expect(a.releases()).To(Equal(map[string]string{"db": first, "web": second}))
		Expect(a.workloads()).To(ConsistOf(db, "2 of example.com/web:found"))
	})

	It("have an edited field reported and left, but not those that the controllers set, and repaired if that is asked", func() {
		davit := a.run()
		davit.awaitConverge()
		kubectl("-n", a.home, "rollout", "status", "deployment/web", "--timeout", "30s")
		Expect(davit.log()).NotTo(ContainSubstring("Drifted"))

		kubectl("-n", a.home, "scale", "deployment/web", "--replicas", "3")
		davit.awaitLog("Drifted", "web", `spec\.replicas`)
		Expect(a.ask("module status web")).To(ContainSubstring("spec.replicas"))
		Expect(a.workloads()).To(ConsistOf(db, "3 of example.com/web:found"))

		davit.kill()
		a.run("--modules-drift", "repair")
		Eventually(a.releases).Should(Equal(map[string]string{"db": first, "web": second}))
		Expect(a.workloads()).To(ConsistOf(db, web))
	})

	It("pass to the standby in HA mode, which is ready meanwhile and makes no revision of its own", func() {
		a.grant(a.home, permissions("coordination.k8s.io", []string{"leases"}, "get", "watch", "create", "update")...)
		leader := a.standIn("ADDON_OPERATOR_HA=true", "ADDON_OPERATOR_POD=one")
		leader.awaitConverge()
		_, port, err := net.SplitHostPort(leader.address)
		Expect(err).NotTo(HaveOccurred())
		standby := a.standIn("ADDON_OPERATOR_HA=true", "ADDON_OPERATOR_POD=two", "DEBUG_UNIX_SOCKET="+a.file("other"),
			"ADDON_OPERATOR_LISTEN_ADDRESS=127.0.0.2", "ADDON_OPERATOR_LISTEN_PORT="+port)
		standby.awaitLog("StandingBy")
		standby.awaitReady()
		Expect(standby.get("/healthz")).To(HaveField("Status", http.StatusOK))
		Expect(a.bindings()).To(HaveLen(3))

		Eventually(leader.Terminate()).Should(gexec.Exit(0))

		standby.awaitConverge()
		Expect(a.bindings()[3:]).To(HaveExactElements("onStartup", "beforeHelm", "afterHelm"))
		Expect(a.releases()).To(Equal(map[string]string{"db": first, "web": first}))
		a.configure("db", "replicas: 2")
		Eventually(a.releases).Should(Equal(map[string]string{"db": second, "web": first}))
	})
})
