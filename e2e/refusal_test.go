//go:build e2e

package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const frozenMessage = "this workload is frozen"

var _ = It("retries a workload whose writes are refused, alone, until they are allowed", func() {
	web, installed, davit := adopted()
	frozen := deploy(deployment, web.namespace, "frozen")
	frozen.awaitAdoption()
	thaw := freeze(frozen, installed)

	frozen.setMode("second")
	Eventually(frozen.events).WithArguments("WriteRefused").Should(ContainElement(And(
		HaveField("Type", corev1.EventTypeWarning), HaveField("Message", ContainSubstring(frozenMessage)))))
	web.setMode("second")
	web.awaitPods("second")
	Expect(frozen.rollouts()).To(BeZero())
	Expect(frozen.restartEvents()).To(BeEmpty())
	davit.awaitReady()

	thaw()

	frozen.expectToSettle(1, "second")
	Expect(web.rollouts()).To(Equal(1))
	davit.awaitRestartCount(deployment, 2)
})

var _ = DescribeTable("a missing permission is named with its fix, and granting it is enough", func(missing permission) {
	web := deploy(deployment, newNamespace(), "web")
	a := installWithout(missing, web.namespace)

	davit := a.launch()

	davit.awaitLog(`forbidden`, `add the rule .*\[`+missing.resource+`\].*\[`+missing.verb+`\].* Role `)
	if missing.verb != "patch" { // Only a write finds that one out.
		davit.awaitUnready(missing.verb, missing.resource)
	}
	a.grant(metav1.NamespaceAll, missing)
	davit.awaitReady()
	web.awaitAdoption()
},
	Entry("list secrets", permission{"list", "", "secrets"}),
	Entry("watch configmaps", permission{"watch", "", "configmaps"}),
	Entry("create secrets", permission{"create", "", "secrets"}),
	Entry("patch deployments", permission{"patch", "apps", "deployments"}),
)

// freeze has an admission policy refuse the account's writes to a Deployment, and waits until it does.
func freeze(w workload, a account) (thaw func()) {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Name: a.user}
	create(&admissionv1.ValidatingAdmissionPolicy{ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{{
			ResourceNames: []string{w.name},
			RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
			},
		}}},
		Validations: []admissionv1.Validation{{
			Expression: fmt.Sprintf("request.userInfo.username != %q", a.user), Message: frozenMessage,
		}},
	}})
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: meta.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}}
	create(binding)

	asDavit := must(client.New(a.config, client.Options{}))
	Eventually(func() error {
		return asDavit.Patch(ctx, w.manifest(), client.RawPatch(types.MergePatchType, []byte("{}")), client.DryRunAll)
	}).Should(MatchError(ContainSubstring(frozenMessage)))
	return func() { Expect(admin.Delete(ctx, binding)).To(Succeed()) }
}
