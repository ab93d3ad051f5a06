//go:build unix

package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// emptyCluster has no ConfigMap and no release. It keeps one Lease, unless another holder is put in its place.
type emptyCluster struct{ taken atomic.Bool }

func (c *emptyCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	lease := strings.Contains(r.URL.Path, "/leases")
	switch {
	case r.FormValue("watch") != "":
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case strings.HasSuffix(r.URL.Path, "/configmaps"):
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "ConfigMapList", "metadata": {"resourceVersion": "1"}}`)
	case strings.HasSuffix(r.URL.Path, "/secrets"):
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "SecretList"}`)
	case lease && r.Method == http.MethodGet && c.taken.Load():
		_, _ = io.WriteString(w, `{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "spec": {"holderIdentity": "other", "leaseDurationSeconds": 35}}`)
	case lease && c.taken.Load():
		w.WriteHeader(http.StatusConflict)
	case lease && r.Method != http.MethodGet:
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = io.Copy(w, r.Body)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

var _ = Describe("an operator with modules", func() {
	var (
		dir     string
		cluster *emptyCluster
	)
	write := func(name, text string) {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)).To(Succeed())
	}
	hook := func(name, binding, body string) {
		write(name, "#!/bin/sh\n"+`[ "$1" = --config ] && exec echo '{"configVersion": "v1", "`+binding+`": 1}'`+"\n"+body+"\n")
	}
	BeforeEach(func() {
		dir, cluster = GinkgoT().TempDir(), &emptyCluster{}
		server := httptest.NewServer(cluster)
		DeferCleanup(server.Close)
		write("modules/values.yaml", "global: {region: eu}\nwebEnabled: true\nlaterEnabled: true\nweb: {password: hunter2}\n")
		write("modules/020-later/values.yaml", "")
		hook("modules/010-web/hooks/a.sh", "beforeHelm", "echo boom >&2; exit 1")
		hook("global/g.sh", "onStartup", `echo '[{"op": "add", "path": "/global/x", "value": 1}]' >"$VALUES_JSON_PATCH_PATH"`)
		for name, value := range map[string]string{
			"KUBECONFIG": fileWith("kubeconfig", kubeconfigFor(server.URL)), "DAVIT_LISTEN": "127.0.0.1:0", "DEBUG_UNIX_SOCKET": filepath.Join(dir, "s"),
			"MODULES_DIR": filepath.Join(dir, "modules"), "GLOBAL_HOOKS_DIR": filepath.Join(dir, "global"), "ADDON_OPERATOR_TMP_DIR": filepath.Join(dir, "tmp"),
		} {
			GinkgoT().Setenv(name, value)
		}
	})
	addonOperator := func(ctx context.Context, line string) outcome {
		return davit(ctx, arguments(append([]string{"/addon-operator"}, strings.Fields(line)...))...)
	}
	start := func(args ...string) (log *gbytes.Buffer, address string, status chan int) {
		ctx, stop := context.WithCancel(context.Background())
		log, status = gbytes.NewBuffer(), make(chan int, 1)
		go func() {
			defer close(status)
			status <- execute(ctx, append([]string{"compat", "addon-operator"}, args...), log, log)
		}()
		DeferCleanup(func() {
			stop()
			Eventually(status).Should(BeClosed())
		})
		Eventually(log).Should(gbytes.Say("msg=listening"))
		return log, addressIn(log, "listening"), status
	}
	prints := func(pattern string) OmegaMatcher {
		return And(HaveField("Status", 0), HaveField("Stdout", MatchRegexp(pattern)))
	}

	DescribeTable("exits as addon-operator does",
		func(ctx context.Context, line string, status int, stream, text string) {
			Expect(addonOperator(ctx, line)).To(And(HaveField("Status", status), HaveField(stream, MatchRegexp(text))))
		},
		Entry(nil, "version", 0, "Stdout", `^addon-operator davit-\S+\n$`),
		Entry(nil, "start --help", 0, "Stdout", `(?s)--modules-dir folders.*\$MODULES_DIR.*--modules-drift string +\[davit\]`),
		Entry(nil, "debug-options", 0, "Stdout", `--debug-http-addr`),
		Entry(nil, "--modules-dir absent", 1, "Stderr", "absent"),
		Entry(nil, "start --shell-chroot-dir /jail", 1, "Stderr", "cannot run hooks in a chroot"),
		Entry(nil, "module values", 1, "Stderr", "write `addon-operator module values MODULE"),
		Entry(nil, "global values", 1, "Stderr", "no operator answers at the debug socket"),
	)

	It("answers probes while a global hook takes its time over its config", func() {
		write("global/slow.sh", "#!/bin/sh\nuntil [ -e '"+dir+"/go' ]; do sleep 0.02; done\n"+`echo '{"configVersion": "v1", "onStartup": 1}'`)
		_, address, _ := start()

		Expect(page(address, "/healthz")).To(Equal("200 "))
		Expect(page(address, "/readyz")).To(Equal("500 Startup converge in progress\n"))
		Expect(page(address, "/status/converge")).To(Equal("200 STARTUP_CONVERGE_NOT_STARTED\n"))
		write("go", "")
		Eventually(page).WithArguments(address, "/readyz").Should(Equal("200 Startup converge done.\n"))
	})

	It("shows what waits and why, keeps the queues' file up to date, and serves no value over TCP", func(ctx context.Context) {
		dump := filepath.Join(dir, "queue")
		log, address, _ := start("--queue-route", "--queue-dump-file", dump, "--modules-retry-delay=50ms", "--debug-http-addr=127.0.0.1:0")
		Eventually(page).WithArguments(address, "/readyz").Should(HavePrefix("200"))

		Eventually(addonOperator).WithArguments(ctx, "module status").Should(prints(`(?s)web +Failing .*boom.*later +Waiting .*waits for web`))
		Expect(addonOperator(ctx, "module status later -o json")).To(prints(`"modules":\[{"name":"later","order":20,"enabled":true,"state":"Waiting"`))
		Expect(addonOperator(ctx, "module list")).To(prints("^enabledModules:\n  - later\n  - web\n$"))
		Expect(addonOperator(ctx, "module -o json values web -g")).To(prints(`^{"global":{"region":"eu","x":1},"web":{"password":"hunter2"}}`))
		Expect(addonOperator(ctx, "global patches")).To(prints(`"path":"/global/x"`))
		Expect(addonOperator(ctx, "module diff --set webEnabled=false")).To(prints("module web"))
		Expect(davit(ctx, "global", "list")).To(prints("g.sh"))
		Expect(addonOperator(ctx, "config list")).To(prints(`(?s)log.configmap.events +false.*log.level +info`))
		Expect(page(addressIn(log, "over TCP"), "/module/web/values.json")).To(HavePrefix("403"))
		Expect(page(address, "/queue")).To(And(ContainSubstring("ModuleRun:main:web"), Not(ContainSubstring("boom"))))
		Expect(page(address, "/metrics")).To(ContainSubstring("\naddon_operator_live_ticks "))
		Eventually(os.ReadFile).WithArguments(dump).Should(ContainSubstring("boom"))

		hook("mended", "beforeHelm", "true")
		Expect(os.Rename(filepath.Join(dir, "mended"), filepath.Join(dir, "modules/010-web/hooks/a.sh"))).To(Succeed())
		Eventually(os.ReadFile).WithArguments(dump).Should(ContainSubstring("no tasks to handle"))
		Eventually(page).WithArguments(address, "/status/converge").Should(Equal("200 STARTUP_CONVERGE_DONE\nCONVERGE_WAIT_TASK\n"))
		Expect(log.Contents()).NotTo(ContainSubstring("hunter2"))
	})

	It("exits with 0 when it loses the Lease", func() {
		log, address, status := start("--leader-elect")
		Eventually(page).WithArguments(address, "/readyz").Should(Equal("200 Startup converge done.\n"))
		cluster.taken.Store(true)

		Eventually(status).Should(Receive(BeZero()))
		Expect(log).To(gbytes.Say("msg=Deposed .*\n.*msg=Exiting"))
	})

	It("runs hooks beside them under davit run", func(ctx context.Context) {
		log := inBackground("run", "--restart=false", "--statefulsets=false", "--modules-dir", os.Getenv("MODULES_DIR"), "--hooks-dir", hooksFolder(),
			"--debug-unix-socket", os.Getenv("DEBUG_UNIX_SOCKET"))
		Eventually(log.Contents).Should(And(ContainSubstring("HookFailed"), ContainSubstring("ModuleFailed")))

		Expect(davit(ctx, "queue", "list")).To(prints(`(?s)Queue 'main': .*b c\.sh.*Queue 'modules/main': .*ModuleRun`))
		Expect(page(addressIn(log, "listening"), "/status/converge")).To(HavePrefix("200 STARTUP_CONVERGE"))
	})

	It("has its folders checked by davit lint", func(ctx context.Context) {
		args := []string{"lint", "--modules-dir", os.Getenv("MODULES_DIR"), "--global-hooks-dir", os.Getenv("GLOBAL_HOOKS_DIR")}
		Expect(davit(ctx, args...)).To(prints(`(?s)ok   global/g.sh.*ok   web/hooks/a.sh.* 0 failed`))
		hook("modules/020-later/hooks/a.sh", "beforeAll", "")
		Expect(davit(ctx, args...)).To(And(HaveField("Status", 1), HaveField("Stdout", ContainSubstring("FAIL later/hooks/a.sh"))))
		Expect(davit(ctx, append(args, dir)...)).To(refusal("or else --modules-dir"))
	})
})
