package restart

import (
	"flag"
	"maps"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
)

var _ = BeforeSuite(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Expect(seed.Set("1")).To(Succeed())
	}
})

func contentOf(data map[string]string) *content {
	return contentFrom(&corev1.ConfigMap{Data: data})
}

func digestOf(r reference, c *content) string {
	return newDigester([]byte("key")).digest(&slot{reference: r, partID: r.part(), config: &config{}}, c)
}

var _ = Describe("a digest", func() {
	It("tells apart all the ways to cut one text into keys and values", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			cut := func() map[string]string {
				data := map[string]string{}
				for text := "abcde"; text != ""; {
					key := rapid.IntRange(1, len(text)).Draw(t, "end of key")
					value := rapid.IntRange(key, len(text)).Draw(t, "end of value")
					data[text[:key]], text = text[key:value], text[value:]
				}
				return data
			}
			a, b := cut(), cut()
			same := digestOf(reference{}, contentOf(a)) == digestOf(reference{}, contentOf(b))
			NewWithT(t).Expect(same).To(Equal(maps.Equal(a, b)))
		})
	})

	binary := func(value string) *content {
		return contentFrom(&corev1.ConfigMap{BinaryData: map[string][]byte{"k": []byte(value)}})
	}
	DescribeTable("follows what the reference reads",
		func(r reference, a, b *content, differs bool) {
			changed := digestOf(r, a) != digestOf(r, b)
			Expect(changed).To(Equal(differs))
		},
		Entry("an absent config and an empty one", reference{}, (*content)(nil), contentOf(nil), true),
		Entry("an absent key and an empty one", reference{key: "k"}, contentOf(nil), contentOf(map[string]string{"k": ""}), true),
		Entry("another key", reference{key: "k"}, contentOf(map[string]string{"k": "1"}), contentOf(map[string]string{"k": "1", "l": "2"}), false),
		Entry("binaryData in a volume", reference{}, binary("1"), binary("2"), true),
		Entry("binaryData in the environment", reference{env: true}, binary("1"), binary("2"), false),
		Entry("a file that moves to binaryData", reference{}, contentOf(map[string]string{"k": "1"}), binary("1"), false),
		Entry("a variable that moves to binaryData", reference{key: "k", env: true}, contentOf(map[string]string{"k": "1"}), binary("1"), true),
	)
})
