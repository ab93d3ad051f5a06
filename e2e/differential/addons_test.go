//go:build e2e && linux

package differential

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/e2e/internal/releases"
)

const (
	addonsNamespace = "addons"
	converged       = "STARTUP_CONVERGE_DONE\nCONVERGE_WAIT_TASK\n"
	// restPeriod is longer than addon-operator takes from one task to the next.
	restPeriod = 2 * time.Second
)

// addons is davit or addon-operator, with a cluster of its own. So the two can use the same names for everything.
type addons struct {
	*process
	*cluster
	journal string
	read    int // runs of the journal
}

func startAddons(c *cluster, p program) *addons {
	GinkgoHelper()
	dir := must(filepath.Abs("testdata/addons"))
	a := &addons{cluster: c, journal: filepath.Join(GinkgoT().TempDir(), "journal")}
	Expect(os.WriteFile(a.journal, nil, 0o600)).To(Succeed())
	// addon-operator's Helm finds the cluster only by KUBECONFIG.
	a.process = p.start(c, []string{"JOURNAL=" + a.journal, "RECORD=" + filepath.Join(dir, "record.sh"), "KUBECONFIG=" + c.kubeconfig},
		"--modules-dir", filepath.Join(dir, "modules"), "--global-hooks-dir", filepath.Join(dir, "global-hooks"),
		"--namespace", addonsNamespace, "--prometheus-listen-address", "127.0.0.1", "--prometheus-listen-port", p.port)
	return a
}

// hookRun is what a hook or an enabled script was given, byte for byte.
type hookRun struct{ Script, Context, Values, Config string }

// String is like "010-base/hooks/life.sh beforeHelm".
func (r hookRun) String() string {
	var contexts []struct{ Binding string }
	if json.Unmarshal([]byte(r.Context), &contexts) != nil {
		return r.Script
	}
	return r.Script + " " + contexts[0].Binding
}

func (r hookRun) isEnabledScript() bool { return filepath.Base(r.Script) == "enabled" }

func names(runs []hookRun) (all []string) {
	for _, r := range runs {
		all = append(all, r.String())
	}
	return all
}

// unread gives the runs since the last call of next.
func (a *addons) unread() (runs []hookRun) {
	GinkgoHelper()
	Expect(a.ExitCode()).To(BeNumerically("<", 0), "%s has exited", a.name)
	for line := range strings.Lines(string(must(os.ReadFile(a.journal)))) {
		if line, whole := strings.CutSuffix(line, "\n"); whole {
			fields := strings.Split(line, "\t")
			runs = append(runs, hookRun{strings.TrimPrefix(fields[0], "modules/"), fields[1], fields[2], fields[3]})
		}
	}
	return runs[a.read:]
}

// next waits for the named runs and then for rest, and gives all the runs since its last call.
func (a *addons) next(awaited ...string) []hookRun {
	GinkgoHelper()
	Eventually(func() []string { return names(a.unread()) }, "1m").Should(ContainElements(awaited), a.name)
	var runs []hookRun
	since := time.Now()
	Eventually(func() time.Duration {
		_, state, _ := a.answer("/status/converge")
		if now := a.unread(); len(now) > len(runs) || state != converged {
			runs, since = now, time.Now()
		}
		return time.Since(since)
	}, "1m").Should(BeNumerically(">", restPeriod), "%s does not come to rest", a.name)
	a.read += len(runs)
	return runs
}

// configure edits the operator's ConfigMap. A nil removes a key.
func (a *addons) configure(data map[string]any) { a.edit(addonsNamespace, "addon-operator", data) }

func (a *addons) edit(namespace, name string, data map[string]any) {
	GinkgoHelper()
	a.kubectl("-n", namespace, "patch", "configmap", name, "-p", string(must(json.Marshal(map[string]any{"data": data}))))
}

func (a *addons) releases() releases.Histories {
	GinkgoHelper()
	return must(releases.In(a.admin, addonsNamespace))
}

func (a *addons) latest() map[string]string { return a.releases().Latest() }

// released gives the objects of the namespace, the operator's ConfigMap among them, and the CRDs.
func (a *addons) released() string {
	GinkgoHelper()
	return a.objects("configmaps,services,deployments,goats", addonsNamespace) +
		string(a.kubectl("get", "crds", "-o", "jsonpath={range .items[*]}{.metadata.name}{.metadata.labels}{.spec}{end}"))
}

// snapshots gives the objects of each "hook/binding" that a debug command shows, without the counts of events.
func (a *addons) snapshots(command ...string) map[string]any {
	GinkgoHelper()
	var hooks map[string]map[string]struct{ Snapshot []any }
	Expect(json.Unmarshal([]byte(a.debug(append(command, "-o", "json")...)), &hooks)).To(Succeed())
	all := map[string]any{}
	for hook, bindings := range hooks {
		for name, binding := range bindings {
			Expect(binding.Snapshot).NotTo(BeEmpty())
			all[hook+"/"+name] = binding.Snapshot
		}
	}
	return all
}

var (
	series    = regexp.MustCompile(`(?m)^(addon_operator_\w+)(?:\{(.*)\})? \S+$`)
	labelPair = regexp.MustCompile(`(\w+)="(?:[^"\\]|\\.)*"`)
)

// metrics gives the names of its own series, each with the names of its labels.
func (a *addons) metrics() (all []string) {
	GinkgoHelper()
	for _, match := range series.FindAllStringSubmatch(a.get("/metrics"), -1) {
		all = append(all, match[1]+"{"+labelPair.ReplaceAllString(match[2], "$1")+"}")
	}
	slices.Sort(all)
	return slices.Compact(all)
}
