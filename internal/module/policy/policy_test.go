package policy_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/module/policy"
)

func TestPolicy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "policy")
}

var _ = DescribeTable("the last source with an opinion decides", func(sources policy.Sources, flags policy.Flags, want bool, why string) {
	on, said := sources.Decide("web", flags)
	Expect(on).To(Equal(want))
	Expect(said).To(HavePrefix(why))
},
	Entry("none", nil, policy.Flags{}, false, "nothing sets webEnabled"),
	Entry("a hook over the files", nil, policy.Flags{Static: new(false), Dynamic: new(true)}, true, "a global hook"),
	Entry("the ConfigMap over a hook", nil, policy.Flags{Dynamic: new(true), ConfigMap: new(false)}, false, "the ConfigMap"),
	Entry("in another order", policy.Sources{policy.ConfigMap, policy.Static}, policy.Flags{Static: new(true), ConfigMap: new(false)}, true, "a values.yaml"),
	Entry("of those in use", policy.Sources{policy.Static, policy.Script}, policy.Flags{ConfigMap: new(true)}, false, "nothing"),
)

var _ = It("lets the user's heritage replace the usual one", func() {
	Expect(policy.ObjectLabels(map[string]string{"team": "a"}, false)).To(Equal(map[string]string{"team": "a", "heritage": "addon-operator"}))
	Expect(policy.ObjectLabels(map[string]string{"heritage": "mine"}, true)).To(Equal(map[string]string{"heritage": "mine", policy.MaintenanceLabel: ""}))
})
