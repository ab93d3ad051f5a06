package jq_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/jq"
)

var _ = It("gives a filter few steps once it has been stopped three times, which still do for a plain object", func() {
	compiled, err := jq.Compile("until(.done; .) | .done")
	Expect(err).NotTo(HaveOccurred())
	filter := jq.WithTimeout(compiled, 0)
	for range 3 {
		_, _, err = filter.Apply(jq.Prepare(map[string]any{}))
		Expect(err).To(MatchError(ContainSubstring("was stopped")))
	}
	Expect(jq.StepsOf(filter)).To(Equal(20_000))
	result, _, err := filter.Apply(jq.Prepare(map[string]any{"done": true}))
	Expect(string(result), err).To(Equal("true"))
})
