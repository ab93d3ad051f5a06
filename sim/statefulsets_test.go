package sim

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const newSetImage = `patch: {object: qsts/db, spec: {template: {spec: {template: {spec: {containers: [{name: main, image: "db:2"}]}}}}}}`

// withSet is a scenario in which the QuarksStatefulSet db has had two pods since 10s, each probed every 10s.
func withSet(steps ...string) string {
	return `apiVersion: davit.dev/v1
kind: Scenario
given:
  - {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {quarks.cloudfoundry.org/monitored: default}}}
  - apiVersion: quarks.cloudfoundry.org/v1alpha1
    kind: QuarksStatefulSet
    metadata: {name: db}
    spec:
      activePassiveProbes: {main: {exec: {command: [check]}, periodSeconds: 10, timeoutSeconds: 4}}
      template: {spec: {replicas: 2, template: {spec: {containers: [{name: main, image: "db:1"}]}}}}
steps:
  - wait: 10s
  - expect: {canary: {sts/db: [CanaryUpscale 0, Done 0]}}
  - ` + strings.Join(steps, "\n  - ") + "\n"
}

func activeIs(pod, value string) string {
	return "expect: {objects: {object: pod/" + pod + ", metadata: {labels: {quarks.cloudfoundry.org/pod-active: " + value + "}}}}"
}

var _ = DescribeTable("after a canary rollout, an expectation tells true from false",
	func(holds, fails, expected, actual string) {
		passes(withSet(newSetImage, "expect: {"+holds+"}", "expect: {canary: {sts/db: []}, replaced: {sts/db: []}}"))
		Expect(failureOf(withSet(newSetImage, "expect: {"+fails+"}"))).To(ContainSubstring("expected: %s\n    actual:   %s", expected, actual))
	},
	Entry("canary", "canary: {sts/db: [Pending 2, Canary 1, Rollout 0, Done 0]}", "canary: {sts/db: [Done 0]}", "Done 0", "Pending 2, Canary 1, Rollout 0, Done 0"),
	Entry("canary, of a zone that is not there", "counts: {sts/db*: 1}", "canary: {sts/db-z0: []}", "it exists", "it does not"),
	Entry("replaced", "replaced: {sts/db: [db-1, db-0]}", "replaced: {sts/db: [db-0, db-1]}", "db-0, db-1", "db-1, db-0"),
	Entry("probes", "probes: {pod/db-0: {min: 2}}", "probes: {pod/db-2: 1}", "1", "0"),
	Entry("restarts, which are another job's", "restarts: {sts/db: 0}, rollouts: {sts/db: 1}", "restarts: {sts/db: 1}", "1", "0"),
	Entry("explain", "explain: {qsts/db: Done}", "explain: {qsts/db: nonsense}", `it says "nonsense"`, ""),
)

var _ = Describe("the pods of a QuarksStatefulSet", func() {
	It("fail their probes one by one", func() {
		passes(withSet("pods: {object: pod/db-1, exec: 3}", "wait: 10s", activeIs("db-0", "active"), activeIs("db-1", "null")))
	})

	It("take the time-out of a probe that hangs", func() {
		passes(withSet("pods: {object: qsts/db, exec: hang, container: main}", "wait: 13s", activeIs("db-0", "active"), "wait: 1s", activeIs("db-0", "null")))
	})

	It("meet a fault for probes", func() {
		passes(withSet("fault: {verb: exec, object: pod/db-0, error: forbidden}", "wait: 10s", activeIs("db-0", "null"), activeIs("db-1", "active")))
	})

	It("turn unready by name, or never get ready by image", func() {
		passes(withSet("pods: {object: pod/db-0, ready: false}", "expect: {unavailable: {sts/db: 1}}", "pods: {object: pod/db-0, ready: true}",
			`pods: {image: "db:2", ready: false}`, newSetImage, "wait: 1m", "expect: {canary: {sts/db: [Pending 2, Canary 1]}}"))
	})

	It("are probed for longer than the events of a step would last", func() {
		passes(withSet("wait: 3d", "expect: {probes: {pod/db-0: 25921}}"))
	})
})
