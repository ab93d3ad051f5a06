package suggest_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/suggest"
)

func TestSuggest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "suggest")
}

var _ = DescribeTable("a word is suggested only for a slip",
	func(word, want string) {
		near, ok := suggest.Nearest(word, []string{"wait", "watch", "restart", "restarts", "apiVersion", "x"})

		Expect(near).To(Equal(want))
		Expect(ok).To(Equal(want != ""))
	},
	Entry("swapped letters", "wiat", "wait"),
	Entry("letter case", "APIVERSION", "apiVersion"),
	Entry("the closer of two", "restartss", "restarts"),
	Entry("a longer form", "waiting", "wait"),
	Entry("two edits in a short word", "west", ""),
	Entry("nothing in common", "y", ""),
	Entry("no word", "", ""),
)
