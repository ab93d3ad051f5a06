package sim

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("in the middle of a reload, an expectation tells true from false",
	func(holds, fails, expected, actual string) {
		after := func(check string) string {
			return withSteps(
				"patch: {object: deployment/web, spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}",
				"pods: {object: deployment/web, startup: 1m}", editApp, "wait: 2s", "expect: {"+check+"}",
			) + "compat: reloader\noperator: {auto-reload-all: true}\nenv: {ALERT_ON_RELOAD: true}\n"
		}

		passes(after(holds))
		Expect(failureOf(after(fails))).To(ContainSubstring("expected: %s\n    actual:   %s", expected, actual))
	},
	Entry("unfinished", "unfinished: 1", "unfinished: 0", "0", "1: deployment/web"),
	Entry("unavailable", "unavailable: {deployment/*: 1}", "unavailable: {deployment/*: 0}", "0", "1"),
	Entry("a count of objects", "counts: {configmap/a*: 1}", "counts: {configmap/b*: 1}", "1", "0"),
	Entry("a pattern of namespaces", `restarts: {"*/deployment/web": 1}`, `restarts: {"*/deployment/web": 2}`, "2", "1"),
	Entry("a pattern that takes nothing in", "objects: [{object: secret/d*}]", "objects: [{object: job/*}]", "at least one such object", "none"),
	Entry("an absent pattern", "absent: [job/*]", "absent: [deployment/*]", "0", "1: deployment/web"),
	Entry("an alert's body", "alerts: [{body: reloaded web, count: 1}]", "alerts: [{body: reloaded api}]", "at least 1", "0"),
	Entry("an alert's type", "alerts: [{contentType: text/plain}]", "alerts: [{contentType: application/json}]", "at least 1", "0"),
	Entry("an explanation", "explain: {deployment/web: configmap/app}", "explain: {deployment/web: [configmap/app, secret/tls]}", `it says "secret/tls"`, ""),
)
