package core_test

import (
	"encoding/json"
	"flag"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core/port"
)

var _ = BeforeSuite(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Expect(seed.Set("1")).To(Succeed())
	}
})

var _ = It("gives equal effects for equal inputs", func() {
	play := func(script []int) string {
		objects := []object{configMap("0"), configMap("1"), configMap("2")}
		for i := range 9 {
			objects = append(objects, deployment("web-"+strconv.Itoa(i), strconv.Itoa(i%3)))
		}
		r := newRig().start(objects...)
		for i, action := range script {
			switch action {
			case 0, 1, 2:
				r.edit(configMap(strconv.Itoa(action), "a", strconv.Itoa(i), "b", strconv.Itoa(i), "c", "same"))
			case 3:
				r.wait(grace)
			case 4:
				r.settle()
			case 5:
				for len(r.patches) > 0 {
					r.fail(r.takePatch(), port.Unknown)
				}
			case 6:
				for _, name := range []string{"0", "1", "2"} {
					delete(r.objects, "configmaps/"+name)
				}
				r.wait(time.Minute)
				r.step(port.Closed{ID: r.watches["configmaps"].ID, Failure: &port.Failure{Class: port.Expired}})
			}
		}
		return r.transcript() + string(must(json.Marshal(r.engine.Pending())))
	}
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		script := rapid.SliceOfN(rapid.IntRange(0, 6), 1, 15).Draw(t, "script")
		first, second := play(script), play(script)
		NewWithT(t).Expect(second).To(Equal(first))
	})
})

var _ = It("reaches one verdict however the config and workload watches interleave", func() {
	// restarts stores the history, and delivers it with the workload's watch going first wherever lead says so.
	restarts := func(history []string, lead func(next string) bool) int {
		r := adopted()
		var configs, workloads []object
		for i, change := range history {
			web := r.web()
			switch change {
			case "roll":
				web.Generation++
				web.Spec.Template.Spec.Containers[0].Image = "next:" + strconv.Itoa(i)
			case "finish":
				web.Status.ObservedGeneration = web.Generation
			default:
				configs = append(configs, r.store(app(change)))
				continue
			}
			workloads = append(workloads, r.store(web))
		}
		for _, change := range history {
			queue := &configs
			if len(configs) == 0 || len(workloads) > 0 && lead(change) {
				queue = &workloads
			}
			r.deliver((*queue)[0])
			*queue = (*queue)[1:]
		}
		r.settle()
		r.wait(maxDelay)
		return r.restarts()
	}
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		history := rapid.SliceOfN(rapid.SampledFrom([]string{"roll", "info", "debug", "finish", "trace"}), 2, 8).Draw(t, "history")
		inOrder := restarts(history, func(next string) bool { return next == "roll" || next == "finish" })
		shuffled := restarts(history, func(string) bool { return rapid.Bool().Draw(t, "workload first") })
		NewWithT(t).Expect(shuffled).To(Equal(inOrder))
	})
})
