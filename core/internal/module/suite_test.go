package module_test

import (
	"flag"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestModule(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "module")
}

var _ = BeforeSuite(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Expect(seed.Set("1")).To(Succeed())
	}
})
