package catalog_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/module/catalog"
)

func TestCatalog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Catalog")
}

var _ = DescribeTable("a folder's name gives a name and an order", func(folder, name string, order int) {
	Expect(catalog.Named(folder, 7)).To(And(HaveField("Name", name), HaveField("Order", order)))
},
	Entry(nil, "010-k8s-audit", "k8s-audit", 10), Entry(nil, "zed", "zed", 7), Entry(nil, "000-3scale", "3scale", 0),
	Entry(nil, "2147483647-a", "a", 2147483647), Entry(nil, "2147483648-a", "a", 7),
)

var _ = DescribeTable("a folder's name is refused", func(folder, message string) {
	_, err := catalog.Named(folder, 1)
	Expect(err).To(MatchError(HaveSuffix(message)))
},
	Entry(nil, "010-app-2", "call the module app2"), Entry(nil, "My_App", "call the module my-app"),
	Entry(nil, "010-global", "rename the module"), Entry(nil, "010-_", "as in 010-web"),
)

const head = "apiVersion: davit.dev/v1\nkind: Module\n"

var known = []string{"cert-manager", "db", "on"}

var _ = Describe("davit.yaml", func() {
	DescribeTable("is read", func(text string, want catalog.Manifest) {
		Expect(catalog.ParseManifest("davit.yaml", []byte(text), known)).To(Equal(want))
	},
		Entry(nil, head, catalog.Manifest{}),
		Entry(nil, head+"dependsOn: []", catalog.Manifest{Declared: true}),
		Entry(nil, "\ufeff---\r\n"+head+"dependsOn: [on, db, db]\r\ndrift: repair\r\n---\r\n",
			catalog.Manifest{Declared: true, DependsOn: []string{"db", "on"}, Drift: catalog.RepairDrift}),
	)

	DescribeTable("is refused", func(text, message string) {
		Expect(catalog.ParseManifest("davit.yaml", []byte(text), known)).Error().To(MatchError(And(HavePrefix("davit.yaml: "), ContainSubstring(message))))
	},
		Entry(nil, "", "holds no map"),
		Entry(nil, "kind: Module", "a key is missing"),
		Entry(nil, "apiVersion: v2\nkind: Module", "write one of davit.dev/v1"),
		Entry(nil, head+"dependson: []", `line 3: dependson is an unknown key: did you mean "dependsOn"?`),
		Entry(nil, head+"dependsOn:", "or [] to wait for none"),
		Entry(nil, head+"dependsOn: [{name: db}]", "is no name"),
		Entry(nil, head+"dependsOn:\n- certManager", `line 4: dependsOn names "certManager", and there is no such module: did you mean "cert-manager"?`),
		Entry(nil, head+"drift: true", "write one of report, repair, ignore"),
		Entry(nil, head+"drift: report\ndrift: repair", "given twice"),
		Entry(nil, head+"---\n"+head, "a second document"),
	)
})

var _ = Describe("modules wait", func() {
	module := func(name string, order int) *catalog.Module { return &catalog.Module{Name: name, Order: order} }
	declaring := func(name string, order int, after ...string) *catalog.Module {
		return &catalog.Module{Name: name, Order: order, Declared: true, After: after}
	}

	It("for all of a lower order, unless they name their own", func() {
		modules := []*catalog.Module{module("a", 1), module("b", 1), declaring("c", 2, "e"), module("d", 2), declaring("e", 3)}
		Expect(catalog.Link(modules)).To(Succeed())
		var after []string
		for _, m := range modules {
			after = append(after, strings.Join(m.After, " "))
		}
		Expect(after).To(Equal([]string{"", "", "e", "a b", ""}))
	})

	It("never in a cycle", func() {
		Expect(catalog.Link([]*catalog.Module{declaring("a", 1, "b"), declaring("b", 2, "b")})).
			To(MatchError("modules wait for each other: b depends on b by its davit.yaml: remove a name from a dependsOn"))
		Expect(catalog.Link([]*catalog.Module{declaring("a", 1, "b"), module("b", 2)})).
			To(MatchError(ContainSubstring("a depends on b by its davit.yaml, and b comes after a by its order: give b a lower order")))
	})
})

const crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.example.com}\nspec: {big: 9007199254740993}\n"

var _ = Describe("a file of CRDs", func() {
	It("may hold several, and empty documents", func() {
		Expect(catalog.ParseCRDs("crds/a.yaml", []byte("---\n"+crd+"---\n# none\n---\n"+strings.Replace(crd, "as.", "bs.", 1)))).To(HaveExactElements(
			HaveField("JSON", ContainSubstring("9007199254740993")), And(HaveField("Name", "bs.example.com"), HaveField("File", "crds/a.yaml"))))
	})

	DescribeTable("is refused", func(old, replacement, message string) {
		Expect(catalog.ParseCRDs("crds/a.yaml", []byte(crd+"---\n"+strings.Replace(crd, old, replacement, 1)))).Error().
			To(MatchError(HavePrefix("crds/a.yaml: " + message)))
	},
		Entry(nil, "CustomResourceDefinition", "Secret", "line 6: this is no CustomResourceDefinition"),
		Entry("a list", crd, "- a", "line 6: this is no CustomResourceDefinition"),
		Entry(nil, "/v1", "/v1beta1", "line 6: its apiVersion"),
		Entry(nil, "name:", "nam:", "line 6: it has no metadata.name"),
		Entry(nil, "}", "", "not valid YAML"),
	)
})

func FuzzManifest(f *testing.F) {
	f.Add(head + "dependsOn: [db]\ndrift: ignore")
	f.Fuzz(func(t *testing.T, text string) {
		m, _ := catalog.ParseManifest("davit.yaml", []byte(text), known)
		for _, name := range m.DependsOn {
			if !m.Declared || !slices.Contains(known, name) {
				t.Fatalf("it gives %+v", m)
			}
		}
	})
}

func FuzzCRDs(f *testing.F) {
	f.Add(crd + "---\n" + crd)
	f.Fuzz(func(t *testing.T, text string) {
		crds, _ := catalog.ParseCRDs("crds/a.yaml", []byte(text))
		for _, c := range crds {
			if c.Name == "" || !json.Valid(c.JSON) {
				t.Fatalf("it gives %+v", c)
			}
		}
	})
}
