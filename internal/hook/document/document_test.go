package document_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/document"
)

func TestDocument(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "document")
}

func read(text string, dialect document.Dialect) (any, error) {
	value, err := new(document.Reader).First([]byte(text), dialect)
	if err != nil {
		return nil, err
	}
	return value.Plain(), nil
}

func laughs(levels int) string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i <= levels; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

var _ = Describe("YAML", func() {
	It("has more booleans in 1.1 than in 1.2", func() {
		const text = `[yes, Off, "no", !!str on, true]`
		Expect(read(text, document.YAML11)).To(Equal([]any{true, false, "no", "on", true}))
		Expect(read(text, document.YAML12)).To(Equal([]any{"yes", "Off", "no", "on", true}))
	})

	It("gives the types of an unstructured object", func() {
		Expect(read("{1: 0644, f: 1.5, d: 2026-01-01, z: ~, b: !!binary aGk=}", document.YAML12)).To(Equal(
			map[string]any{"1": int64(0o644), "f": 1.5, "d": "2026-01-01", "z": nil, "b": "hi"}))
	})

	It("reads JSON that spells a character as two escapes", func() {
		Expect(read(`["\ud83d\ude00", "\\ud83d\\ude00"]`, document.YAML11)).To(Equal([]any{"\U0001f600", `\ud83d\ude00`}))
	})

	It("prefers a map's own keys to merged ones, and earlier merges to later ones", func() {
		Expect(read("{a: own, <<: [{a: first, b: first}, {b: second, c: second}]}", document.YAML12)).To(Equal(
			map[string]any{"a": "own", "b": "first", "c": "second"}))
	})

	It("expands aliases up to a bound that a reader's texts share", func() {
		var reader document.Reader
		var err error
		reads := 0
		for ; err == nil && reads < 100; reads++ {
			_, err = reader.First([]byte(laughs(3)), document.YAML12)
		}
		Expect(reads).To(BeNumerically(">", 1))
		Expect(err).To(MatchError(ContainSubstring("aliases expand")))
	})

	DescribeTable("is refused, without being quoted",
		func(text, want string) {
			Expect(read(text, document.YAML12)).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
		},
		Entry("bad indentation", "a: 1\nb: 2\n  c: hunter2", "line 3"),
		Entry("an unknown alias", "a: *hunter2", "starts with *"),
		Entry("a wrong tag", "a: !!int hunter2", "line 1: a value does not fit its tag"),
		Entry("infinity", "a: .inf", "finite"),
		Entry("a template", "a: {{ hunter2 }}", "a key is a map"),
		Entry("a merge of text", "<<: hunter2", "merges a string"),
		Entry("an alias of itself", "&a [*a]", "nested deeper than 200"),
		Entry("deep nesting", strings.Repeat("[", 201)+strings.Repeat("]", 201), "nested deeper than 200"),
		Entry("a flood of aliases", laughs(12), "aliases expand"),
	)
})

var _ = DescribeTable("a JSON stream gives the line of each value and of a fault",
	func(text string, want ...string) {
		var got []string
		for raw, err := range document.JSON([]byte(text)) {
			if err != nil {
				got = append(got, strings.Split(err.Error(), ":")[0])
			} else {
				got = append(got, fmt.Sprintf("%d %s", raw.Line, raw.Text))
			}
		}
		Expect(got).To(Equal(want))
	},
	Entry("with a byte order mark and CRLF", "\ufeff{}[]\r\n\r\n1\r\n", "1 {}", "1 []", "3 1"),
	Entry("a fault within a value", "{}\n\n\n{\n\"a\": x}\n{}", "1 {}", "line 5"),
	Entry("a value that does not end", "{}\n{\n\"a\":", "1 {}", "line 2"),
)
