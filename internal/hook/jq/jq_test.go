package jq_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/jq"
)

func TestJQ(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "jq")
}

const secret = "hunter2"

func object() map[string]any {
	return map[string]any{
		"data": map[string]any{"k": secret},
		"spec": map[string]any{"replicas": int64(3), "ratio": 0.5, "ports": []any{int64(80), "http"}, "big": int64(1<<53 + 1)},
	}
}

func compile(text string) jq.Filter {
	GinkgoHelper()
	filter, err := jq.Compile(text)
	Expect(err).NotTo(HaveOccurred())
	return filter
}

func apply(filter jq.Filter) (string, error) {
	result, _, err := filter.Apply(jq.Prepare(object()))
	return string(result), err
}

var _ = Describe("a filter", func() {
	DescribeTable("gives one JSON value",
		func(text, want string) { Expect(apply(compile(text))).To(Equal(want)) },
		Entry("case 12: no output", "empty", "null"),
		Entry("case 12: several", "1,2", "[1,2]"),
		Entry("case 12: one array", "[1]", "[1]"),
		Entry("nothing selected", "select(false)", "null"),
		Entry("sorted keys", "{b:1,a:{d:1,c:2}}", `{"a":{"c":2,"d":1},"b":1}`),
		Entry("integers and fractions", ".spec | .replicas + .ratio + .ports[0]", "83.5"),
		Entry("an integer that no float holds", ".spec.big", "9007199254740993"),
		Entry("shell-operator's escapes", `{"<": ">&\b\f\u007f\u2028\u2029€\\b\"e-7"}`, `{"\u003c":"\u003e\u0026\u0008\u000c`+"\x7f"+`\u2028\u2029€\\b\"e-7"}`),
		Entry("its exponents", "-1e-7, 1e-10, 1e21, -1", "[-1e-07,1e-10,1e+21,-1]"),
		Entry("one at the end", "1e-7", "1e-07"),
		Entry("bytes that are no UTF-8", `"4g==" | @base64d`, "\"\ufffd\""),
		Entry("no environment", "[$ENV, env]", "[{},{}]"),
		Entry("a halt", "1, halt, 2", "1"),
		Entry("a caught error", `try error("x") catch "caught"`, `"caught"`),
		Entry("a long run that ends", "reduce range(200000) as $i (0; . + 1)", "200000"),
	)

	DescribeTable("is refused",
		func(text, want string) { Expect(jq.Compile(text)).Error().To(MatchError(ContainSubstring(want))) },
		Entry("for its syntax", ".a | | .b", "at byte 6"),
		Entry("for an unknown function", "sizeof", "sizeof/0"),
		Entry("for input", "input", "not allowed"),
		Entry("for a module", `import "a" as a; .`, "module"),
		Entry("for its length", strings.Repeat(".a|", 100_000)+".", "longer than 256 KiB"),
	)

	It("changes neither the object nor the shared input", func() {
		original := object()
		input := jq.Prepare(original)

		Expect(compile(`.data.k = 1 | .spec.ports[0] += 1 | del(.spec.ratio) | .spec.ports |= reverse`).Apply(input)).Error().To(Succeed())

		Expect(original).To(Equal(object()))
		Expect(input).To(Equal(jq.Prepare(object())))
	})

	DescribeTable("says why it failed, without the object's values",
		func(text, want string) {
			Expect(apply(compile(text))).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring(secret)))))
		},
		Entry(nil, ".data.k.x", "expected an object but got: string"),
		Entry(nil, ".data.k[]", "cannot iterate over: string"),
		Entry(nil, ".data.k + 1", "cannot add: string"),
		Entry(nil, ".data.k | tonumber", "tonumber cannot be applied to its input"),
		Entry(nil, `.data.k as $k | "a" | test($k + "(")`, "invalid regular expression"),
		Entry(nil, "error(.data.k)", "withheld"),
		Entry(nil, ".data | halt_error", "withheld"),
		Entry(nil, `error("no owner")`, `"no owner"`),
	)

	It("lets no built-in function quote its input or arguments", func() {
		text, err := apply(compile("builtins"))
		Expect(err).NotTo(HaveOccurred())
		var builtins []string
		Expect(json.Unmarshal([]byte(text), &builtins)).To(Succeed())
		failures := 0
		for _, builtin := range builtins {
			name, arity, _ := strings.Cut(builtin, "/")
			if arity != "0" {
				name += "(" + strings.Repeat("$v;", int(arity[0]-'1')) + "$v)"
			}
			for _, value := range []string{".data.k", ".data", "[.data.k]"} {
				filter, err := jq.Compile(fmt.Sprintf("%s | . as $v | first(%s)", value, name))
				if err != nil {
					continue
				}
				if _, err := apply(jq.WithTimeout(filter, 0)); err != nil {
					failures++
					Expect(err.Error()).NotTo(ContainSubstring(secret), builtin)
				}
			}
		}
		Expect(failures).To(BeNumerically(">", 200))
	})

	DescribeTable("is stopped at a bound",
		func(text, want string) {
			Expect(apply(jq.WithTimeout(compile(text), time.Hour))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("an endless loop, even under try", "try (def f: f; f) catch 1", "10000000 steps"),
		Entry("endless output", `"x" * 1000 | repeat(.)`, "larger than 16 MiB"),
		Entry("a value that shares its parts", "reduce range(60) as $i (1; [., .])", "larger than 16 MiB"),
		Entry("a value that grows when escaped", `"\u0001" * 3000000`, "larger than 16 MiB"),
		Entry("a deep value", "reduce range(20000) as $i (1; [.])", "nested deeper"),
	)

	It("is stopped at its deadline", func() {
		Expect(apply(jq.WithTimeout(compile("[range(1000)]"), -time.Second))).Error().To(MatchError(ContainSubstring("stopped after -1s")))
	})
})

func BenchmarkApply(b *testing.B) {
	filter, err := jq.Compile("{k: .data.k, n: .spec.replicas}")
	if err != nil {
		b.Fatal(err)
	}
	input := jq.Prepare(object())
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := filter.Apply(input); err != nil {
			b.Fatal(err)
		}
	}
}
