package sim

import (
	"context"
	"encoding/base64"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// everyOutput returns the verbose text and the JUnit report of a run.
func everyOutput(o Options, want Summary) (text, junit string) {
	GinkgoHelper()
	o.Verbose, o.JUnit = true, filepath.Join(GinkgoT().TempDir(), "reports", "junit.xml")
	text = printed(o, want)
	written, err := os.ReadFile(o.JUnit)
	Expect(err).NotTo(HaveOccurred())
	return text, string(written)
}

type parsedProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type parsedJUnit struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Cases    []struct {
		Name    string         `xml:"name,attr"`
		File    string         `xml:"file,attr"`
		Line    int            `xml:"line,attr"`
		Failure *parsedProblem `xml:"failure"`
		Error   *parsedProblem `xml:"error"`
	} `xml:"testsuite>testcase"`
}

func parseJUnit(text string) (report parsedJUnit) {
	GinkgoHelper()
	Expect(xml.Unmarshal([]byte(text), &report)).To(Succeed())
	return report
}

var _ = Describe("a run of several scenarios", func() {
	var paths []string
	all := Summary{Passed: 1, Failed: 1, Broken: 1}

	BeforeEach(func() {
		paths = []string{saved(
			withSteps(editApp)+"name: good <&>\n",
			withSteps("expect: {absent: [configmap/app]}")+"name: wrong\n",
			withSteps("delete: configmap/other")+"name: broken\n",
		)}
	})

	It("reports each in order, and then the sum", func() {
		Expect(printed(Options{Paths: paths}, all)).To(
			MatchRegexp(`(?s)^ok +good .*\nFAIL +wrong .*\nERROR +broken .*\n1 passed, 1 failed, 1 could not be run\n$`))
	})

	It("can be narrowed by name, and prints a good timeline only when asked", func() {
		Expect(printed(Options{Paths: paths, Match: "^go"}, Summary{Passed: 1})).NotTo(ContainSubstring("edited data.level"))
		Expect(printed(Options{Paths: paths, Match: "^go", Verbose: true}, Summary{Passed: 1})).To(ContainSubstring("edited data.level"))
	})

	It("writes JUnit XML", func() {
		_, junit := everyOutput(Options{Paths: paths}, all)
		report := parseJUnit(junit)

		Expect([]int{report.Tests, report.Failures, report.Errors}).To(Equal([]int{3, 1, 1}))
		Expect(report.Cases).To(HaveExactElements(
			And(HaveField("Name", "good <&>"), HaveField("File", paths[0]), HaveField("Failure", BeNil()), HaveField("Error", BeNil())),
			And(HaveField("Line", 8), HaveField("Failure.Message", ContainSubstring("case.yaml:12: at 0s")),
				HaveField("Failure.Text", ContainSubstring("expected: absent")), HaveField("Error", BeNil())),
			And(HaveField("Error.Message", ContainSubstring("not found")), HaveField("Failure", BeNil())),
		))
	})

	It("does not begin if its report cannot be written", func(ctx context.Context) {
		var out strings.Builder
		_, err := Run(ctx, Options{Paths: paths, JUnit: GinkgoT().TempDir(), Out: &out})

		Expect(err).To(MatchError(ContainSubstring("--junit")))
		Expect(out.String()).To(BeEmpty())
	})

	It("is an error when it is interrupted", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		Expect(Run(ctx, Options{Paths: paths})).Error().To(MatchError("interrupted after 0 of 3 scenarios"))
	})
})

var _ = Describe("no output holds a Secret's value", func() {
	const rotate = "patch: {object: secret/db, stringData: {password: hunter-second}}"

	// Every value starts with these six bytes, so its base64 has a fixed start too.
	expectNone := func(outputs ...string) {
		GinkgoHelper()
		for _, out := range outputs {
			Expect(out).NotTo(Or(BeEmpty(), ContainSubstring("hunter"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("hunter")))))
		}
	}

	DescribeTable("when a step goes wrong",
		func(step string, want Summary) {
			expectNone(everyOutput(Options{Paths: []string{saved(withSteps(rotate, "wait: 1m", step))}, Backend: "memory"}, want))
		},
		Entry("stringData", "expect: {objects: [{object: secret/db, stringData: {password: hunter-third}}]}", Summary{Failed: 1}),
		Entry("a null key", "expect: {objects: [{object: secret/db, data: {password: null}}]}", Summary{Failed: 1}),
		Entry("null data", "expect: {objects: [{object: secret/db, data: null}]}", Summary{Failed: 1}),
		Entry("a manifest", "expect: {objects: [web.yaml]}", Summary{Failed: 1}),
		Entry("jq", "expect: {jq: [{object: secret/db, query: .data.password | @base64d, equals: hunter-third}]}", Summary{Failed: 1}),
		Entry("an error of jq", "expect: {jq: [{object: secret/db, query: .data.password | error, equals: a}]}", Summary{Failed: 1}),
		Entry("a refused write", "patch: {object: secret/db, stringData: {a b: hunter-third}}", Summary{Broken: 1}),
		Entry("a bad patch", "patch: {object: secret/db, stringData: {password: hunter-third}, $patch: other}", Summary{Broken: 1}),
	)

	It("when a real server refuses it", onServer, func() {
		path := saved(withSteps(rotate, "wait: 1m", "patch: {object: secret/db, type: other, stringData: {a b: hunter-third}}"))
		expectNone(everyOutput(Options{Paths: []string{path}, Backend: "envtest"}, Summary{Broken: 1}))
	})

	It("when it is not base64", func(ctx context.Context) {
		_, err := Run(ctx, Options{Paths: []string{saved(withSteps("patch: {object: secret/db, data: {password: hunter-third}}"))}})

		Expect(err).To(MatchError(ContainSubstring("base64")))
		expectNone(err.Error())
	})
})

var _ = Describe("control characters from a file are escaped", func() {
	const noisy = `"a\e[2Jb\r\0\u202ec"`

	hasControl := func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	}

	It("in results", func() {
		path := saved(withSteps(
			"patch: {object: configmap/app, data: {level: "+noisy+"}}",
			"{name: "+noisy+", expect: {writes: 2}}",
			"{name: "+noisy+", expect: {objects: [{object: configmap/app, data: {level: info, "+noisy+": b}}]}}",
		) + "name: " + noisy + "\n")
		text, junit := everyOutput(Options{Paths: []string{path}}, Summary{Failed: 1})

		Expect(text).To(ContainSubstring(`a\x1b[2Jb\r\x00\u202ec`))
		Expect(text).NotTo(Satisfy(hasControl))
		Expect(parseJUnit(junit).Cases).To(HaveExactElements(HaveField("Failure.Text", Not(Satisfy(hasControl)))))
	})

	DescribeTable("in errors",
		func(ctx context.Context, step string) {
			_, err := Run(ctx, Options{Paths: []string{saved(withSteps(step))}})
			Expect(err).To(MatchError(And(ContainSubstring("case.yaml:5: "), Not(Satisfy(hasControl)))))
		},
		Entry("a key", noisy+": 1"), Entry("a duration", "wait: "+noisy), Entry("a path", "apply: "+noisy), Entry("a name", "delete: "+noisy),
	)
})
