package review

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
)

func objectsAt(versions ...string) string {
	var objects []string
	for _, version := range versions {
		objects = append(objects, `{"apiVersion":"acme.io/`+version+`"}`)
	}
	return "[" + strings.Join(objects, ",") + "]"
}

func toV3(versions ...string) []byte {
	return []byte(`{"request":{"uid":"u1","desiredAPIVersion":"acme.io/v3","objects":` + objectsAt(versions...) + `}}`)
}

var _ = Describe("a conversion review", func() {
	var calls []port.Asked
	BeforeEach(func() { calls = nil })
	routes := Route([]*config.Hook{converter("a.sh", "v1", "v2", "v2", "v3"), converter("b.sh", "v2", "v3", "v0", "v3")})

	// convert plays a hook that moves the objects at its rule's first version, and returns all.
	convert := func(call port.Asked) (port.Respond, error) {
		calls = append(calls, call)
		var review struct {
			Request struct{ Objects json.RawMessage }
		}
		err := json.Unmarshal(call.Review, &review)
		objects := strings.ReplaceAll(string(review.Request.Objects), call.FromVersion, call.ToVersion)
		return port.Respond{Response: []byte(`{"convertedObjects":` + objects + `}`)}, err
	}
	success := func(versions ...string) OmegaMatcher {
		return MatchJSON(`{"uid": "u1", "result": {"metadata": {}, "status": "Success"}, "convertedObjects": ` + objectsAt(versions...) + `}`)
	}

	It("passes each step the objects of the last and the final version, and takes the later of two equal rules", func() {
		Expect(responseOf(routes.Convert("/"+crd, toV3("v1"), convert))).To(success("v3"))
		Expect(calls).To(Equal([]port.Asked{
			{Hook: "a.sh", FromVersion: "v1", ToVersion: "v2", Review: toV3("v1")},
			{Hook: "b.sh", FromVersion: "v2", ToVersion: "v3", Review: toV3("v2")},
		}))
	})

	It("takes mixed versions in their order, and stops once all have arrived", func() {
		Expect(responseOf(routes.Convert("/"+crd, toV3("v3", "v0", "v1", "v2"), convert))).To(success("v3", "v3", "v3", "v3"))
		Expect(calls).To(HaveExactElements(HaveField("FromVersion", "v0"), HaveField("FromVersion", "v1"), HaveField("FromVersion", "v2")))
	})

	It("runs no hook for objects that have the version", func() {
		Expect(responseOf(routes.Convert("/"+crd, toV3("v3"), nil))).To(success("v3"))
	})

	const unsuccessful = "Conversion crons.acme.io to acme.io/v3 was not successful"
	DescribeTable("fails", func(body []byte, ask Ask, runs int, message string) {
		reply, err := routes.Convert("/"+crd, body, func(call port.Asked) (port.Respond, error) {
			calls = append(calls, call)
			return ask(call)
		})

		Expect(responseOf(reply, err)).To(MatchJSON(
			fmt.Sprintf(`{"uid": "u1", "convertedObjects": null, "result": {"metadata": {}, "status": "Failure", "message": %q}}`, message)))
		Expect(calls).To(HaveLen(runs))
	},
		Entry("with a run", toV3("v1"), Ask(fails), 1, "Hook failed to convert to acme.io/v3"),
		Entry("for an unusable file", toV3("v1"), writes(`{"convertedObjects": {}}`), 1, "Hook failed to convert to acme.io/v3"),
		Entry("for an empty file", toV3("v1"), writes(""), 1, "handle ConversionReview: hook task prop error"),
		Entry("at once with the hook's message", toV3("v1"), writes(`{"failedMessage": "too old", "convertedObjects": `+objectsAt("v3")+`}`), 1, "too old"),
		Entry("when an object is lost", toV3("v1", "v1"), writes(`{"convertedObjects": `+objectsAt("v3")+`}`), 1,
			"a.sh got 2 objects to convert from v1 to v2, and returned 1; return each of them, also those that need no change"),
		Entry("at the wrong version", toV3("v1"), writes(`{"convertedObjects": `+objectsAt("v2")+`}`), 2, unsuccessful),
		Entry("without a chain", toV3("v9"), nil, 0, unsuccessful),
		Entry("without objects", toV3(), nil, 0, unsuccessful),
	)
})

var _ = Describe("a chain", func() {
	rulesOf := func(versions ...string) []rule { return Route([]*config.Hook{converter("h", versions...)}).rules[crd] }

	DescribeTable("from g/v1 to g/v3", func(rules, want string) {
		var got []string
		for _, step := range chain(rulesOf(strings.FieldsFunc(rules, func(c rune) bool { return c == ' ' || c == '>' })...), "g/v1", "g/v3") {
			got = append(got, step.From+">"+step.To)
		}
		Expect(strings.Join(got, " ")).To(Equal(want))
	},
		Entry("is the shortest", "g/v1>g/v2 g/v2>g/v3 v1>v3", "v1>v3"),
		Entry("mixes spellings", "v1>g/v2 v2>v3", "v1>g/v2 v2>v3"),
		Entry("prefers the exact spelling", "v1>v3 g/v1>v3 v1>g/v3 g/v1>g/v3", "g/v1>g/v3"),
		Entry("then a full end", "v1>v3 g/v1>v3 v1>g/v3", "v1>g/v3"),
		Entry("then a full start", "v1>v3 g/v1>v3", "g/v1>v3"),
		Entry("then the earlier rules", "v1>b v1>a a>v3 b>v3", "v1>b b>v3"),
		Entry("matches whole versions", "v1>v2 v2beta1>v3", ""),
		Entry("keeps groups apart", "other/v1>v3", ""),
		Entry("ends in spite of cycles", "v1>v2 v2>v1 v2>v2", ""),
	)

	It("is connected, as short as any, and the same each time", func() {
		version := rapid.SampledFrom([]string{"v1", "v2", "v3", "v4", "g/v1", "g/v2", "g/v3", "g/v4", "h/v2", "h/v3"})
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, spelled := NewWithT(t), rapid.SliceOfN(version, 0, 20).Draw(t, "rules")
			rules := rulesOf(spelled[:len(spelled)&^1]...)
			var within func(at string, steps int) bool
			within = func(at string, steps int) bool {
				found := matches(at, "g/v4")
				for _, r := range rules {
					found = found || steps > 0 && matches(at, r.From) && within(r.To, steps-1)
				}
				return found
			}

			got, at := chain(rules, "g/v1", "g/v4"), "g/v1"

			g.Expect(chain(rules, "g/v1", "g/v4")).To(Equal(got))
			if got == nil {
				g.Expect(within(at, min(len(rules), 5))).To(BeFalse())
				return
			}
			g.Expect(within(at, len(got)-1)).To(BeFalse())
			for _, step := range got {
				g.Expect(matches(at, step.From)).To(BeTrue())
				at = step.To
			}
			g.Expect(at).To(BeElementOf("v4", "g/v4"))
		})
	})
})
