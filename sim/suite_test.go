package sim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSim(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "simulator")
}

// onServer marks the specs that start a control plane.
var onServer = Label("envtest")

// Steps that many specs share.
const (
	editApp  = `patch: {object: configmap/app, data: {level: debug}}`
	newImage = `patch: {object: deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}`
)

// withSteps is a scenario on the objects of testdata/web.yaml. Its first step is on line 5.
func withSteps(steps ...string) string {
	return "apiVersion: davit.dev/v1\nkind: Scenario\ngiven: [web.yaml]\nsteps:\n  - " + strings.Join(steps, "\n  - ") + "\n"
}

// saved puts scenarios into one file, case.yaml, in a new folder beside a copy of testdata/web.yaml.
func saved(scenarios ...string) (path string) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	web, err := os.ReadFile("testdata/web.yaml")
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(dir, "web.yaml"), web, 0o600)).To(Succeed())
	path = filepath.Join(dir, "case.yaml")
	Expect(os.WriteFile(path, []byte(strings.Join(scenarios, "---\n")), 0o600)).To(Succeed())
	return path
}

// printed runs with those options, demands that summary, and returns the output.
func printed(o Options, want Summary) string {
	GinkgoHelper()
	var out strings.Builder
	o.Out, o.Progress = &out, GinkgoWriter
	summary, err := Run(GinkgoT().Context(), o)
	Expect(err).NotTo(HaveOccurred())
	Expect(summary).To(Equal(want), "the output was:\n%s", &out)
	return out.String()
}

func onMemory(text string, want Summary) string {
	GinkgoHelper()
	return printed(Options{Paths: []string{saved(text)}, Backend: "memory"}, want)
}

func passes(text string) {
	GinkgoHelper()
	onMemory(text, Summary{Passed: 1})
}

func failureOf(text string) string {
	GinkgoHelper()
	return onMemory(text, Summary{Failed: 1})
}

func errorOf(text string) string {
	GinkgoHelper()
	return onMemory(text, Summary{Broken: 1})
}
