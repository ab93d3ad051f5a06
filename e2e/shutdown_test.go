//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// slowHook runs until it is let go, and ignores TERM. Its patch file makes 15 ConfigMaps, which is more than one burst.
const slowHook = `#!/bin/sh
[ "$1" = --config ] && exec echo '{"configVersion": "v1", "onStartup": 1}'
trap ': >.terminated' TERM
echo $$ >.pid.new && mv .pid.new .pid
until [ -e .go ]; do sleep 0.05; done
for n in $(seq 15); do
  echo '{"operation": "Create", "object": {"apiVersion": "v1", "kind": "ConfigMap",
    "metadata": {"namespace": "'$SHELL_OPERATOR_NAMESPACE'", "name": "made-'$n'", "labels": {"by": "hook"}}}}'
done >"$KUBERNETES_PATCH_PATH"
`

const laterHook = `#!/bin/sh
[ "$1" = --config ] && exec echo '{"configVersion": "v1", "onStartup": 2}'
: >.later
`

var _ = Describe("a leader under the name shell-operator, whose hook runs while two tasks wait,", func() {
	var (
		dir   string
		a     account
		path  *link
		davit *gexec.Session
		pid   int
	)
	in := func(name string) string { return filepath.Join(dir, name) }
	command := func(args ...string) *gexec.Session {
		cmd := exec.CommandContext(ctx, in(".bin/shell-operator"), args...)
		cmd.Env = []string{
			"PATH=" + os.Getenv("PATH"), "KUBE_CONFIG=" + kubeconfigFor(a.config), "DAVIT_LISTEN=127.0.0.1:0", "DEBUG_UNIX_SOCKET=" + in(".socket"),
			"SHELL_OPERATOR_HOOKS_DIR=" + dir, "SHELL_OPERATOR_TMP_DIR=" + in(".tmp"), "SHELL_OPERATOR_NAMESPACE=" + a.home,
		}
		session := must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
		DeferCleanup(func() { Eventually(session.Kill()).Should(gexec.Exit()) })
		return session
	}
	holder := func() string {
		var lease coordinationv1.Lease
		Expect(admin.Get(ctx, client.ObjectKey{Namespace: a.home, Name: "shell-operator"}, &lease)).To(Succeed())
		if lease.Spec.HolderIdentity == nil {
			return ""
		}
		return *lease.Spec.HolderIdentity
	}
	made := func() []corev1.ConfigMap {
		var list corev1.ConfigMapList
		Expect(admin.List(ctx, &list, client.InNamespace(a.home), client.HasLabels{"by"})).To(Succeed())
		return list.Items
	}
	hookLives := func() bool { return syscall.Kill(pid, 0) == nil }
	// awaitHandOver fails if the hook still lives when the Lease has passed on.
	awaitHandOver := func(to string) {
		GinkgoHelper()
		Eventually(holder, "40s").Should(Equal(to))
		Expect(hookLives()).To(BeFalse())
		Expect(in(".terminated")).To(BeAnExistingFile())
	}

	BeforeEach(func() {
		dir, a = GinkgoT().TempDir(), newAccount()
		a.grant(a.home, append(permissions("", []string{"configmaps"}, "create"), leasePermissions...)...)
		for name, script := range map[string]string{"a.sh": slowHook, "b.sh": laterHook, "c.sh": laterHook} {
			Expect(os.WriteFile(in(name), []byte(script), 0o700)).To(Succeed())
		}
		Expect(os.Mkdir(in(".bin"), 0o700)).To(Succeed())
		Expect(os.Symlink(davitBinary, in(".bin/shell-operator"))).To(Succeed())
		direct := a.config
		path = a.throughLink()
		davit, a.config = command("start", "--leader-elect", "--leader-identity=first"), direct
		Eventually(in).WithArguments(".pid").Should(BeAnExistingFile())
		pid = must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(in(".pid")))))))
		Expect(command("queue", "main").Wait()).To(gbytes.Say("length 3, status: 'run first task'"))
	})

	It("at SIGTERM lets it finish, applies its patches, runs neither task, and exits with 0", func() {
		davit.Terminate()
		Eventually(func() *gexec.Session { return command("queue", "main").Wait() }).Should(gbytes.Say("length 1,"))
		davit.Terminate().Interrupt()
		Consistently(holder).Should(Equal("first"))

		Expect(os.WriteFile(in(".go"), nil, 0o600)).To(Succeed())
		Eventually(holder).Should(BeEmpty())
		Expect(made()).To(And(HaveLen(15), HaveEach(HaveField("ManagedFields", ConsistOf(HaveField("Manager", "shell-operator"))))))
		Eventually(davit).Should(gexec.Exit(0))
		for _, name := range []string{".later", ".terminated", ".socket"} {
			Expect(in(name)).NotTo(BeAnExistingFile())
		}
		Expect(os.ReadDir(in(".tmp"))).To(BeEmpty())
	})

	It("kills it at the deadline, then releases the Lease, and exits with 1", func() {
		davit.Terminate()
		awaitHandOver("")
		Eventually(davit).Should(gexec.Exit(1))
		Expect(davit.Err).To(gbytes.Say("a hook was cut short"))
		Expect(davit.Out).To(gbytes.Say("a.sh FAILED"))
		Expect(made()).To(BeEmpty())
		Expect(os.ReadDir(in(".tmp"))).To(BeEmpty())
	})

	It("kills it when cut off, before a standby can take the Lease", func() {
		standby := command("start", "--leader-elect", "--leader-identity=second", "--debug-unix-socket=", "--hooks-dir", GinkgoT().TempDir())
		Eventually(standby).Should(gbytes.Say("StandingBy"))
		path.cut()
		awaitHandOver("second")
		Expect(davit).NotTo(gexec.Exit())
	})
})
