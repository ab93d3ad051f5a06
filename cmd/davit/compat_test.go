package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

const xing = "kubernetes-deployment-restart-controller"

func kubeconfigFor(server string) string {
	return fmt.Sprintf(`
current-context: mine
contexts: [{name: mine, context: {cluster: mine, namespace: of-context}}]
clusters: [{name: mine, cluster: {server: %q}}]`, server)
}

func page(address, path string) (string, error) {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), err
}

// inBackground runs a command until the spec ends, when it must exit with 0. It returns the log.
func inBackground(args ...string) *gbytes.Buffer {
	ctx, stop := context.WithCancel(context.Background())
	log, status := gbytes.NewBuffer(), make(chan int, 1)
	go func() { status <- execute(ctx, args, io.Discard, log) }()
	DeferCleanup(func() {
		stop()
		Eventually(status).Should(Receive(BeZero()))
	})
	return log
}

// addressIn waits for the log's line about a listener.
func addressIn(log *gbytes.Buffer, message string) string {
	GinkgoHelper()
	line := regexp.MustCompile(message + `\W+(?:logger\W+\w+-operator\W+)?address\W+(127\.0\.0\.1:\d+)`)
	Eventually(log.Contents).Should(MatchRegexp(line.String()))
	return string(line.FindSubmatch(log.Contents())[1])
}

// Only a spec that fails waits this long.
var _ = BeforeSuite(func() { SetDefaultEventuallyTimeout(30 * time.Second) })

var _ = Describe("davit compat", func() {
	var requests *gbytes.Buffer
	BeforeEach(func() {
		requests = gbytes.NewBuffer()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintln(requests, r.Method, r.URL)
			w.WriteHeader(http.StatusUnauthorized)
		}))
		DeferCleanup(server.Close)
		folder := filepath.Join(os.Getenv("HOME"), ".kube")
		Expect(os.Mkdir(folder, 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(folder, "config"), []byte(kubeconfigFor(server.URL)), 0o600)).To(Succeed())
		GinkgoT().Setenv("KUBECONFIG", "")
	})

	DescribeTable("is what the binary runs under a tool's name",
		func(argv, want string) { Expect(arguments(strings.Fields(argv))).To(Equal(strings.Fields(want))) },
		Entry(nil, "/manager --enable-ha", "compat reloader --enable-ha"),
		Entry(nil, "/usr/bin/"+xing+" -r 1", "compat "+xing+" -r 1"),
		Entry(nil, "/reloader/davit run", "run"),
	)

	DescribeTable("exits as the tool does, before it makes a request",
		func(ctx context.Context, line string, status int, stream, text string) {
			Expect(davit(ctx, strings.Fields("compat "+line)...)).To(And(HaveField("Status", status), HaveField(stream, MatchRegexp(text))))
			Expect(requests.Contents()).To(BeEmpty())
		},
		Entry(nil, "reloader --help", 0, "Stdout", `(?s)--auto-reload-all.*--restart-max-concurrent int +\[davit\]`),
		Entry(nil, xing+" -h", 0, "Stdout", `-c, --restart-check-period milliseconds`),
		Entry(nil, xing+" --version", 0, "Stdout", `^`+xing+` davit-\S+ \w+/\w+ go`),
		Entry(nil, xing+" --fast", 1, "Stderr", "unknown flag: --fast; see `davit compat "+xing+" --help`"),
		Entry(nil, "reloader --reload-strategy=both", 1, "Stderr", "use env-vars or annotations"),
		Entry(nil, "reloader --kube-api-qps=0", 1, "Stderr", "must be above 0"),
		Entry(nil, "wave", 2, "Stderr", `cannot stand in for "wave"; choose`),
		Entry(nil, "", 2, "Stderr", "no tool was named"),
		Entry(nil, "--help", 0, "Stdout", "linked or copied"),
	)

	It("as Reloader serves its pages, describes itself, and never logs the webhook's URL", func() {
		GinkgoT().Setenv("RELOADER_NAMESPACE", "own")
		log := inBackground("compat", "reloader", "--log-format=json", "--log-level=trace", "--webhook-url=token")
		address := addressIn(log, "listening")

		Expect(page(address, "/live")).To(Equal("200 alive"))
		Expect(page(address, "/debug/pprof/")).To(HavePrefix("404"))
		Eventually(page).WithArguments(address, "/metrics").Should(ContainSubstring(`rest_client_requests_total{code="401"`))
		Eventually(log.Contents).Should(ContainSubstring(`"msg":"cannot write own/configmap/reloader-meta-info`))
		Expect(requests).To(gbytes.Say("PUT /api/v1/namespaces/own/configmaps/reloader-meta-info"))
		Expect(log.Contents()).To(And(ContainSubstring("nothing can be posted"), Not(MatchRegexp(`[^ ]token`))))
	})

	It("as Reloader serves the profiler when asked, but not the command line", func() {
		address := addressIn(inBackground("compat", "reloader", "--enable-pprof", "--pprof-addr=127.0.0.1:0"), "profiling")

		Expect(page(address, "/debug/pprof/goroutine?debug=1")).To(HavePrefix("200 goroutine profile"))
		Expect(page(address, "/debug/pprof/cmdline")).To(HavePrefix("404"))
	})

	It("as xing's controller logs text, and campaigns in the context's namespace", func() {
		address := addressIn(inBackground("compat", xing), "msg=listening")

		Eventually(requests).Should(gbytes.Say("/namespaces/of-context/leases"))
		Expect(page(address, "/metrics")).To(And(HavePrefix("200"), Not(ContainSubstring("rest_client"))))
		Expect(page(address, "/live")).To(HavePrefix("404"))
	})
})
