package module_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/port"
)

var names = []string{"a", "b", "c"}

// randomRig has modules with a hook of each sort. Each schedule copies a value that the spec changes.
func randomRig(t *rapid.T, outside *int) *rig {
	r := newRig()
	copyTo := func(path string) func() string { return func() string { return add(path, strconv.Itoa(*outside))() } }
	r.hook(nil, "all", "beforeAll: 1, afterAll: 1")
	r.hook(nil, "tick", everyMinute).valuesPatch = copyTo("/global/seen")
	for i, name := range names {
		var dependsOn [][]string
		if rapid.Bool().Draw(t, "declared") {
			dependsOn = append(dependsOn, names[:rapid.IntRange(0, i).Draw(t, "dependencies")])
		}
		mod := r.module(name, dependsOn...)
		mod.Script = "enabled"
		r.hook(mod, "life", "onStartup: 1, afterHelm: 1, beforeDeleteHelm: 1, afterDeleteHelm: 1, "+pods)
		r.hook(mod, "token", "beforeHelm: 1").configPatch = add("/"+name+"/token", `"t"`)
		r.hook(mod, "tick", `schedule: [{crontab: "* * * * *", queue: `+rapid.SampledFrom([]string{"main", "pods"}).Draw(t, "queue")+`}]`).
			valuesPatch = copyTo("/" + name + "/seen")
	}
	return r
}

var _ = Describe("Modules under random edits, failures, crashes and orders of replies", func() {
	It("end with exactly the enabled ones deployed, with today's values, and stay so", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, outside := NewWithT(t), 0
			r := randomRig(t, &outside)
			r.releases["foreign"] = release{Revision: port.Revision{Release: "foreign", Status: "failed"}}
			r.choose = func(pending []port.Request) int { return rapid.IntRange(-1, len(pending)-1).Draw(t, "reply") }
			r.start()
			name := rapid.SampledFrom(names)
			want := map[string]int{}
			t.Repeat(map[string]func(*rapid.T){
				"flip": func(t *rapid.T) {
					r.edit(name.Draw(t, "module")+"Enabled", strconv.FormatBool(rapid.Bool().Draw(t, "on")))
				},
				"edit": func(t *rapid.T) {
					key := rapid.SampledFrom([]string{"a", "b", "c", "global"}).Draw(t, "section")
					want[key]++
					r.edit(key, fmt.Sprintf("v: %d", want[key]))
				},
				"fail": func(t *rapid.T) {
					form := rapid.SampledFrom([]string{"%s/life", "%s/enabled", "%s/token", "%s/tick", "deploy %s", "uninstall %s", "global/all%.0s"}).Draw(t, "what")
					what := fmt.Sprintf(form, name.Draw(t, "module"))
					r.failing[what] = !r.failing[what]
				},
				"outside": func(*rapid.T) { outside++ },
				"wait":    func(t *rapid.T) { r.wait(time.Duration(rapid.IntRange(0, 70).Draw(t, "seconds")) * time.Second) },
				"crash":   func(*rapid.T) { r.start() },
			})
			r.failing, r.choose = nil, func([]port.Request) int { return 0 }
			r.wait(5 * time.Minute)
			expectConverged(g, r, want, outside)
			r.done()
			r.wait(10 * time.Minute)
			g.Expect(r.done()).To(HaveEach(ContainSubstring("/tick")))
		})
	})
})

func expectConverged(g Gomega, r *rig, want map[string]int, outside int) {
	g.Expect(r.Busy()).To(BeZero(), "%v", r.Pending())
	section := func(key, more string) string {
		if want[key] > 0 {
			more += fmt.Sprintf(`,"v":%d`, want[key])
		}
		return fmt.Sprintf(`%q:{"seen":%d%s}`, key, outside, more)
	}
	allOn := !slices.ContainsFunc(names, func(name string) bool { return r.data[name+"Enabled"] != "true" })
	kept := slices.Collect(maps.Keys(r.releases))
	g.Expect(kept).To(ContainElement("foreign"))
	for _, name := range names {
		switch s := r.statusOf(name); {
		case r.data[name+"Enabled"] != "true":
			g.Expect(kept).NotTo(ContainElement(name))
		case s.Why != "" && !allOn:
			g.Expect(s.Why).To(MatchRegexp("not enabled|cannot have its own"))
		default:
			g.Expect(r.releases[name].values).To(MatchJSON("{"+section("global", "")+","+section(name, `,"token":"t"`)+"}"), name)
		}
	}
}
