package review

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/port"
)

var _ = Describe("an admission review", func() {
	admit := func(ask Ask) (Reply, error) {
		return policies().Admit("/hooks/pods-acme-io", []byte(admissionReview), ask)
	}
	denied := func(code int, message string) string {
		return fmt.Sprintf(`{"uid": "u1", "allowed": false, "status": {"metadata": {}, "code": %d, "message": %q}}`, code, message)
	}

	It("reaches the binding of its path with the request alone, and is answered in its own version", func() {
		var got port.Asked
		reply, err := policies().Admit("//hooks/labels-acme-io/", []byte(admissionReview), func(call port.Asked) (port.Respond, error) {
			got = call
			return port.Respond{Response: []byte(`{"allowed": true}`)}, nil
		})

		Expect(got).To(Equal(port.Asked{Hook: "policy.sh", Binding: 2, Review: []byte(`{"request":{"uid":"u1","object":{"a":"<1>","n":9007199254740993}}}`)}))
		Expect(reply.Body, err).To(MatchJSON(`{"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1beta1", "response": {"uid": "u1", "allowed": true}}`))
	})

	DescribeTable("is answered from the response file", func(file, response, problem string) {
		reply, err := admit(writes(file))

		Expect(responseOf(reply, err)).To(MatchJSON(response))
		Expect(reply.Problem).To(MatchRegexp(problem))
	},
		Entry("allowed, without the message", `{"allowed": true, "message": "fine"}`, `{"uid": "u1", "allowed": true}`, "^$"),
		Entry("denied", `{"message": "no"}`, denied(403, "no"), "^$"),
		Entry("by its first value", "\ufeff"+`{"message": "no"} {"allowed": true} and more`, denied(403, "no"), "^$"),
		Entry("with warnings and a patch", `{"allowed": true, "warnings": ["w"], "patch": "W1\n0="}`,
			`{"uid": "u1", "allowed": true, "warnings": ["w"], "patch": "W10=", "patchType": "JSONPatch"}`, "^$"),
		Entry("denied with warnings", `{"warnings": ["w"], "patch": ""}`,
			`{"uid": "u1", "allowed": false, "warnings": ["w"], "status": {"metadata": {}, "code": 403}}`, "^$"),
		Entry("with raw line breaks in its strings", "{\n\"message\": \"a \\\"\n\tb\\\\\"\n}", denied(403, "a \"\n\tb\\"), "^$"),
		Entry("empty", "", denied(500, "handle AdmissionReview: hook task prop error"), "policy.sh wrote nothing"),
		Entry("blank", "\n", denied(403, "Hook failed"), "policy.sh.*ends before"),
		Entry("with a string for allowed", `{"allowed": "true"}`, denied(403, "Hook failed"), `policy.sh.*"allowed" has the wrong type`),
		Entry("with a plain patch", `{"allowed": true, "patch": [{"op": "add"}]}`, denied(403, "Hook failed"), "patch in base64"),
		Entry("with a patch that is not base64", `{"allowed": true, "patch": "[]"}`, denied(403, "Hook failed"), "patch in base64"),
	)

	It("is denied when the run fails", func() {
		Expect(responseOf(admit(fails))).To(MatchJSON(denied(403, "Hook failed")))
	})

	It("is denied at a path that no binding has", func() {
		Expect(responseOf(policies().Admit("/hooks/old/one", []byte(admissionReview), nil))).
			To(MatchJSON(denied(500, "handle AdmissionReview: no hook found for 'hooks' 'old/one'")))
	})

	It("has no reply when its caller has gone", func() {
		Expect(admit(func(port.Asked) (port.Respond, error) { return port.Respond{}, context.Canceled })).Error().To(MatchError(context.Canceled))
	})

	DescribeTable("is refused, as is a conversion review", func(body, cause string) {
		for _, answer := range []func(string, []byte, Ask) (Reply, error){policies().Admit, policies().Convert} {
			Expect(answer("/hooks/pods-acme-io", []byte(body), nil)).Error().To(And(MatchError(ErrBadReview), MatchError(ContainSubstring(cause))))
		}
	},
		Entry("without JSON", "request", "not JSON"),
		Entry("without a request", `{"request": null}`, `no "request"`),
		Entry("with a list for its request", `{"request": []}`, "not a JSON object"),
	)
})

var _ = It("CheckFiles takes empty files, and names the one that is unusable", func() {
	Expect(CheckFiles(nil, nil)).To(Succeed())
	Expect(CheckFiles([]byte(`{"allowed": 1}`), nil)).To(MatchError(ContainSubstring("ADMISSION_RESPONSE_PATH")))
	Expect(CheckFiles([]byte("{}"), []byte("done"))).To(MatchError(ContainSubstring("CONVERSION_RESPONSE_PATH is unusable: it is not JSON")))
})
