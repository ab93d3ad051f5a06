package operator

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

var _ = Describe("Run", func() {
	var (
		c       *cluster
		log     *gbytes.Buffer
		options Options
	)
	BeforeEach(func() {
		c, log = newCluster(1), gbytes.NewBuffer()
		options = Options{Config: configFrom(noGrace), Cluster: c.config(), Listen: "127.0.0.1:0", Logger: slog.New(slog.NewTextHandler(log, nil))}
	})

	// start runs the operator until the spec ends. It returns a function that fetches a page, with its status in front.
	start := func() func(string) (string, error) {
		GinkgoHelper()
		ctx, stop := context.WithCancel(context.Background())
		done := make(chan error, 1)
		go func() { done <- Run(ctx, options) }()
		DeferCleanup(func() {
			stop()
			Eventually(done).Should(Receive(Succeed()))
			Expect(log).To(gbytes.Say("msg=stopped"))
			expectNoGoroutinesLeft()
		})
		Eventually(log).Should(gbytes.Say("msg=listening"))
		address := regexp.MustCompile(`address=(127\.0\.0\.1:\d+)`).FindStringSubmatch(string(log.Contents()))[1]
		return func(page string) (string, error) {
			response, err := http.Get("http://" + address + page)
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			return fmt.Sprintf("%d %s", response.StatusCode, body), err
		}
	}

	It("becomes ready, and logs and counts a restart", func() {
		get := start()
		Eventually(get).WithArguments("/readyz").Should(Equal("200 ok\n"))
		c.edit()

		Eventually(log).Should(gbytes.Say(`level=INFO msg=Restarted object=shop/deployment/0 detail="configmap/app changed \(key level\)"`))
		Eventually(c.events.count).Should(Equal(1))
		Expect(get("/metrics")).To(And(
			ContainSubstring("# TYPE davit_ready gauge\ndavit_ready 1\n"),
			ContainSubstring("# TYPE davit_restarts_total counter\n"),
			ContainSubstring(`davit_restarts_total{kind="Deployment"} 1`+"\n"),
			ContainSubstring(`davit_restarts_total{kind="DaemonSet"} 0`+"\n"),
			ContainSubstring(`davit_restart_workloads{state="current"} 1`+"\n"),
			ContainSubstring(`davit_api_requests_total{resource="configmaps",result="ok",verb="watch"} 1`+"\n"),
		))
	})

	It("stays alive but not ready while the cluster refuses it, and says why", func() {
		c.unauthorized.Store(true)
		get := start()

		Eventually(get).WithArguments("/readyz").Should(MatchRegexp(`^503 restart: cannot get default/secret/davit-digest-key: .*credentials`))
		Expect(get("/healthz")).To(Equal("200 ok\n"))
		Expect(get("/metrics")).To(And(ContainSubstring("davit_ready 0\n"), ContainSubstring(`result="refused",verb="get"}`)))
		Expect(log).To(gbytes.Say("level=ERROR msg=StartFailed"))
	})

	DescribeTable("fails at start, with the fix",
		func(ctx context.Context, spoil func(), message string) {
			spoil()
			Expect(Run(ctx, options)).To(MatchError(ContainSubstring(message)))
		},
		Entry("on a bad setting", func() { options.Config.Restart.MaxDelay = -1 }, "0s or more"),
		Entry("on an address in use", func() { options.Listen = c.server.Listener.Addr().String() }, "another address with --listen"),
		Entry("on a broken certificate authority", func() {
			options.Cluster.Host, options.Cluster.CAData = "https://"+c.server.Listener.Addr().String(), []byte("not PEM")
		}, "check the kubeconfig"),
	)
})
