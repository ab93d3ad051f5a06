package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("davit test", func() {
	const (
		good   = "expect: {absent: [configmap/app]}"
		wrong  = "expect: {absent: [namespace/default]}"
		broken = "delete: configmap/app"
	)
	withStep := func(step string) string {
		return fileWith("case.yaml", "apiVersion: davit.dev/v1\nkind: Scenario\nsteps:\n  - "+step+"\n")
	}

	DescribeTable("exits with the status of its worst result",
		func(ctx context.Context, steps []string, status int, summary string) {
			args := []string{"test"}
			for _, step := range steps {
				args = append(args, withStep(step))
			}
			Expect(davit(ctx, args...)).To(And(HaveField("Status", status), HaveField("Stdout", HaveSuffix(summary+"\n"))))
		},
		Entry(nil, []string{good}, 0, "1 passed, 0 failed"),
		Entry(nil, []string{wrong, good}, 1, "1 passed, 1 failed"),
		Entry(nil, []string{broken, wrong, good}, 2, "1 passed, 1 failed, 1 could not be run"),
	)

	DescribeTable("runs nothing if a file is wrong, and gives line, cause and fix",
		func(ctx context.Context, step, message string) {
			Expect(davit(ctx, "test", withStep(good), withStep(step))).To(And(refusal("case.yaml:4: "), refusal(message)))
		},
		Entry("an unknown key", "wiat: 1s", `did you mean "wait"?`),
		Entry("a duration with no unit", "wait: 30", `write "wait: 30s" or "wait: 30m"`),
		Entry("a missing file", "apply: nowhere.yaml", "does not exist"),
		Entry("a broken manifest", "apply: {apiVersion: v1, kind: ConfigMap}", "has no metadata.name"),
		Entry("an empty expect", "expect: {}", "checks nothing"),
		Entry("a count for no object", "expect: {restarts: {deployment/web: 0}}", "deployment/web is never created"),
	)

	It("refuses an empty run", func(ctx context.Context) {
		Expect(davit(ctx, "test", GinkgoT().TempDir())).To(refusal("no scenario found"))
		Expect(davit(ctx, "test", "--run", "other", withStep(good))).To(refusal("matches none"))
	})

	It("prints timelines and writes a report when asked", func(ctx context.Context) {
		report := filepath.Join(GinkgoT().TempDir(), "junit.xml")

		Expect(davit(ctx, "test", "-v", "--junit", report, withStep(good)).Stdout).To(ContainSubstring("the operator starts"))
		Expect(os.ReadFile(report)).To(ContainSubstring(`<testcase name="case"`))
	})

	It("removes its temporary folder, however often it is interrupted", func(ctx context.Context) {
		temporary := GinkgoT().TempDir()
		cmd := exec.CommandContext(ctx, os.Args[0], "test", fileWith("case.yaml", `apiVersion: davit.dev/v1
kind: Scenario
operator: {hooks-dir: hooks}
files:
  hooks/interrupt.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{"configVersion": "v1", "onStartup": 1}'
    trap 'for i in $(seq 20000); do kill -INT $PPID; done; exit' TERM
    kill -INT $PPID
    while :; do :; done
steps: [wait: 1s]
`))
		cmd.Env = append(os.Environ(), asDavit+"=1", "TMPDIR="+temporary)

		output, err := cmd.CombinedOutput()

		Expect(os.ReadDir(temporary)).To(BeEmpty())
		Expect(err).To(MatchError("exit status 2"))
		Expect(string(output)).To(ContainSubstring("interrupted after 0 of 1 scenarios"))
	})

	It("takes the operator's flags from the scenario alone", func(ctx context.Context) {
		GinkgoT().Setenv("DAVIT_DRY_RUN", "true")
		Expect(davit(ctx, "test", withStep("expect: {objects: [{object: secret/davit-digest-key}]}"))).To(HaveField("Status", 0))
	})
})
