package patchfile_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/internal/hook/patchfile"
)

func TestPatchfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "patchfile")
}

const (
	create = `{"operation":"Create","object":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","namespace":"n"}}}`
	merge  = `{"operation":"MergePatch","kind":"cm","namespace":"n","name":"a","mergePatch":{"data":{"k":null}}}`
	target = "kind: Secret\nname: a\n"
)

func parse(text string) []patchfile.Operation {
	GinkgoHelper()
	operations, err := patchfile.Parse([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return operations
}

var _ = Describe("a patch file", func() {
	DescribeTable("case 21: gives its operations in order",
		func(text string) {
			Expect(parse(text)).To(Equal([]patchfile.Operation{
				{Verb: patchfile.Create, APIVersion: "v1", Kind: "ConfigMap", Namespace: "n", Name: "a", Object: map[string]any{
					"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a", "namespace": "n"},
				}},
				{Verb: patchfile.MergePatch, Kind: "cm", Namespace: "n", Name: "a", Patch: []byte(`{"data":{"k":null}}`)},
			}))
		},
		Entry("as a JSON stream", create+merge),
		Entry("with a byte order mark and CRLF", "\ufeff"+create+"\r\n"+merge+"\r\n"),
		Entry("as YAML with empty documents", "---\n"+create+"\n---\n# nothing\n---\n"+merge+"\n---\n"),
		Entry("with an unknown key, and one in another case", create+strings.Replace(merge, `"kind"`, `"note":1,"Kind"`, 1)),
	)

	It("has no operations when blank", func() { Expect(parse(" \n")).To(BeEmpty()) })

	DescribeTable("case 22: gives an object in the types of the unstructured package",
		func(object string) {
			Expect(parse(`{"operation": "CreateOrUpdate", "object": ` + object + "}")[0].Object).To(Equal(
				map[string]any{"kind": "Thing", "count": int64(1<<53 + 1), "ratio": 0.5}))
		},
		Entry("JSON", `{"kind":"Thing","count":9007199254740993,"ratio":0.5}`),
		Entry("YAML", `{kind: Thing, count: 9007199254740993, ratio: 0.5}`),
		Entry("a string of JSON", `"{\"kind\":\"Thing\",\"count\":9007199254740993,\"ratio\":0.5}"`),
		Entry("a string of YAML", `"kind: Thing\ncount: 9007199254740993\nratio: 0.5"`),
	)

	DescribeTable("reads",
		func(text, key string, want any) { Expect(parse(text)).To(ConsistOf(HaveField(key, want))) },
		Entry("a name that looks like a number", "operation: Delete\nkind: cm\nname: 1.10", "Name", "1.10"),
		Entry("no subresource for a deletion", target+"operation: DeleteNonCascading\nsubresource: status", "Subresource", ""),
		Entry("an object that has no name yet", "operation: Create\nobject: {kind: Job, metadata: {generateName: a-}}", "Name", ""),
		Entry("yes as text in a patch", target+"operation: MergePatch\nmergePatch: {a: yes}", "Patch", MatchJSON(`{"a":"yes"}`)),
		Entry("yes as true in a string", target+"operation: MergePatch\nmergePatch: 'a: yes'", "Patch", MatchJSON(`{"a":true}`)),
		Entry("a leading remove", target+"operation: JSONPatch\njsonPatch: [{op: remove, path: /a}]", "Patch", MatchJSON(`[{"op":"remove","path":"/a"}]`)),
		Entry("a null value, and any later step", target+"operation: JSONPatch\njsonPatch: [{op: add, path: /a, value: null}, {}]", "Patch", HaveSuffix(",{}]")),
		Entry("case 22: a filter", target+"operation: JQPatch\njqFilter: .", "Filter.String()", "."),
		Entry("a subresource with a slash", target+"operation: JQPatch\njqFilter: .\nsubresource: /status", "Subresource", "status"),
		Entry("ignoreMissingObject", target+"operation: JQPatch\njqFilter: .\nignoreMissingObject: yes", "IgnoreMissing", true),
		Entry("ignoreHookError for the status", target+"operation: JQPatch\njqFilter: .\nsubresource: status\nignoreHookError: true", "DespiteFailure", true),
		Entry("ignoreHookError for nothing else", target+"operation: JQPatch\njqFilter: .\nignoreHookError: true", "DespiteFailure", false),
	)

	DescribeTable("is refused whole, and not quoted",
		func(text, want string) {
			operations, err := patchfile.Parse([]byte(text))

			Expect(operations).To(BeEmpty())
			Expect(err).To(MatchError(And(HavePrefix("its patch file: "), ContainSubstring(want), Not(ContainSubstring("hunter2")))))
		},
		Entry("case 21: a second document with no name", create+"\n"+strings.Replace(merge, `"name":"a",`, "", 1), "document 2 (line 2): name is missing"),
		Entry("an array", "["+create+"]", "it is a list"),
		Entry("text", "hunter2", "it is a string"),
		Entry("broken JSON", create+"\n"+`{"operation": hunter2"}`, "line 2: not valid JSON"),
		Entry("broken YAML", create+"\n---\na: b: hunter2", "document 2: not valid YAML or JSON: line 3"),
		Entry("documents that run together", "operation: Delete\n"+target+"operation: Delete\n"+target, "--- between"),
		Entry("no operation", target, "operation is missing"),
		Entry("a misspelt operation", target+"operation: JsonPatch", "did you mean JSONPatch?"),
		Entry("an unknown operation", target+"operation: hunter2", "use one of Create,"),
		Entry("a misspelt key", target+"operation: MergePatch\nmergepach: {a: hunter2}", `is "mergepach" a misspelling`),
		Entry("an empty patch", target+"operation: MergePatch\nmergePatch: {}", "mergePatch is empty"),
		Entry("an empty list", target+"operation: JSONPatch\njsonPatch: []", "jsonPatch is empty"),
		Entry("a patch of the wrong shape", target+"operation: MergePatch\nmergePatch: [hunter2]", "holds a list"),
		Entry("a string that holds no object", "operation: Create\nobject: hunter2", "object holds a string"),
		Entry("a broken string", "operation: Create\nobject: 'a: *hunter2'", "in the string of object"),
		Entry("an object with no kind", "operation: Create\nobject: {data: hunter2}", "object.kind is missing"),
		Entry("a number as an object's name", "operation: Create\nobject: {kind: a, metadata: {name: 1}}", "object.metadata.name is a number"),
		Entry("a step with no path", target+"operation: JSONPatch\njsonPatch: [{op: add, value: hunter2}]", "needs op and path"),
		Entry("an add with no value", target+"operation: JSONPatch\njsonPatch: [{op: add, path: /a}]", "value is missing"),
		Entry("a broken filter", target+"operation: JQPatch\njqFilter: .a = hunter2", "jqFilter: not valid jq"),
		Entry("a flag that is none", target+"operation: JQPatch\njqFilter: .\nignoreMissingObject: hunter2", "write true or false"),
		Entry("a path as a subresource", target+"operation: JQPatch\njqFilter: .\nsubresource: a/b", "several parts"),
		Entry("too many documents", strings.Repeat("{}", 50_001), "more than 50000 documents"),
		Entry("too many bytes", strings.Repeat(" ", 16<<20+1), "larger than 16 MiB"),
	)
})

func FuzzParse(f *testing.F) {
	f.Add([]byte(create + merge))
	f.Add([]byte(target + "operation: JSONPatch\njsonPatch: [&a {op: remove, path: /a}, {<<: *a}]\n---\n"))
	f.Add([]byte(target + "operation: JQPatch\njqFilter: .a = 1\nsubresource: /status\nignoreHookError: true"))
	f.Add([]byte("operation: CreateIfNotExists\nobject: |\n  kind: Job\n  spec: {a: 0x1, b: [1.5, yes, 2026-01-01]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		g := NewWithT(t)
		operations, err := patchfile.Parse(data)
		g.Expect(err == nil || operations == nil).To(BeTrue())
		for _, op := range operations {
			g.Expect(op.Kind).NotTo(BeEmpty())
			switch op.Verb {
			case patchfile.Create, patchfile.CreateIfNotExists, patchfile.CreateOrUpdate:
				g.Expect(runtime.DeepCopyJSON(op.Object)).NotTo(BeEmpty()) // it panics at a foreign type
				continue
			case patchfile.MergePatch, patchfile.JSONPatch:
				g.Expect(json.Valid(op.Patch)).To(BeTrue())
			case patchfile.JQPatch:
				g.Expect(op.Filter).NotTo(BeNil())
			default:
				g.Expect(op.Verb).To(BeElementOf(patchfile.Delete, patchfile.DeleteInBackground, patchfile.DeleteNonCascading))
			}
			g.Expect(op.Name).NotTo(BeEmpty())
		}
	})
}
