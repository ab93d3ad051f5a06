package values_test

import (
	"encoding/json"
	"math"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/internal/module/values"
)

func maps(key *rapid.Generator[string], scalar *rapid.Generator[any], depth int) *rapid.Generator[values.Map] {
	return rapid.MapOfN(key, trees(key, scalar, depth), 0, 4)
}

func trees(key *rapid.Generator[string], scalar *rapid.Generator[any], depth int) *rapid.Generator[any] {
	if depth == 0 {
		return scalar
	}
	return rapid.OneOf(scalar, maps(key, scalar, depth-1).AsAny(), rapid.SliceOfN(trees(key, scalar, depth-1), 0, 3).AsAny())
}

var (
	fewKeys    = rapid.SampledFrom([]string{"a", "b", "0"})
	fewScalars = rapid.SampledFrom([]any{nil, 1.0, "x"})
	sections   = maps(fewKeys, fewScalars, 2)
	writes     = rapid.Custom(func(t *rapid.T) values.Operation {
		path := "/web/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "0", "1", "-"}), 1, 3).Draw(t, "path"), "/")
		if rapid.Bool().Draw(t, "removes") {
			return values.Operation{Op: "remove", Path: path}
		}
		return values.Operation{Op: "add", Path: path, Value: trees(fewKeys, fewScalars, 1).Draw(t, "value")}
	})
)

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var _ = Describe("for any values", func() {
	It("a section that is written reads back the same", func() {
		pieces := []string{"yes", "n", "null", "~", "<<", "1", "0x1", "1e3", "1_0", "2030-01-01", ".inf", "---", " ", "\t", "\n", "\r", "\u0085", "\ufeff", "#", ": ", "- ", "=", "'"}
		texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3), func(parts []string) string { return strings.Join(parts, "") }))
		scalars := rapid.OneOf(texts.AsAny(), rapid.Float64().AsAny(), rapid.SampledFrom([]any{nil, true, math.Copysign(0, -1), 1e19, 1e20, 1e21}))
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			config := maps(texts, scalars, 2).Draw(t, "config")
			back, err := values.ParseConfigMap(map[string]string{"global": values.EncodeSection("global", config), "web": values.EncodeSection("web", config)})
			g := NewWithT(t)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect([]string{asJSON(back.Global), asJSON(back.Modules["web"].Values)}).To(HaveEach(asJSON(config)))
		})
	})

	It("an operation does what another implementation of JSON Patch does", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g := NewWithT(t)
			s, _ := values.NewSection("web", nil, nil).WithConfig(sections.Draw(t, "config"))
			for _, op := range rapid.SliceOfN(writes, 10, 30).Draw(t, "operations") {
				theirs, err := jsonpatch.DecodePatch([]byte(asJSON([]values.Operation{op})))
				g.Expect(err).NotTo(HaveOccurred())
				want, refused := theirs.Apply([]byte(asJSON(values.Map{"web": s.Config()})))
				got, _, err := s.PatchedConfig([]values.Operation{op})
				g.Expect(err == nil).To(Equal(refused == nil), "%v on %s: %v, %v", op, s.ConfigJSON(), err, refused)
				if err == nil {
					g.Expect(asJSON(values.Map{"web": got})).To(MatchJSON(want))
					s, _ = s.WithConfig(got)
				}
			}
		})
	})

	It("no step changes an earlier section, and the values follow from the layers alone", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g := NewWithT(t)
			first := values.NewSection("web", sections.Draw(t, "static"), nil)
			s, patches := first, map[*values.Section]string{}
			t.Repeat(map[string]func(*rapid.T){
				"edit": func(t *rapid.T) { s, _ = s.WithConfig(sections.Draw(t, "config")) },
				"patch": func(t *rapid.T) {
					if next, err := s.Patched(s, rapid.SliceOfN(writes, 1, 2).Draw(t, "patch")); err == nil {
						s = next
					}
				},
				"": func(*rapid.T) {
					patches[s] = asJSON(s.Patch())
					again, dropped := s.WithConfig(s.Config())
					g.Expect(dropped).To(BeEmpty())
					g.Expect(again.JSON()).To(Equal(s.JSON()))
					unpatched, _ := first.WithConfig(s.Config())
					g.Expect(s.WithoutPatch().JSON()).To(Equal(unpatched.JSON()))
				},
			})
			for earlier, patch := range patches {
				g.Expect([]string{asJSON(earlier.Values()), asJSON(earlier.Config()), asJSON(earlier.Patch())}).
					To(Equal([]string{string(earlier.JSON()), string(earlier.ConfigJSON()), patch}))
			}
		})
	})
})
