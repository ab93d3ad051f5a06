package review

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/davit-operator/davit/internal/hook/config"
)

// Whatever a hook writes, the API server gets a reply that it can read, and a file with a problem lets nothing pass.
func FuzzResponseFile(f *testing.F) {
	for _, seed := range []string{
		"", "null", "[", `{"allowed":true,"warnings":["w"],"patch":"W10="}`, `{"allowed":true,"message":1}`, `{"message":"\ud800"} x`,
		`{"failedMessage":"no"}`, `{"convertedObjects":[{"apiVersion":"acme.io/v3"}]}`, `{"convertedObjects":[null,1]}`,
	} {
		f.Add(seed)
	}
	admissions, conversions := policies(), Route([]*config.Hook{converter("h", "v1", "v2", "v2", "v3")})
	f.Fuzz(func(t *testing.T, file string) {
		g := NewWithT(t)
		var admitted admissionv1.AdmissionReview
		reply, err := admissions.Admit("/hooks/pods-acme-io", []byte(admissionReview), writes(file))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Unmarshal(reply.Body, &admitted)).To(Succeed())
		verdict := admitted.Response
		g.Expect(verdict.UID).To(BeEquivalentTo("u1"))
		g.Expect(verdict.Result == nil).To(Equal(verdict.Allowed))
		g.Expect(verdict.PatchType == nil).To(Equal(len(verdict.Patch) == 0))
		g.Expect(verdict.Allowed && reply.Problem != "").To(BeFalse())

		var converted struct{ Response conversionResponse }
		reply, err = conversions.Convert("/"+crd, toV3("v1"), writes(file))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Unmarshal(reply.Body, &converted)).To(Succeed())
		if result := converted.Response; reply.Problem == "" {
			g.Expect(result.Result.Status).To(Equal("Success"))
			g.Expect(result.Objects).To(HaveLen(1))
			g.Expect(versions(result.Objects)).To(ConsistOf("acme.io/v3"))
		} else {
			g.Expect(result.Result).To(And(HaveField("Status", "Failure"), HaveField("Message", Not(BeEmpty()))))
		}
	})
}
