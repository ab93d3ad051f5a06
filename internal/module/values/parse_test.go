package values_test

import (
	"strings"
	"unicode/utf16"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/davit-operator/davit/internal/module/values"
)

var _ = Describe("the ConfigMap", func() {
	It("gathers the keys of each module, and reads yes as a boolean only in global", func() {
		Expect(values.ParseConfigMap(map[string]string{
			"global": "a: yes", "edgeProxy": "a: yes\nday: 2030-01-01", "edgeProxyEnabled": "false", "edgeProxyMaintenance": "",
			"web": "[1]", "dbEnabled": "true", "dbMaintenance": "noresourcereconciliation",
		})).To(Equal(&values.ConfigMap{Global: values.Map{"a": true}, Modules: map[string]values.Entry{
			"edgeProxy": {Values: values.Map{"a": "yes", "day": "2030-01-01"}, Enabled: new(false)},
			"web":       {Values: values.Map{}},
			"db":        {Enabled: new(true), Maintenance: true},
		}}))
	})

	It("tells an empty global from an absent one", func() {
		Expect(values.ParseConfigMap(nil)).To(HaveField("Global", BeNil()))
		Expect(values.ParseConfigMap(map[string]string{"global": "# none"})).To(HaveField("Global", Equal(values.Map{})))
	})

	DescribeTable("is malformed", func(key, text, message string) {
		Expect(values.ParseConfigMap(map[string]string{"db": "{}", key: text})).Error().To(And(says("key "+key+": "), says(message)))
	},
		Entry(nil, "webEnabled", "yes", `exactly "true" or "false"`),
		Entry(nil, "webEnabled", "true\n", "line break"),
		Entry(nil, "webMaintenance", secret, "NoResourceReconciliation"),
		Entry(nil, "edge-proxyEnabled", "true", "write edgeProxyEnabled"),
		Entry(nil, "Enabled", "true", "names no module"),
		Entry(nil, "web", "", "write {}"),
		Entry(nil, "web", "false", "with the key webEnabled"),
		Entry(nil, "web", "password:"+secret, "a space after each colon"),
		Entry(nil, "web", "a: 1\nb: '"+secret, "line 2"),
		Entry(nil, "web", "a: *"+secret, "names no anchor"),
		Entry(nil, "web", "a: 1\n---\na: 2", "line 3: a second document"),
		Entry(nil, "web", "a:\n\tb: "+secret, "line 2 is indented with a tab"),
		Entry(nil, "web", "a:\u00a0"+secret+"\nb: 1", "line 1 has a no-break space"),
		Entry(nil, "web", "a:\n\u00a0\u00a0b: 1", "line 2: it is indented with no-break spaces"),
		Entry(nil, "web", "```yaml\na: 1\n```", "line 1 is a fence of Markdown"),
		Entry(nil, "web", "a: .nan", "no such number"),
		Entry(nil, "web", "a: &a [*a]", "refers to itself"),
		Entry(nil, "global", "[1]", "it is a list"),
	)

	It("gets YAML as people write it", func() {
		config := yaml(`{big: 1000000, word: "no", digits: "1", list: [1.5, {a: null}], text: "a\nb\n", none: {}}`)
		Expect(values.EncodeSection("web", config)).To(Equal(
			"big: 1000000\ndigits: \"1\"\nlist:\n- 1.5\n- a: null\nnone: {}\ntext: |\n  a\n  b\nword: \"no\"\n"))
		Expect(values.EncodeSection("web", nil)).To(Equal("{}\n"))
	})
})

func inUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

var _ = Describe("a values file", func() {
	parse := func(text string) *values.File {
		GinkgoHelper()
		file, _, err := values.ParseFile("values.yaml", []byte(text))
		Expect(err).NotTo(HaveOccurred())
		return file
	}
	const clean = "webEnabled: true\nweb:\n  up: true\n  text: |\n    é\n"

	DescribeTable("gives the same in any form", func(text string) {
		Expect(parse(text).Section("web")).To(Equal(values.Map{"up": true, "text": "é\n"}))
		Expect(parse(text).Enabled("web")).To(HaveValue(BeTrue()))
	},
		Entry("clean", clean),
		Entry("from Windows", "\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n")),
		Entry("in UTF-16", inUTF16(clean)),
		Entry("between markers", "---\n# head\n---\n"+clean+"...\n---\n"),
		Entry("in YAML 1.1", strings.ReplaceAll(clean, "true", "Yes")),
		Entry("with anchors", "base: &base {up: &t true, text: x}\nwebEnabled: *t\nweb: {<<: *base, text: \"é\\n\"}"),
		Entry("as JSON", "{\n\t\"webEnabled\": true,\n\t\"web\": {\"up\": true, \"text\": \"\\u00e9\\n\"}\n}"),
	)

	It("has the keys that Helm reads in it, with a warning where those are not as written", func() {
		text := []byte("web: {on: a, 'off': b, 010: c, 1.10: d, 80: e}")
		var helms struct {
			Web values.Map `json:"web"`
		}
		Expect(k8syaml.Unmarshal(text, &helms)).To(Succeed())
		file, warnings, err := values.ParseFile("f", text)
		Expect(err).NotTo(HaveOccurred())
		Expect(file.Section("web")).To(Equal(helms.Web))
		Expect(warnings).To(HaveExactElements(HavePrefix(`f: line 1: the key on is read as "true"`), ContainSubstring(`"8"`), ContainSubstring(`"1.1"`)))
	})

	It("may be empty or missing", func() {
		for _, file := range []*values.File{parse("# nothing"), nil} {
			Expect(file.Section("web")).To(BeNil())
			Expect(file.Enabled("web")).To(BeNil())
			Expect(file.Strays(nil)).To(BeEmpty())
		}
	})

	It("needs a map and a boolean", func() {
		file := parse("web:\nwebEnabled: 'true'")
		Expect(file.Section("web")).Error().To(says("values.yaml: line 1: web is null"))
		Expect(file.Enabled("web")).Error().To(says("values.yaml: line 2: webEnabled is a string"))
	})

	It("is warned of for what does not count", func() {
		file, warnings, err := values.ParseFile("f", []byte("global: {a: 1, a: 2}\nedge-proxy: {}\nanchors: {}\ndbEnabled: true\nedgeProxyEnabled: true\n---\nb: 1"))
		Expect(err).NotTo(HaveOccurred())
		Expect(append(warnings, file.Strays([]string{"edgeProxy"})...)).To(HaveExactElements(
			HavePrefix("f: line 7: a second document"), HavePrefix("f: line 1: a is given twice"),
			`f: line 2: edge-proxy is of no module: did you mean "edgeProxy"?`, "f: line 4: dbEnabled is of no module: remove it"))
	})
})
