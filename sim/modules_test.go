package sim

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	enableWeb = `patch: {object: cm/addon-operator, data: {webEnabled: "true"}}`
	webChart  = `{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}`
)

// moduleHook is the line under "files" for the hook web/hooks/h.sh.
func moduleHook(config, body string) string {
	return fmt.Sprintf("  m/web/hooks/h.sh: %q\n", "#!/bin/sh\n[ \"$1\" = --config ] && echo >>~/asked && exec echo '"+config+"'\n"+body)
}

func template(name, text string) string { return fmt.Sprintf("  m/web/templates/%s: %q\n", name, text) }

// withModule is a scenario with the modules web and dns, both off, and more files. Its first step is on line 6.
func withModule(files string, steps ...string) string {
	return "apiVersion: davit.dev/v1\nkind: Scenario\noperator: {modules-dir: m, restart: false}\n" +
		"given: [{apiVersion: v1, kind: ConfigMap, metadata: {name: addon-operator}, data: {web: 'token: swordfish'}}]\n" +
		"steps:\n  - " + strings.Join(steps, "\n  - ") + "\nfiles:\n  m/dns/: ''\n  m/web/values.yaml: 'web: {size: 2, m: {a: 1}}'\n" + template("a.yaml", webChart) + files
}

var _ = DescribeTable("after a module's first run, an expectation tells true from false",
	func(holds, fails, expected, actual string) {
		after := func(check string) string {
			return withModule(moduleHook("{configVersion: v1, beforeHelm: 1}", "true"), enableWeb, "expect: {"+check+"}")
		}
		passes(after(holds))
		Expect(failureOf(after(fails))).To(SatisfyAll(
			ContainSubstring("case.yaml:7: at 0s, an expectation does not hold"),
			ContainSubstring("expected: %s\n    actual:   %s", expected, actual),
			Not(ContainSubstring("swordfish")),
		))
	},
	Entry("values", "values: {web: {size: 2}}", "values: {web: {size: 3}}", "3", "2"),
	Entry("an empty mapping of values", "values: {global: {}}", "values: {web: {m: {}}}", "{}", `{"a":1}`),
	Entry("configValues", "configValues: {web: {size: null}}", "configValues: {web: {size: 2}}", "2", "absent"),
	Entry("a state", "modules: {web: Ready}", "modules: {web: Failing}", "Failing", "Ready"),
	Entry("a reason", "modules: {dns: {why: dnsEnabled}}", "modules: {dns: {why: script}}", `any state, for a reason that says "script"`, "Disabled: "),
	Entry("enabled", "enabled: [web]", "enabled: []", "none", "web"),
	Entry("no release", "releases: {dns: null}", "releases: {web: null}", "absent", "revision 1 is deployed"),
	Entry("a release", "releases: {web: {revision: 1}}", "releases: {dns: {revision: 1}}", "it exists", "it does not"),
	Entry("a revision", "releases: {web: {revision: {max: 1}}}", "releases: {web: {revision: 2}}", "2", "1"),
	Entry("a status", "releases: {web: {status: deployed}}", "releases: {web: {status: failed}}", "failed", "deployed"),
	Entry("a history", "releases: {web: {history: [deployed]}}", "releases: {web: {history: [superseded, deployed]}}", "superseded, deployed", "deployed"),
	Entry("a release's values", "releases: {web: {values: {web: {size: 2}}}}", "releases: {web: {values: {web: {size: 3}}}}", "3", "2"),
	Entry("a release's labels", "releases: {web: {labels: {owner: null}}}", "releases: {web: {labels: {a: b}}}", `"b"`, "absent"),
	Entry("runs", "hookRuns: {web/hooks/h.sh: 1}", "hookRuns: {web/hooks/h.sh: 2}", "2", "1"),
	Entry("an order", "hookOrder: [web/hooks/h.sh, deploy: web]", "hookOrder: [deploy: web, web/hooks/h.sh]",
		"deploy: web, web/hooks/h.sh", "web/hooks/h.sh, deploy: web"),
)

var _ = Describe("modules in a scenario", func() {
	verbose := func(text string) string {
		GinkgoHelper()
		return printed(Options{Paths: []string{saved(text)}, Backend: "memory", Verbose: true}, Summary{Passed: 1})
	}

	It("run in a folder of their own, are asked for a config once, and leave no file", func() {
		text := withModule(moduleHook("{configVersion: v1, onStartup: 1}", `echo "asked $(wc -l <~/asked) time in $PWD by $0"; touch litter`),
			enableWeb, "operator: start", "expect: {logs: {hook: web/hooks/h.sh, message: '1 time', count: 2}}")
		path, scratch := saved(text), GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", scratch)
		GinkgoT().Chdir(scratch)
		Expect(printed(Options{Paths: []string{path}, Verbose: true}, Summary{Passed: 1})).To(ContainSubstring("time in $PWD by m/web/hooks/h.sh\n"))
		Expect(os.ReadDir(scratch)).To(BeEmpty())
	})

	DescribeTable("are refused before the first step",
		func(files, step, want string) { Expect(errorOf(withModule(files, step))).To(ContainSubstring(want)) },
		Entry(nil, "", "expect: {values: {wbe: {}}}", `case.yaml:6: there is no module "wbe"; did you mean "web"?`),
		Entry(nil, moduleHook("{}", ""), "hook: {path: hooks/h.sh, exit: 1}", `case.yaml:6: there is no hook "hooks/h.sh"`),
		Entry(nil, "  m/app-2/: ''\n", "wait: 1s", "app2"),
	)

	It("cannot be asked while the operator is down, but for their releases", func() {
		passes(withModule("", enableWeb, "operator: crash", "expect: {releases: {web: {revision: 1}}}") + "always: {modules: {dns: Disabled}}\n")
		Expect(failureOf(withModule("", "operator: crash", "expect: {enabled: []}"))).To(ContainSubstring("it is down"))
	})

	It("are checked under always between the requests of a release", func() {
		Expect(failureOf(withModule("", enableWeb) + "always: {releases: {web: null}}\n")).To(ContainSubstring("revision 1 is pending-install"))
	})

	It("upgrade a planted release, whose objects are Helm's to remove", func() {
		passes(withModule("", `release: {name: web, revision: 4, labels: {moduleChecksum: old}, values: {a: 1}, objects: [{apiVersion: v1, kind: Secret, metadata: {name: old}}]}`,
			"expect: {releases: {web: {revision: 4, values: {a: 1}, labels: {moduleChecksum: old}}}, objects: {object: secret/old}}",
			enableWeb, "expect: {releases: {web: {revision: 5, history: [superseded, deployed]}}, absent: secret/old}"))
	})

	DescribeTable("converge after a fault at any single request of an upgrade", func(fault string) {
		for skip := 0; ; skip++ {
			out := verbose(withModule(template("b.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {size: "{{ .Values.web.size }}"}}`),
				enableWeb, fmt.Sprintf("fault: {skip: %d, %s}", skip, fault), "patch: {object: cm/addon-operator, data: {web: 'size: 3'}}", "wait: 1s",
				"operator: start", "wait: 15m",
				"expect: {releases: {web: {status: deployed, values: {web: {size: 3}}}}, objects: {object: secret/web, stringData: {size: '3'}}}"))
			if !strings.Contains(strings.Split(out, "the operator starts")[1], " meets ") {
				Expect(skip).To(BeNumerically(">=", 4), "a record, an object and two changes of status")
				return
			}
		}
	},
		Entry(nil, "error: crash-before"), Entry(nil, "error: crash-after"), Entry(nil, "error: lost-response"),
		Entry(nil, "error: lands-after-crash"), Entry(nil, "delay: 1m"),
	)

	It("meet a fault for whole calls of Helm, or a gap in the RBAC rules", func() {
		passes(withModule("", "fault: {verb: helm, error: unavailable, for: 3s}", enableWeb, "expect: {modules: {web: Failing}, writes: 0}",
			"fault: {verb: helm, delay: 1m}", "wait: 1m", "expect: {modules: {dns: Disabled}}", "settle: 1m", "expect: {modules: {web: Ready}}"))
		passes(withModule("", enableWeb, "expect: {modules: {web: {state: Failing, why: cannot create}}}") + "deny: {resource: cm, verbs: create}\n")
	})

	It("wait a year within the limit of a step, and still notice a release that goes bad", func() {
		passes(withModule("", enableWeb, "wait: 1y", "release: {name: web, revision: 2, status: failed, labels: {moduleChecksum: a}}",
			"wait: 330s", "expect: {releases: {web: {revision: 3, status: deployed}}}"))
	})

	It("are stopped if a hook and its own write never come to rest", func() {
		config := "{configVersion: v1, kubernetes: [{kind: cm, nameSelector: {matchNames: [web]}}]}"
		body := `echo "{operation: MergePatch, kind: cm, namespace: default, name: web, ignoreMissingObject: true, mergePatch: {data: {at: p$$}}}" >"$KUBERNETES_PATCH_PATH"`
		Expect(errorOf(withModule(moduleHook(config, body), enableWeb))).To(ContainSubstring("a run of web/hooks/h.sh has come over 500 times in a row"))
	})

	DescribeTable("need a real server",
		func(files, why string) {
			Expect(errorOf(withModule(files, enableWeb))).To(ContainSubstring("the memory backend cannot run this, because " + why))
		},
		Entry(nil, moduleHook("{configVersion: v1, onStartup: 1}", "kubectl get nodes"), "the hook web/hooks/h.sh calls kubectl"),
		Entry(nil, template("b.yaml", "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a}}"),
			"in the chart of web, mutatingwebhookconfiguration/a takes part in admission"),
		Entry(nil, template("b.yaml", "{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: []}}"),
			"the chart of web has a CSINode of storage.k8s.io/v1"),
	)

	It("stay on memory for a kind that no server has", func() {
		passes(withModule(template("b.yaml", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"), enableWeb, "expect: {modules: {web: Failing}}"))
	})

	It("move to envtest, and converge there", onServer, func() {
		text := withModule(template("b.yaml", "{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: []}}"),
			enableWeb, "wait: 10m", "expect: {modules: {web: Ready}, releases: {web: {revision: 1}}}")
		Expect(printed(Options{Paths: []string{saved(text)}}, Summary{Passed: 1})).To(SatisfyAll(
			ContainSubstring("on envtest because the chart of web"), ContainSubstring("modules hear of no change to csinodes")))
	})
})
