package quarks_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/davit-operator/davit/internal/quarks"
)

func TestQuarks(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Quarks")
}

var _ = Describe("the CRD", func() {
	root := quarks.CRD().Spec.Versions[0].Schema.OpenAPIV3Schema

	DescribeTable("has each field of the types, and no other",
		func(name string, of reflect.Type) {
			Expect(root.Properties[name].Properties).To(HaveLen(of.NumField()))
			for i := range of.NumField() {
				field, _, _ := strings.Cut(of.Field(i).Tag.Get("json"), ",")
				Expect(root.Properties[name].Properties).To(HaveKey(field))
			}
		},
		Entry(nil, "spec", reflect.TypeFor[quarks.Spec]()),
		Entry(nil, "status", reflect.TypeFor[quarks.Status]()),
	)

	It("describes every field, and prunes nothing within the template", func() {
		var visit func(path string, schema *apiextensionsv1.JSONSchemaProps)
		visit = func(path string, schema *apiextensionsv1.JSONSchemaProps) {
			if strings.HasPrefix(path, ".spec.template") && schema.Type == "object" {
				Expect(schema.XPreserveUnknownFields).To(HaveValue(BeTrue()), path)
			}
			for name, field := range schema.Properties {
				Expect(field.Description).NotTo(BeEmpty(), path+"."+name)
				visit(path+"."+name, &field)
			}
			if schema.Items != nil {
				visit(path, schema.Items.Schema)
			}
			if schema.AdditionalProperties != nil {
				visit(path, schema.AdditionalProperties.Schema)
			}
		}
		visit("", root)
	})
})

const both = `"statefulset.kubernetes.io/pod-name": "x", "` + quarks.LabelName + `": "x"`

var _ = DescribeTable("a pod's ordinal",
	func(name, labels, want string) {
		patch, err := quarks.MutatePod(fmt.Appendf(nil, `{"metadata": {"name": %q, "labels": {%s}}}`, name, labels))
		Expect(err).NotTo(HaveOccurred())
		if want == "" {
			Expect(patch).To(BeNil())
			return
		}
		Expect(patch).To(MatchJSON(`[{"op": "add", "path": "/metadata/labels/quarks.cloudfoundry.org~1pod-ordinal", "value": "` + want + `"}]`))
	},
	Entry("is the number after the last dash", "web-z1-12", both, "12"),
	Entry("replaces a wrong one", "web-0", both+`, "`+quarks.LabelPodOrdinal+`": "7"`, "0"),
	Entry("is not set twice", "web-7", both+`, "`+quarks.LabelPodOrdinal+`": "7"`, ""),
	Entry("needs both labels", "web-1", `"statefulset.kubernetes.io/pod-name": "x"`, ""),
	Entry("needs a dash", "12", both, ""),
	Entry("needs 32 bits to be enough", "web-2147483648", both, ""),
)

func statefulSet(enabled, template, strategy string, replicas, existing int) []byte {
	return fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}, "spec": {"replicas": %d, "template": {%s}, "updateStrategy": {%s}}, "status": {"replicas": %d}}`,
		quarks.AnnotationCanaryEnabled, enabled, replicas, template, strategy, existing)
}

const bounded = `"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 2}`

var _ = DescribeTable("a StatefulSet",
	func(object, old []byte, state quarks.State, strategy string) {
		body, err := quarks.MutateStatefulSet(object, old, time.Unix(99, 0))
		Expect(err).NotTo(HaveOccurred())
		if state == "" {
			Expect(body).To(BeNil())
			return
		}
		patch, err := jsonpatch.DecodePatch(body)
		Expect(err).NotTo(HaveOccurred())
		patched, err := patch.Apply(object)
		Expect(err).NotTo(HaveOccurred())
		var got struct {
			Metadata struct{ Annotations map[string]string }
			Spec     struct{ UpdateStrategy json.RawMessage }
		}
		Expect(json.Unmarshal(patched, &got)).To(Succeed())
		Expect(got.Metadata.Annotations).To(Equal(map[string]string{
			quarks.AnnotationCanaryEnabled: "true", quarks.AnnotationState: string(state), quarks.AnnotationStartTime: "99"}))
		Expect(got.Spec.UpdateStrategy).To(MatchJSON(`{"type": "RollingUpdate", "rollingUpdate": {` + strategy + `}}`))
	},
	Entry("that is new starts with all its pods", statefulSet("true", "", `"type": "OnDelete"`, 3, 0), nil, quarks.CanaryUpscale, `"partition": 0`),
	Entry("keeps the pods that exist from a new template, even if only an unknown field differs",
		statefulSet("true", `"future": 1`, bounded, 4, 0), statefulSet("true", "", "", 2, 2), quarks.Pending, `"partition": 2, "maxUnavailable": 2`),
	Entry("or those that are to stay", statefulSet("true", `"a": 1`, "", 1, 3), statefulSet("true", "", "", 3, 3), quarks.Pending, `"partition": 1`),
	Entry("passes with the same template", statefulSet("true", "", "", 4, 2), statefulSet("true", "", "", 2, 2), quarks.State(""), ""),
	Entry("passes unless it asks", statefulSet("True", "", "", 4, 2), nil, quarks.State(""), ""),
)

// FuzzMutations demands an error, no patch, or one in JSON.
func FuzzMutations(f *testing.F) {
	f.Add(statefulSet("true", "", bounded, 1, 0), statefulSet("true", `"a": 1`, "", 1, 1))
	f.Add([]byte(`{"metadata": {"name": "a-1", "labels": {`+both+`}}}`), []byte("null"))
	f.Add([]byte(`[]`), []byte(`{}`))
	f.Fuzz(func(t *testing.T, object, old []byte) {
		check := func(patch []byte, err error) {
			if patch != nil && (err != nil || !json.Valid(patch) || !json.Valid(object)) {
				t.Fatalf("%q with %v", patch, err)
			}
		}
		check(quarks.MutatePod(object))
		check(quarks.MutateStatefulSet(object, old, time.Unix(0, 0)))
	})
}
