package compat

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
)

// FuzzSelector checks that a selector in Kubernetes' own syntax is left as it is, and so that converting twice changes nothing.
func FuzzSelector(f *testing.F) {
	for _, seed := range []string{"", "a:b,c:*", "a=*", "tier in (a,b),!x", "a:b:c", "a!=*", "*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		g := NewWithT(t)
		converted, err := selector("flag", strings.Split(list, ","))
		if _, nativeErr := labels.Parse(list); nativeErr == nil && !strings.ContainsAny(list, ":*") {
			g.Expect(converted, err).To(Equal(list))
		}
		if err == nil {
			g.Expect(labels.Parse(converted)).Error().NotTo(HaveOccurred())
		}
	})
}

// FuzzSettings checks that any command line either is refused or gives one tool's settings, and that no warning shows a URL.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"", "-r 10 -c 1", "IGNORED_ERRORS=a;b -v 2", `--namespace-selector="a:b,c" --namespaces-to-ignore=A`,
		"POD_NAME=p POD_NAMESPACE=n --enable-ha", "ALERT_ON_RELOAD=true --restart-kind a.b/v1/C=d", "--namespaces a, x",
		"LOG_TYPE=color KUBE_CLIENT_QPS=-1 --listen-address [::1] --hook-timeout 1m", "MODULES_DIR=a::b --crd-extra-labels a=b --crd-filters=", "-w ::1 -p 0 -l warn"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		g := NewWithT(t)
		const token = "0f8fad5b-d9cb-469f"
		for _, tool := range tools {
			setup, err := parse(tool, append([]string{"ALERT_WEBHOOK_URL=http://localhost/" + token}, strings.Fields(line)...)...)
			if err != nil || strings.Contains(line, token) {
				continue
			}
			restart := setup.Config.Restart
			g.Expect(restart.Peers.Xing != nil).To(Equal(tool == xing))
			g.Expect(restart.Peers.Reloader != nil).To(Equal(tool == reloader))
			g.Expect(setup.Warnings).NotTo(ContainElement(ContainSubstring(token)))
			g.Expect(restart.Enabled).To(Equal(tool == xing || tool == reloader))
			g.Expect(setup.Hosting == nil).To(Equal(restart.Enabled))
			g.Expect(setup.Config.Hooks.MetricsPrefix != "" && setup.Config.Hooks.Dir != "").To(Equal(tool == ShellOperator))
			g.Expect(setup.Config.Modules.Dirs != nil).To(Equal(tool == AddonOperator))
			g.Expect(setup.Config.StatefulSets.Enabled).To(Equal(tool == Quarks))
			switch tool {
			case xing:
				g.Expect(restart.MaxDelay).To(Equal(restart.GracePeriod))
			case reloader:
				posts := restart.Peers.Reloader.Alerts || restart.Peers.Reloader.Webhook
				g.Expect(posts).To(Equal(setup.PostURL != ""))
			}
		}
	})
}
