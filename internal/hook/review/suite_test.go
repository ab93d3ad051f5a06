package review

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
)

func TestReview(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Review")
}

const (
	admissionReview = `{"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1beta1", "request": {"uid": "u1", "object": {"a": "<1>", "n": 9007199254740993}}}`
	crd             = "crons.acme.io"
)

func policies() *Routes {
	return Route([]*config.Hook{{Name: "policy.sh", Bindings: []*config.Binding{
		{Type: config.Kubernetes, Name: "pods"},
		{Type: config.Validating, Name: "pods.acme.io", Admission: &config.Admission{}},
		{Type: config.Mutating, Name: "labels.acme.io", Admission: &config.Admission{}},
	}}})
}

// converter takes versions in pairs.
func converter(name string, versions ...string) *config.Hook {
	converts := &config.Converts{CRD: crd}
	for ; len(versions) > 0; versions = versions[2:] {
		converts.Rules = append(converts.Rules, config.Rule{From: versions[0], To: versions[1]})
	}
	return &config.Hook{Name: name, Bindings: []*config.Binding{{Type: config.Conversion, Converts: converts}}}
}

func writes(file string) Ask {
	return func(port.Asked) (port.Respond, error) { return port.Respond{Response: []byte(file)}, nil }
}

func fails(port.Asked) (port.Respond, error) { return port.Respond{Problem: "exit status 1"}, nil }

func responseOf(reply Reply, err error) string {
	GinkgoHelper()
	var body struct{ Response json.RawMessage }
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(reply.Body, &body)).To(Succeed())
	return string(body.Response)
}
