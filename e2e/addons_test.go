//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/e2e/internal/releases"
)

// modulePermissions are what the modules in testdata need, in the operator's namespace.
var modulePermissions = slices.Concat(
	permissions("", []string{"configmaps"}, "get", "list", "watch", "create", "update"),
	permissions("", []string{"secrets"}, "get", "list", "create", "update", "delete"),
	permissions("apps", []string{"deployments"}, "get", "list", "watch", "create", "patch", "delete"),
)

// addons is an installation of the modules in testdata.
type addons struct {
	account
	// scratch holds a link to davit named addon-operator, the debug socket, and the journal of web's hook.
	scratch string
}

func installAddons() *addons {
	GinkgoHelper()
	a := &addons{account: newAccount(), scratch: GinkgoT().TempDir()}
	a.grant(a.home, modulePermissions...)
	create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.home, Name: "addon-operator"}})
	Expect(os.Symlink(davitBinary, a.file("addon-operator"))).To(Succeed())
	return a
}

func (a *addons) file(name string) string { return filepath.Join(a.scratch, name) }

func (a *addons) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + a.scratch, "SCRATCH=" + a.scratch}
}

// run launches `davit run`, with its other jobs on as they are by default.
func (a *addons) run(flags ...string) operator {
	GinkgoHelper()
	a.grant(a.home, watchedPermissions...)
	return launch(append([]string{
		"run", "--kubeconfig", kubeconfigFor(a.config), "--operator-namespace", a.home, "--namespaces", a.home, "--listen", "127.0.0.1:0",
		"--modules-dir", "testdata/modules", "--debug-unix-socket", a.file("socket"),
	}, flags...), a.env()...)
}

// standIn launches it under addon-operator's name, with no argument, as that program's image does.
func (a *addons) standIn(env ...string) operator {
	GinkgoHelper()
	return launchFile(a.file("addon-operator"), nil, slices.Concat(a.env(), []string{
		"KUBE_CONFIG=" + kubeconfigFor(a.config), "KUBE_CLIENT_QPS=100", "DEBUG_UNIX_SOCKET=" + a.file("socket"),
		"MODULES_DIR=testdata/modules", "GLOBAL_HOOKS_DIR=" + GinkgoT().TempDir(), "ADDON_OPERATOR_TMP_DIR=" + GinkgoT().TempDir(),
		"ADDON_OPERATOR_NAMESPACE=" + a.home, "ADDON_OPERATOR_LISTEN_ADDRESS=127.0.0.1", "ADDON_OPERATOR_LISTEN_PORT=0",
	}, env)...)
}

// ask runs a debug command.
func (a *addons) ask(line string) (string, error) {
	cmd := exec.CommandContext(ctx, a.file("addon-operator"), strings.Fields(line)...)
	cmd.Env, cmd.Stderr = []string{"DEBUG_UNIX_SOCKET=" + a.file("socket")}, GinkgoWriter
	output, err := cmd.Output()
	return string(output), err
}

func (a *addons) configure(key, value string) {
	GinkgoHelper()
	patch := must(json.Marshal(map[string]any{"data": map[string]string{key: value}}))
	must(clientset.CoreV1().ConfigMaps(a.home).Patch(ctx, "addon-operator", types.MergePatchType, patch, metav1.PatchOptions{}))
}

// releases gives each one's history, like "[1 superseded 2 deployed]".
func (a *addons) releases() (map[string]string, error) {
	histories, err := releases.In(clientset, a.home)
	all := map[string]string{}
	for name, history := range histories {
		all[name] = fmt.Sprint(history)
	}
	return all, err
}

// workloads gives the replicas and the image of each Deployment that has the operator's label.
func (a *addons) workloads() (all []string) {
	GinkgoHelper()
	for _, d := range must(clientset.AppsV1().Deployments(a.home).List(ctx, metav1.ListOptions{LabelSelector: "heritage=addon-operator"})).Items {
		all = append(all, fmt.Sprint(*d.Spec.Replicas, " of ", d.Spec.Template.Spec.Containers[0].Image))
	}
	return all
}

// bindings gives those that web's hook has run for.
func (a *addons) bindings() []string {
	journal, _ := os.ReadFile(a.file("journal")) // There is none before the first run.
	return strings.Fields(string(journal))
}

func (o operator) awaitConverge() {
	GinkgoHelper()
	Eventually(o.get).WithArguments("/status/converge").Should(HaveField("Body", "STARTUP_CONVERGE_DONE\nCONVERGE_WAIT_TASK\n"))
}
