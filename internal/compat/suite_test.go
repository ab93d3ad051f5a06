package compat

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
)

func TestCompat(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "compat")
}

// parse reads words as a shell would read a command without its name: variables first, then arguments.
func parse(tool *Tool, words ...string) (Setup, error) {
	variables := map[string]string{}
	for ; len(words) > 0 && !strings.HasPrefix(words[0], "-") && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		variables[name] = value
	}
	flags := pflag.NewFlagSet(tool.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	finish := tool.Bind(flags)
	if err := flags.Parse(words); err != nil {
		return Setup{}, err
	}
	return finish(func(name string) string { return variables[name] })
}

func mustParse(tool *Tool, words ...string) Setup {
	GinkgoHelper()
	setup, err := parse(tool, words...)
	Expect(err).NotTo(HaveOccurred())
	return setup
}

var _ = It("finds a tool by its name, and by those of its binaries", func() {
	Expect(Names()).To(ConsistOf("reloader", "kubernetes-deployment-restart-controller", "shell-operator", "addon-operator", "quarks-statefulset"))
	name := func(tool *Tool, ok bool) string {
		if !ok {
			return ""
		}
		return tool.Name
	}
	Expect(name(Find("xing"))).To(Equal(xing.Name))
	Expect(name(Find("manager"))).To(BeEmpty())
	Expect(name(ForProgram("manager"))).To(Equal("reloader"))
	Expect(name(ForProgram("Reloader"))).To(Equal("reloader"))
	Expect(name(ForProgram(xing.Name))).To(Equal(xing.Name))
	Expect(name(ForProgram("davit"))).To(BeEmpty())
})
