//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// operator is a running davit.
type operator struct {
	*gexec.Session
	address string
}

// start runs davit and waits until it is ready.
func (a account) start(flags ...string) operator {
	GinkgoHelper()
	o := a.launch(flags...)
	o.awaitReady()
	return o
}

// launch runs davit without waiting for it to reach the cluster.
func (a account) launch(flags ...string) operator {
	GinkgoHelper()
	args := []string{
		"run", "--kubeconfig", kubeconfigFor(a.config), "--operator-namespace", a.home, "--listen", "127.0.0.1:0",
		"--restart-grace-period", grace.String(), "--log-format", "json",
	}
	if len(a.namespaces) > 0 {
		args = append(args, "--namespaces", strings.Join(a.namespaces, ","))
	}
	o := launch(append(args, flags...))
	Expect(o.logLines()).To(ContainElement(HaveKeyWithValue("msg", "listening")))
	return o
}

// launch runs davit with no environment but env, and waits until it listens. The end of the spec kills it.
func launch(args []string, env ...string) operator {
	GinkgoHelper()
	return launchFile(davitBinary, args, env...)
}

func launchFile(binary string, args []string, env ...string) operator {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append([]string{"HOME=" + GinkgoT().TempDir()}, env...)
	o := operator{Session: must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))}
	DeferCleanup(o.kill)

	Eventually(func() string {
		if o.ExitCode() >= 0 {
			StopTrying("davit exited:\n" + o.log()).Now()
		}
		return o.log()
	}).Should(MatchRegexp(listening.String()))
	o.address = listening.FindStringSubmatch(o.log())[1]
	return o
}

// listening finds the address in a log of either format.
var listening = regexp.MustCompile(`listening.*address\W+(127\.0\.0\.\d:\d+)\D`)

// kill sends SIGKILL and waits for the exit.
func (o operator) kill() { Eventually(o.Kill()).Should(gexec.Exit()) }

// log has both streams, since it goes to the standard output where davit runs hooks in another tool's place.
func (o operator) log() string { return string(o.Out.Contents()) + string(o.Err.Contents()) }

type logLine map[string]any

// logLines parses the log, and fails on any finished line that is not JSON.
func (o operator) logLines() (lines []logLine) {
	GinkgoHelper()
	for text := range strings.Lines(o.log()) {
		if strings.HasSuffix(text, "\n") {
			var line logLine
			Expect(json.Unmarshal([]byte(text), &line)).To(Succeed(), "the log line %s", text)
			lines = append(lines, line)
		}
	}
	return lines
}

// awaitLog waits for one line of the log that matches every pattern.
func (o operator) awaitLog(patterns ...string) {
	GinkgoHelper()
	Eventually(func() []string { return strings.Split(o.log(), "\n") }).Should(ContainElement(matchAll(patterns...)))
}

func matchAll(patterns ...string) OmegaMatcher {
	var matchers []OmegaMatcher
	for _, pattern := range patterns {
		matchers = append(matchers, MatchRegexp(pattern))
	}
	return And(matchers...)
}

type response struct {
	Status int
	Body   string
}

func (o operator) get(path string) response {
	GinkgoHelper()
	answer, err := http.Get("http://" + o.address + path)
	Expect(err).NotTo(HaveOccurred())
	defer answer.Body.Close()
	return response{Status: answer.StatusCode, Body: string(must(io.ReadAll(answer.Body)))}
}

func (o operator) awaitReady() {
	GinkgoHelper()
	Eventually(o.get).WithArguments("/readyz").Should(HaveField("Status", http.StatusOK))
}

// awaitUnready waits until davit gives this cause for not being ready, and checks that it stays healthy.
func (o operator) awaitUnready(cause ...string) {
	GinkgoHelper()
	Eventually(o.get).WithArguments("/readyz").Should(And(
		HaveField("Status", http.StatusServiceUnavailable), HaveField("Body", matchAll(cause...))))
	Expect(o.get("/healthz")).To(HaveField("Status", http.StatusOK))
}

func (o operator) awaitRestartCount(k kind, n int) {
	GinkgoHelper()
	o.awaitMetric(`davit_restarts_total{kind="`+string(k)+`"}`, n)
}

func (o operator) awaitMetric(series string, value int) {
	GinkgoHelper()
	Eventually(o.get).WithArguments("/metrics").Should(HaveField("Body", ContainSubstring("\n%s %d\n", series, value)))
}

// adopted returns a Deployment in a namespace of its own, and the running davit that has adopted it.
func adopted(flags ...string) (workload, account, operator) {
	GinkgoHelper()
	web := deploy(deployment, newNamespace(), "web")
	a := install(web.namespace)
	davit := a.start(flags...)
	web.awaitAdoption()
	return web, a, davit
}
