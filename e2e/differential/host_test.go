//go:build e2e && linux

package differential

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// host is one of the two programs, with its own copy of the hooks.
type host struct {
	*gexec.Session
	name, port, journals string
}

// startHost may be given a fixed port, since the network namespace is the suite's own.
func startHost(name, port, binary string, args ...string) *host {
	GinkgoHelper()
	home, hooks := GinkgoT().TempDir(), GinkgoT().TempDir()
	h := &host{name: name, port: port, journals: GinkgoT().TempDir()}
	Expect(os.CopyFS(hooks, os.DirFS("testdata/hooks"))).To(Succeed())
	for _, config := range must(filepath.Glob(filepath.Join(hooks, "*.yaml"))) {
		Expect(os.WriteFile(strings.TrimSuffix(config, ".yaml"), must(os.ReadFile("testdata/hook.sh")), 0o700)).To(Succeed())
	}
	cmd := exec.CommandContext(ctx, binary, append(args, "start", "--hooks-dir", hooks, "--kube-config", kubeconfig,
		"--tmp-dir", filepath.Join(home, "tmp"), "--debug-unix-socket", filepath.Join(home, "socket"),
		"--listen-address", "127.0.0.1", "--listen-port", port, "--kube-client-qps", "100", "--log-level", "error")...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "JOURNALS=" + h.journals, "OWN_NAMESPACE=" + h.namespace()}
	log := gexec.NewPrefixedWriter(name+": ", GinkgoWriter)
	h.Session = must(gexec.Start(cmd, log, log))
	DeferCleanup(func() { Eventually(h.Terminate()).Should(gexec.Exit(0)) })
	return h
}

// namespace is where its patch files act.
func (h *host) namespace() string { return "of-" + h.name }

// contexts gives what each "hook/binding" has got, in order and as it was written.
// Timing decides which contexts share a run, and the order between bindings, so both are left out.
func (h *host) contexts() map[string][]string {
	GinkgoHelper()
	Expect(h.ExitCode()).To(BeNumerically("<", 0), "%s has exited", h.name)
	all := map[string][]string{}
	for _, journal := range must(os.ReadDir(h.journals)) {
		for file := range strings.Lines(string(must(os.ReadFile(filepath.Join(h.journals, journal.Name()))))) {
			if !strings.HasSuffix(file, "\n") {
				break // It is being written.
			}
			var parts []json.RawMessage
			Expect(json.Unmarshal([]byte(file), &parts)).To(Succeed())
			texts := make([]string, len(parts))
			for i, part := range parts {
				var context struct{ Binding string }
				Expect(json.Unmarshal(part, &context)).To(Succeed())
				key := journal.Name() + "/" + context.Binding
				texts[i], all[key] = string(part), append(all[key], string(part))
			}
			Expect(file).To(Equal("[" + strings.Join(texts, ",") + "]\n"))
		}
	}
	return all
}

func (h *host) get(path string) string {
	GinkgoHelper()
	answer, err := http.Get("http://127.0.0.1:" + h.port + path)
	Expect(err).NotTo(HaveOccurred())
	defer answer.Body.Close()
	Expect(answer.StatusCode).To(Equal(http.StatusOK))
	return string(must(io.ReadAll(answer.Body)))
}

// verdicts gives the counts of the runs of the hook files that have failed and that have succeeded.
func (h *host) verdicts() []string {
	return slices.DeleteFunc(strings.Split(h.get("/metrics"), "\n"), func(line string) bool {
		series, _, _ := strings.Cut(line, "{")
		return !strings.Contains(line, `hook="files"`) ||
			series != "shell_operator_hook_run_success_total" && series != "shell_operator_hook_run_allowed_errors_total"
	})
}

// objects gives what its patch files have made, without what the server makes unique.
func (h *host) objects() string {
	GinkgoHelper()
	var list unstructured.UnstructuredList
	Expect(list.UnmarshalJSON(kubectl("get", "configmaps,services", "-n", h.namespace(), "-o", "json", "--show-managed-fields"))).To(Succeed())
	for _, item := range list.Items {
		for _, key := range []string{"namespace", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"} {
			unstructured.RemoveNestedField(item.Object, "metadata", key)
		}
		managers := item.GetManagedFields()
		for i := range managers {
			managers[i].Time = nil
		}
		item.SetManagedFields(managers)
	}
	return string(must(list.MarshalJSON()))
}
