//go:build e2e && linux

package differential

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// host is davit or shell-operator, with its own copy of the hooks.
type host struct {
	*process
	cluster  *cluster
	journals string
}

func startHost(c *cluster, p program) *host {
	GinkgoHelper()
	h, hooks := &host{cluster: c, journals: GinkgoT().TempDir()}, GinkgoT().TempDir()
	Expect(os.CopyFS(hooks, os.DirFS("testdata/hooks"))).To(Succeed())
	for _, config := range must(filepath.Glob(filepath.Join(hooks, "*.yaml"))) {
		Expect(os.WriteFile(strings.TrimSuffix(config, ".yaml"), must(os.ReadFile("testdata/hook.sh")), 0o700)).To(Succeed())
	}
	h.process = p.start(c, []string{"JOURNALS=" + h.journals, "OWN_NAMESPACE=" + p.namespace()},
		"--hooks-dir", hooks, "--listen-address", "127.0.0.1", "--listen-port", p.port)
	return h
}

// namespace is where its patch files act.
func (p program) namespace() string { return "of-" + p.name }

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

// verdicts gives the counts of the runs of the hook files that have failed and that have succeeded.
func (h *host) verdicts() []string {
	return slices.DeleteFunc(strings.Split(h.get("/metrics"), "\n"), func(line string) bool {
		series, _, _ := strings.Cut(line, "{")
		return !strings.Contains(line, `hook="files"`) ||
			series != "shell_operator_hook_run_success_total" && series != "shell_operator_hook_run_allowed_errors_total"
	})
}

// objects gives what its patch files have made.
func (h *host) objects() string {
	GinkgoHelper()
	return h.cluster.objects("configmaps,services", h.namespace())
}
