package core_test

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"pgregory.net/rapid"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

func limited(n int) func(*core.Config) {
	return func(c *core.Config) { c.Restart.MaxConcurrent, c.Restart.MaxPerHour = n, 20 }
}

func annotated(pairs ...string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		for i := 0; i < len(pairs); i += 2 {
			d.Annotations[pairs[i]] = pairs[i+1]
		}
	}
}

// rolling lists the Deployments whose restarts the rig has not yet let finish.
func (r *rig) rolling(n int, finished map[string]bool) (found []*appsv1.Deployment) {
	for i := range n {
		d := r.objects["deployments/web-"+strconv.Itoa(i)].(*appsv1.Deployment)
		if d.Spec.Template.Annotations[triggerKey] != "" && !finished[d.Name] {
			found = append(found, d.DeepCopy())
		}
	}
	return found
}

// crash gives the rig a new engine on the same cluster.
func (r *rig) crash(overrides ...func(*core.Config)) {
	r.engine, r.patches = newRig(overrides...).engine, nil
	r.start()
}

var _ = It("restarts every workload once and in order, within the limit, whenever it crashes", func() {
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		g, n, limit := NewWithT(t), rapid.IntRange(2, 8).Draw(t, "workloads"), rapid.IntRange(1, 3).Draw(t, "limit")
		objects, follows := []object{app("info")}, make([]int, n)
		for i := range n {
			d := deployment("web-"+strconv.Itoa(i), "app")
			if follows[i] = rapid.IntRange(i, n-1).Draw(t, "follows"); follows[i] != i {
				d.Annotations["davit.dev/restart-after"] = "deployment/web-" + strconv.Itoa(follows[i])
			}
			objects = append(objects, d)
		}
		r := newRig(limited(limit)).start(objects...)
		r.edit(app("debug"))
		finished := map[string]bool{}
		for len(finished) < n {
			if rapid.Bool().Draw(t, "crash") {
				r.crash(limited(limit))
			}
			r.wait(grace)
			r.settle()
			rolling := r.rolling(n, finished)
			g.Expect(len(rolling)).To(And(BeNumerically(">=", 1), BeNumerically("<=", limit)))
			d := rapid.SampledFrom(rolling).Draw(t, "finishes")
			if _, leader, ok := strings.Cut(d.Annotations["davit.dev/restart-after"], "/"); ok {
				g.Expect(finished).To(HaveKey(leader))
			}
			d.Status.ObservedGeneration, finished[d.Name] = d.Generation, true
			r.edit(d)
			// As a controller does, after the patch that closes the record.
			r.settle()
			d = r.objects["deployments/"+d.Name].(*appsv1.Deployment).DeepCopy()
			d.Status.ObservedGeneration = d.Generation
			r.edit(d)
		}
		r.wait(time.Hour)
		g.Expect(r.restarts()).To(Equal(n))
	})
})

// Clusters hold records like testdata/record-v1-failed.json, of a rollout that failed with the level "bad".
var _ = Describe("a record of a failed rollout", func() {
	var golden string
	BeforeEach(func() { golden = strings.TrimSpace(string(must(os.ReadFile("testdata/record-v1-failed.json")))) })

	It("is what a failure writes", func() {
		r := adopted(limited(1))
		r.edit(app("bad"))
		r.wait(grace)
		r.settle()
		r.wait(10 * time.Minute)
		r.settle()
		Expect(r.web().Annotations[recordKey]).To(MatchJSON(golden))
	})

	It("holds the other users of that content back in a new process, until it is corrected", func() {
		r := newRig(limited(1)).start(app("info"), deployment("other", "app"))
		var record struct{ Trigger string }
		Expect(json.Unmarshal([]byte(golden), &record)).To(Succeed())
		r.store(app("bad"))
		r.store(deployment("web", "app", annotated(recordKey, golden), func(d *appsv1.Deployment) {
			d.Generation, d.Spec.Template.Annotations = 3, map[string]string{triggerKey: record.Trigger}
		}))
		r.crash(limited(1))
		r.wait(time.Hour)
		Expect(r.patches).To(BeEmpty())
		Expect(r.notes("RestartHeld")).To(ConsistOf(ContainSubstring("the rollout of deployment/web failed")))

		r.edit(app("good"))
		expectPatchAfter(r, grace)
		Expect(r.patches[0].Target.Name).To(Equal("web"))
	})
})

var _ = It("waits no more than an hour for restarts that a record dates in the future", func() {
	r := adopted(func(c *core.Config) { c.Restart.MaxPerHour = 1 })
	web := r.web()
	web.Annotations[recordKey] = strings.Replace(web.Annotations[recordKey], `{"v":1,`, `{"v":1,"recent":[9000000000000000000],`, 1)
	r.edit(web)
	r.edit(app("debug"))
	expectPatchAfter(r, time.Hour)
})

var _ = It("explains a workload without the control characters in its record", func() {
	r := adopted()
	web := r.web()
	web.Annotations[recordKey] = strings.Replace(web.Annotations[recordKey], `{"v":1,`, `{"v":1,"last":{"n":1,"why":"a\u001b[2J\nb"},`, 1)
	r.edit(web)
	kind, _ := core.Config{}.WorkloadKind("deploy")
	Expect(r.engine.Explain(r.now, port.Ref{Resource: kind, Namespace: "shop", Name: "web"}, web)).To(ContainSubstring("a\ufffd[2J\ufffdb\n"))
})
