package values_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/module/values"
)

var _ = DescribeTable("a rule admits one value and refuses another", func(schema, good, bad, message string) {
	s := web("{}", files{configSchema: "properties:\n  a: " + schema})
	Expect(s.CheckConfig(yaml("a: " + good))).To(Succeed())
	Expect(s.CheckConfig(yaml("a: " + bad))).To(says(message))
},
	Entry(nil, "{type: integer}", "1.0", secret, "web.a: is a string, and must be of type integer (type, openapi/config-values.yaml line 2)"),
	Entry(nil, "{type: integer}", "1", "1.5", "must be of type integer"),
	Entry(nil, "{type: string}", "''", "null", "is null"),
	Entry(nil, "{type: string, nullable: true}", "null", "1", "is a number"),
	Entry(nil, "{type: [string, null], enum: [a, null]}", "null", secret, `must be one of ["a",null] (enum`),
	Entry(nil, "{type: string, format: ipv4}", "10.0.0.1", secret, "must have the format ipv4 (format"),
	Entry(nil, "{type: string, format: ipv4}", "10.0.0.1", "[]", "is a list"),
	Entry(nil, "{type: integer, format: int32}", "2147483647", "2147483648", "must have the format int32"),
	Entry(nil, "{pattern: '^a'}", "ab", secret, "must match '^a' (pattern"),
	Entry(nil, "{maxLength: 2}", "éé", secret, "must be at most 2 chars long (maxLength"),
	Entry(nil, "{minLength: 8}", "abcdefgh", secret, "(minLength"),
	Entry(nil, "{minimum: 1}", "1", "0", "must be greater than or equal to 1 (minimum"),
	Entry(nil, "{maximum: 1, exclusiveMaximum: true}", "0.5", "1", "must be less than 1 (maximum"),
	Entry(nil, "{multipleOf: 2}", "4", "3", "(multipleOf"),
	Entry(nil, "{minItems: 1}", "[1]", "[]", "(minItems"),
	Entry(nil, "{maxItems: 1}", "[1]", "[1, 2]", "(maxItems"),
	Entry(nil, "{uniqueItems: true}", "[1, '1']", "["+secret+", "+secret+"]", "web.a[1]: repeats item 0"),
	Entry(nil, "{items: [{type: string}], additionalItems: false}", "[a]", "[a, b]", "web.a[1]: the list may have only 1"),
	Entry(nil, "{items: [{type: string}], additionalItems: {type: integer}}", "[a, 1]", "[a, 1, b]", "web.a[2]: is a string"),
	Entry(nil, "{additionalProperties: true, maxProperties: 1}", "{b: 1}", "{b: 1, c: 1}", "(maxProperties"),
	Entry(nil, "{additionalProperties: {type: integer}}", "{b: 1}", "{b: x}", "web.a.b: is a string"),
	Entry(nil, "{patternProperties: {'^b': {type: object}}}", "{b1: {open: 1}}", "{b1: 1}", "web.a.b1: is a number"),
	Entry(nil, "{required: [b, c], properties: {b: {}, c: {default: 1}}}", "{b: null}", "{}", "web.a.b: is missing"),
	Entry(nil, "{additionalProperties: true, dependencies: {b: [c]}}", "{c: 1}", "{b: 1}", "web.a.c: is missing, and b needs it"),
	Entry(nil, "{additionalProperties: true, dependencies: {b: {required: [c]}}}", "{b: 1, c: 1}", "{b: 1}", "web.a.c: is missing"),
	Entry(nil, "{allOf: [{minimum: 1}, {maximum: 2}]}", "2", "3", "(maximum"),
	Entry(nil, "{anyOf: [{type: integer}, {type: boolean}]}", "true", secret, "fits none (anyOf"),
	Entry(nil, "{oneOf: [{minimum: 1}, {maximum: 2}]}", "3", "2", "and fits 2 (oneOf"),
	Entry(nil, "{not: {type: string}}", "1", secret, "(not"),
	Entry("a bare object is closed", "{type: object}", "{}", "{k: 1}", "web.a.k: unknown key: remove it"),
	Entry("items are closed", "{items: {properties: {name: {}}}}", "[{name: 1}]", "[{nam: 1}]", `web.a[0].nam: unknown key: did you mean "name"?`),
	Entry("all below the keyword is open", "{additionalProperties: false, properties: {b: {type: object}}}", "{b: {k: 1}}", "{k: 1}", "web.a.k: unknown key"),
	Entry("a schema refers to itself", "{$ref: '#'}", "{a: {a: {}}}", "{a: {b: 1}}", "web.a.a.b: unknown key"),
)

var _ = Describe("the config schema", func() {
	f := files{configSchema: "{required: [a], properties: {a: {}, b: {}}}"}

	It("passes over an absent section and a module's empty one, and sees no static values", func() {
		schemas, _, _ := f.load()
		global, module := values.NewSection("global", nil, schemas), web("a: 1", f)
		Expect(global.CheckConfig(nil)).To(Succeed())
		Expect(module.CheckConfig(values.Map{})).To(Succeed())
		Expect(global.CheckConfig(values.Map{})).To(says("global.a: is missing"))
		Expect(module.CheckConfig(yaml("b: 1"))).To(says("web.a: is missing"))
	})

	It("reports the first faults of very many, in order", func() {
		config := values.Map{"a": 1.0}
		for i := range 100_000 {
			config[fmt.Sprintf("k%05d", i)] = 1.0
		}
		Expect(web("{}", f).CheckConfig(config)).To(MatchError(And(HavePrefix("web.k00000: unknown key"), HaveSuffix("and 99980 more"))))
	})

	It("ends a check that would not", func() {
		Expect(web("{}", files{configSchema: "anyOf: [{$ref: '#'}, {$ref: '#'}]"}).CheckConfig(yaml("a: 1"))).To(says("refers to itself"))
	})
})

var _ = Describe("the values schema", func() {
	It("requires more for Helm alone, through properties but not items", func() {
		s := web("{m: {}, l: [{}]}", files{valuesSchema: `
x-required-for-helm: ip
properties:
  ip: {}
  m: {x-required-for-helm: [a], additionalProperties: true}
  l: {items: {x-required-for-helm: [a]}}`})
		Expect(s.CheckForHelm()).To(MatchError(MatchRegexp(`^web.m.a: is missing.*line 5\)\nweb.ip: is missing, and the chart needs it.*line 2\)$`)))
		Expect(patched(s, add("/web/ip", "1"), add("/web/m/a", "1")).CheckForHelm()).To(Succeed())
	})

	It("extends the config schema entry by entry", func() {
		f := files{
			configSchema: "{required: [a], x-required-for-helm: [p1], properties: {a: {}, b: {type: string, default: x}}, patternProperties: {'^p': {}, '^q': {type: string}}}",
			valuesSchema: "{x-extend: {schema: any}, required: [c], properties: {b: {minimum: 1}, c: {}}, patternProperties: {'^q': {}}}",
		}
		Expect(web("{a: 1, b: 1, c: 1, p1: 1, q: 1}", f).CheckForHelm()).To(Succeed())
		Expect(web("{}", f).CheckForHelm()).To(And(says("web.a: is missing"), says("web.c: is missing"), says("web.p1: is missing")))
	})

	It("follows references to other files of the module, and names them", func() {
		s := web("port: 0", files{
			valuesSchema:              "properties: {port: {$ref: 'shared/net.yaml#/a~1b/0'}}",
			"openapi/shared/net.yaml": "a/b: [{$ref: '../../port.yaml'}]",
			"port.yaml":               "type: integer\nminimum: 1",
		})
		Expect(s.CheckForHelm()).To(says("(minimum, port.yaml line 2)"))
	})
})

// doubling gives a schema whose default doubles with each of its levels.
func doubling(levels int) string {
	text := "properties: {a: {$ref: '#/definitions/d0'}}\ndefinitions:\n"
	for i := range levels {
		text += fmt.Sprintf("  d%d: {default: {}, properties: {a: {$ref: '#/definitions/d%d'}, b: {$ref: '#/definitions/d%[2]d'}}}\n", i, i+1)
	}
	return text + fmt.Sprintf("  d%d: {}", levels)
}

var _ = DescribeTable("a broken schema is refused", func(schema, message string) {
	Expect(files{valuesSchema: schema}.load()).Error().To(And(says(message), says("web/openapi/values.yaml: ")))
},
	Entry(nil, "type: [", "not valid YAML"),
	Entry(nil, "- a", "the file holds a list"),
	Entry(nil, "properties:\n  a: string", "line 2: a: has a string: write a schema"),
	Entry(nil, "properties:\n  a:\n    required: true", "line 3: required: has a boolean: write a list of keys"),
	Entry(nil, "pattern: '(?!a)'", "RE2"),
	Entry(nil, "patternProperties: {'(': {}}", "RE2"),
	Entry(nil, "exclusiveMinimum: 1", "Swagger 2"),
	Entry(nil, "minLength: -1", "is no count"),
	Entry(nil, "maximum: '1'", "without quotes"),
	Entry(nil, "multipleOf: 0", "is not positive"),
	Entry(nil, "$ref: #/definitions/a", "in quotes"),
	Entry(nil, "$ref: '#/definitions/a'", "has nothing at /definitions/a"),
	Entry(nil, "$ref: gone.yaml", "openapi/gone.yaml does not exist"),
	Entry(nil, "$ref: '#'", "leads only to more references"),
	Entry(nil, "$ref: https://schemas.invalid/a.json", "points outside the module"),
	Entry(nil, "$ref: ../../a.yaml", "points outside the module"),
	Entry(nil, "$ref: /a.yaml", "points outside the module"),
	Entry(nil, "{default: {}, properties: {a: {$ref: '#'}}}", "refers to itself"),
	Entry("defaults that multiply", doubling(60), "more than 100000 values"),
	Entry("too large", strings.Repeat(" ", values.MaxFile+1), "larger than 4 MiB"),
)

var _ = DescribeTable("a doubtful schema gets a warning", func(schema, message string) {
	_, warnings, err := files{valuesSchema: "title: t\nx-doc-example: 1\n" + schema}.load()
	Expect(err).NotTo(HaveOccurred())
	Expect(warnings).To(ConsistOf(And(HavePrefix("web/openapi/values.yaml: line 3: "), ContainSubstring(message))))
},
	Entry(nil, "properties: {a: {x-deckhouse-validations: [{expression: 'self > 1'}]}}", "does not check these rules"),
	Entry(nil, "requierd: [a]", `did you mean "required"?`),
	Entry(nil, "replicas: {type: integer}", "put it under properties"),
	Entry(nil, "type: int", `no value is of type "int"`),
	Entry(nil, "x-extend: config-values.yaml", "names no schema"),
	Entry(nil, "properties: {a: {$ref: '#', default: 1}}", "default: is ignored beside $ref"),
)
