package operator

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/davit-operator/davit/core"
)

func configFrom(args ...string) core.Config {
	GinkgoHelper()
	var config core.Config
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	BindFlags(flags, &config)
	Expect(flags.Parse(args)).To(Succeed())
	return config
}

var _ = Describe("the flags", func() {
	It("have the documented defaults", func() {
		Expect(configFrom()).To(Equal(core.Config{Restart: core.RestartConfig{
			Enabled: true, GracePeriod: 5 * time.Second, MaxDelay: time.Minute, CompareVersions: true,
			MaxPerHour: 20, ProgressDeadline: 10 * time.Minute}}))
	})

	It("each set their own field, and take kubectl's spellings of a namespace", func() {
		config := configFrom("--namespaces=a,b", "--namespace=c", "-n", "d", "--operator-namespace=e", "--dry-run", "--restart=false",
			"--restart-grace-period=0s", "--restart-max-delay=0s", "--reload-on-delete", "--restart-compare-versions=false",
			"--restart-max-per-hour=0", "--restart-progress-deadline=0s")
		Expect(config).To(Equal(core.Config{Namespaces: []string{"a", "b", "c", "d"}, Namespace: "e", DryRun: true,
			Restart: core.RestartConfig{OnDelete: true}}))
		Expect(Validate(config)).To(Succeed())
	})

	DescribeTable("that davit cannot run with name the fix",
		func(arg, message string) { Expect(Validate(configFrom(arg))).To(MatchError(MatchRegexp(message))) },
		Entry(nil, "--restart-grace-period=-1ns", `^restart-grace-period .*0s or more`),
		Entry(nil, "--restart-max-delay=-1ns", `^restart-max-delay .*0s or more`),
		Entry(nil, "--namespaces=shop,Billing", `^namespaces: "Billing" .*lower-case`),
		Entry(nil, "--namespaces=shop, billing", `^namespaces: " billing" .*no spaces`),
		Entry(nil, "--namespaces=shop,", `^namespaces: "" `),
		Entry(nil, "--operator-namespace=a.b", `^operator-namespace: "a.b" `),
	)
})
