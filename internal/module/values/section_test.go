package values_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/module/values"
)

var _ = DescribeTable("a name gives a key, and that a name", func(name, key, back string) {
	Expect(values.KeyOf(name)).To(Equal(key))
	Expect(values.NameOf(key)).To(Equal(back))
},
	Entry(nil, "dns-api", "dnsApi", "dns-api"), Entry(nil, "k8s-audit", "k8sAudit", "k8s-audit"), Entry(nil, "s3-sync", "s3Sync", "s3-sync"),
	Entry(nil, "app2", "app2", "app2"), Entry(nil, "app-2", "app2", "app2"), Entry(nil, "auth-2fa", "auth2fa", "auth2fa"),
	Entry(nil, "a-b-c", "aBC", "a-bc"), Entry(nil, "my_app", "myApp", "my-app"), Entry(nil, "MyApp", "myApp", "my-app"),
	Entry(nil, "HTTPServer", "httpServer", "http-server"), Entry(nil, "a.b c1.2", "aBC1.2", "a-bc1.2"), Entry(nil, "--", "", ""),
)

var _ = Describe("the layers", func() {
	It("merge maps, replace lists and keep null", func() {
		static := values.Merge(yaml("{a: 1, l: [1, 2], m: {x: 1}}"), yaml("{a: 2, m: {z: 2}}"))
		s := configured(values.NewSection("web", static, nil), "{l: [3], m: {x: null}}")
		Expect(s).To(holds(`{"a":2,"l":[3],"m":{"x":null,"z":2}}`))
		Expect(configured(s, "{m: {}}")).To(holds(`{"a":2,"l":[1,2],"m":{"x":1,"z":2}}`))
	})

	It("make documents with sorted keys", func() {
		global, early := values.NewSection("global", yaml("g: 1"), nil), values.NewSection("audit", nil, nil)
		s := configured(web("a: 1", nil), "b: 2")
		Expect(values.Document(global, nil, nil)).To(BeEquivalentTo(`{"global":{"g":1}}`))
		Expect(values.Document(global, s, []string{"a"})).To(BeEquivalentTo(`{"global":{"enabledModules":["a"],"g":1},"web":{"a":1,"b":2}}`))
		Expect(values.Document(global, early, []string{})).To(BeEquivalentTo(`{"audit":{},"global":{"enabledModules":[],"g":1}}`))
		Expect(values.ConfigDocument(global, s)).To(BeEquivalentTo(`{"global":{},"web":{"b":2}}`))
		Expect(global.Values()).To(HaveLen(1))
	})

	It("get nested defaults for what the ConfigMap adds only through x-extend", func() {
		f := files{configSchema: "properties: {db: {properties: {host: {}, port: {default: 5432}}}}"}
		Expect(web("{}", f)).To(holds(`{}`))
		Expect(configured(web("{}", f), "db: {host: h}")).To(holds(`{"db":{"host":"h"}}`))
		f[valuesSchema] = "x-extend: {schema: config-values.yaml}"
		Expect(configured(web("{}", f), "db: {host: h}")).To(holds(`{"db":{"host":"h","port":5432}}`))
	})

	DescribeTable("get defaults", func(schema, static, want string) {
		Expect(web(static, files{valuesSchema: schema})).To(holds(want))
	},
		Entry("not over null", "properties: {a: {default: 1}, b: {default: false}, c: {default: null}}", "a: null", `{"a":null,"b":false}`),
		Entry("inside a default", "properties: {m: {default: {}, properties: {a: {default: 1}}}}", "{}", `{"m":{"a":1}}`),
		Entry("in items", "properties: {l: {items: {properties: {a: {default: 1}}}}}", "l: [{}, {a: 2}, 3]", `{"l":[{"a":1},{"a":2},3]}`),
		Entry("not from a tuple", "properties: {l: {items: [{properties: {a: {default: 1}}}]}}", "l: [{}]", `{"l":[{}]}`),
		Entry("not from the other keywords", "{additionalProperties: &s {properties: {a: {default: 1}}}, patternProperties: {m: *s}, allOf: [*s]}", "m: {}", `{"m":{}}`),
		Entry("through a schema that refers to itself", "properties: {a: {default: 1}, next: {$ref: '#'}}", "next: {}", `{"a":1,"next":{"a":1}}`),
	)
})

var _ = Describe("a values patch", func() {
	DescribeTable("applies", func(patch, want string) {
		Expect(patched(web("{l: [0, 1], m: {a: 1}}", nil), patch)).To(holds(want))
	},
		Entry("over a key", add("/web/m/a", "null"), `{"l":[0,1],"m":{"a":null}}`),
		Entry("to escaped keys", add("/web/m/~1~01", "2"), `{"l":[0,1],"m":{"/~1":2,"a":1}}`),
		Entry("inside a list", add("/web/l/1", "5"), `{"l":[0,5,1],"m":{"a":1}}`),
		Entry("at its end", add("/web/l/2", "5"), `{"l":[0,1,5],"m":{"a":1}}`),
		Entry("as a stream of operations and arrays", remove("/web/l/0")+"\r\n["+remove("/web/m")+"][]", `{"l":[1]}`),
		Entry("to the whole section", add("/web", `{"b": 1}`), `{"b":1}`),
		Entry("after a test", `{"op": "test", "path": "/web/m", "value": {"a": 1.0}}`+remove("/web/m"), `{"l":[0,1]}`),
	)

	DescribeTable("is refused whole", func(patch, message string) {
		s := web("{l: [0], a: "+secret+"}", nil)
		Expect(s.Patched(s, operations(add("/web/b", "1")+patch))).Error().To(says(message))
		Expect(s.Values()).To(Equal(yaml("{l: [0], a: " + secret + "}")))
	},
		Entry(nil, remove("/web/q"), "remove /web/q: there is nothing at that path"),
		Entry(nil, remove("/web/l/-"), "there is nothing"),
		Entry(nil, add("/web/q/r", "1"), "add /web/q/r: its parent is not"),
		Entry(nil, add("/web/a/r", "1"), "its parent is not"),
		Entry(nil, add("/web/l/2", "1"), "no such position"),
		Entry(nil, add("/web/l/00", "1"), "no such position"),
		Entry(nil, add("/web", "[]"), "must stay a map"),
		Entry(nil, remove("/web"), "must stay a map"),
		Entry(nil, `{"op": "test", "path": "/web/a", "value": 1}`, "the value there is another"),
		Entry(nil, add("/web/l/1", "1")+add("/web/l/-", "2")+add("/web/l/-", "3")+add("/web/l/4", "4"), "add /web/l/4: its place is gone"),
	)

	It("displaces what is stored at and below its paths, and nothing else", func() {
		s := patched(web("m: {}", nil), add("/web/mx", "1"), add("/web/m/x", "1"), add("/web/m", "{}"))
		Expect(stored(s)).To(Equal(`[{"op":"add","path":"/web/m","value":{}},{"op":"add","path":"/web/mx","value":1}]`))
		s = patched(s, remove("/web/mx")+`{"op": "test", "path": "/web/m", "value": {}}`)
		Expect(stored(s)).To(Equal(`[{"op":"add","path":"/web/m","value":{}},{"op":"remove","path":"/web/mx"}]`))
		Expect(s.WithoutPatch().Patch()).To(BeEmpty())
	})

	It("keeps only the last append", func() {
		Expect(patched(web("l: [0]", nil), add("/web/l/-", "1"), add("/web/l/-", "2"))).To(holds(`{"l":[0,2]}`))
	})

	It("is dropped unchecked if it changes nothing", func() {
		s := web("a: 1", files{valuesSchema: "type: object"})
		Expect(patched(s, add("/web/a", "1"), "", add("/web/b", "1")+remove("/web/b"))).To(BeIdenticalTo(s))
	})

	It("outranks the ConfigMap until its parent goes, and does not come back", func() {
		s := patched(configured(web("{}", nil), "m: {}"), add("/web/a", "5")+add("/web/m/x", "1"))
		s, dropped := s.WithConfig(yaml("a: 7"))
		Expect(dropped).To(Equal([]string{"/web/m/x"}))
		Expect(s).To(And(holds(`{"a":5}`), HaveField("ConfigJSON()", BeEquivalentTo(`{"a":7}`))))
		Expect(configured(s, "m: {}")).To(holds(`{"a":5,"m":{}}`))
	})

	It("is tried on what the hook read, and joins what is there now", func() {
		given := configured(web("{}", nil), "m: {}")
		now := patched(configured(given, "{}"), add("/web/a", "1"))
		Expect(now.Patched(given, operations(remove("/web/m")+add("/web/b", "2")))).To(holds(`{"a":1,"b":2}`))
		Expect(now.Patched(given, operations(remove("/web/a")))).Error().To(says("there is nothing"))
		Expect(now.Patched(given, operations(add("/web/m/x", "1")))).Error().To(says("its place is gone"))
	})

	It("cannot make a section grow without end", func() {
		half := `"` + strings.Repeat("x", 8<<20) + `"`
		s := patched(web("{}", nil), add("/web/a", half))
		Expect(s.Patched(s, operations(add("/web/b", half)))).Error().To(says("larger than 16 MiB"))
	})
})

var _ = Describe("a config patch", func() {
	var s *values.Section
	BeforeEach(func() {
		s = web("m: {}", files{configSchema: "{required: [token], properties: {token: {type: string}, m: {}}}"})
	})

	It("gives the new section, and says whether it is new", func() {
		config, changed, err := s.PatchedConfig(operations(add("/web/token", `"t"`)))
		Expect([]any{values.EncodeSection("web", config), changed, err}).To(Equal([]any{"token: t\n", true, nil}))
		_, changed, err = configured(s, "token: t").PatchedConfig(operations(add("/web/token", `"t"`)))
		Expect([]any{changed, err}).To(Equal([]any{false, nil}))
	})

	DescribeTable("is refused", func(patch, message string) {
		Expect(configured(s, "token: t").PatchedConfig(operations(patch))).Error().To(says(message))
	},
		Entry("below a static parent", add("/web/m/x", "1"), "its parent is not"),
		Entry("against the schema", add("/web/token", "1"), "web.token: is a number"),
		Entry("even if it leaves nothing", remove("/web/token"), "web.token: is missing"),
		Entry("past a ConfigMap's size", add("/web/token", `"`+strings.Repeat("x", 1<<20)+`"`), "1 MiB that a ConfigMap holds"),
	)
})

var _ = Describe("a patch file", func() {
	It("may mix flags with operations, for a global hook", func() {
		ops, flags, err := values.ParsePatch([]byte("\ufeff"+add("/webEnabled", "false")+add("/global/a", "1")+remove("/dbEnabled")), "global")
		Expect(err).NotTo(HaveOccurred())
		Expect(ops).To(Equal([]values.Operation{{Op: "add", Path: "/global/a", Value: 1.0}}))
		Expect(flags).To(Equal([]values.Flag{{Key: "web", Enabled: new(false)}, {Key: "db"}}))
	})

	quoted := fmt.Sprintf("%q", secret)
	DescribeTable("is refused", func(key, patch, message string) {
		Expect(values.ParsePatch([]byte(patch), key)).Error().To(says(message))
	},
		Entry(nil, "web", "\n[\n"+add("/web/a", "1")+",\n"+`{"op": "replace", "path": "/web/a", "value": `+quoted+`}]`, "line 4: replace /web/a: replace is not supported: use add"),
		Entry(nil, "web", `{"op": "move", "from": "/web/a", "path": "/web/b"}`, "use add, remove or test"),
		Entry(nil, "web", add("/global/a", quoted), "start the path with /web/"),
		Entry(nil, "web", add("/webEnabled", "true"), "only its own values"),
		Entry(nil, "global", add("/web/a", "1"), "start the path with /global/"),
		Entry(nil, "global", add("/webEnabled/a", "true"), "start the path with /global/"),
		Entry(nil, "global", add("/webEnabled", `"true"`), "without quotes"),
		Entry(nil, "web", add("web/a", "1"), "does not start with a slash"),
		Entry(nil, "web", add("/web/~", "1"), "bare ~"),
		Entry(nil, "web", `{"op": "add", "path": "/web/a"}`, `no "value"`),
		Entry(nil, "web", add("/web/a", "1e999"), "out of range"),
		Entry(nil, "web", quoted, "line 1: not an operation"),
		Entry(nil, "web", "[null]", "not an operation"),
		Entry(nil, "web", add("/web/a", secret), "line 1: not valid JSON"),
		Entry("too deep", "web", add("/web/a", strings.Repeat("[", 100)+strings.Repeat("]", 100)), "nested deeper than 100"),
		Entry("too many", "web", strings.Repeat(remove("/web/a"), 10_001), "more than 10000 operations"),
		Entry("too large", "web", strings.Repeat(" ", 16<<20+1), "larger than 16 MiB"),
	)
})

var _ = Describe("a very long stored patch", func() {
	It("forgets the removes that remove nothing, and keeps the others", func() {
		s := web("{a: 1, m: {}}", nil)
		for round := range 3 {
			var adds, removes strings.Builder
			for i := range 4000 {
				path := fmt.Sprintf("/web/m/%d-%d", round, i)
				adds.WriteString(add(path, "1"))
				removes.WriteString(remove(path))
			}
			if s = patched(s, adds.String(), removes.String()); round == 0 {
				s = patched(s, remove("/web/a"))
			}
		}
		Expect(s).To(holds(`{"m":{}}`))
		Expect(len(s.Patch())).To(BeNumerically("<=", 4001))
	})
})
