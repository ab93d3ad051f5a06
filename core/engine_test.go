package core_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

// restarting has sent the restart of web, which waits for its answer.
func restarting() *rig {
	GinkgoHelper()
	r := adopted()
	r.edit(app("debug"))
	r.settle()
	r.effects = nil
	r.wait(grace)
	Expect(r.requests()).To(Equal([]string{"restart"}))
	return r
}

var _ = DescribeTable("a workload restarts once its configs are quiet or the maximum delay is over",
	func(limit time.Duration, edits int, apart, elapsed time.Duration, restarts int) {
		r := adopted(func(c *core.Config) { c.Restart.MaxDelay = limit })
		for i := range edits {
			r.wait(epoch.Add(time.Duration(i) * apart).Sub(r.now))
			r.edit(app(strconv.Itoa(i)))
			r.settle()
		}
		r.now = epoch.Add(elapsed)
		r.step(port.Tick{})

		Expect(r.restarts()).To(Equal(restarts))
	},
	Entry("just before the grace period ends", maxDelay, 1, time.Second, grace-1, 0),
	Entry("as the grace period ends", maxDelay, 1, time.Second, grace, 1),
	Entry("just before the grace period of a second edit ends", maxDelay, 2, grace-1, 2*grace-2, 0),
	Entry("as the grace period of a second edit ends", maxDelay, 2, grace-1, 2*grace-1, 1),
	Entry("just before the maximum delay", maxDelay, 20, 3*time.Second, maxDelay-1, 0),
	Entry("at the maximum delay", maxDelay, 20, 3*time.Second, maxDelay, 1),
	Entry("not at a maximum delay below the grace period", time.Second, 2, time.Second, grace-1, 0),
	Entry("at the grace period in place of that delay", time.Second, 2, time.Second, grace, 1),
)

var _ = Describe("a restart", func() {
	It("is one patch with the record, the trigger and both preconditions", func() {
		r := restarting()
		var patch appsv1.Deployment
		Expect(json.Unmarshal(r.patches[0].Body, &patch)).To(Succeed())
		record := patch.Annotations[recordKey]

		Expect(r.patches[0].Body).To(MatchJSON(fmt.Sprintf(`{
			"metadata": {"uid": "uid-web", "resourceVersion": %q, "annotations": {%q: %q}},
			"spec": {"template": {"metadata": {"annotations": {%q: "2030-01-01T00:00:05Z/2"}}}}}`,
			r.web().ResourceVersion, recordKey, record, triggerKey)))
		Expect(record).To(ContainSubstring(`"trigger":"2030-01-01T00:00:05Z/2"`))

		r.settle()
		Expect(r.requests()).To(Equal([]string{"restart", "create events"}))
		Expect(r.notes("Restarted")).To(Equal([]string{"configmap/app changed (key level)"}))
		Expect(r.engine.Busy()).To(BeZero())
	})

	It("is decided again from a read after a conflict", func() {
		r := restarting()
		r.store(r.web())
		r.fail(r.takePatch(), port.Conflict)
		r.wait(0)

		Expect(r.requests()).To(Equal([]string{"restart", "get deployments", "restart"}))
		Expect(string(r.patches[0].Body)).To(ContainSubstring(`"resourceVersion":%q`, r.web().ResourceVersion))
	})

	It("is dropped if that read shows that the workload has opted out", func() {
		r := restarting()
		r.store(deployment("web", "app", func(d *appsv1.Deployment) { d.Annotations = nil }))
		r.fail(r.takePatch(), port.Conflict)
		r.wait(time.Hour)

		Expect(r.requests()).To(Equal([]string{"restart", "get deployments"}))
	})

	DescribeTable("whose outcome is unknown is read back",
		func(landed bool, next string) {
			r := restarting()
			patch := r.takePatch()
			if landed {
				r.apply(patch)
			}
			r.fail(patch, port.Unknown)
			r.wait(time.Hour)

			Expect(r.requests()).To(Equal([]string{"restart", "get deployments", next}))
		},
		Entry("and announced if it landed", true, "create events"),
		Entry("and sent again if it did not", false, "restart"),
	)

	It("is not given up on a 404, which a proxy can also send", func() {
		r := restarting()
		r.fail(r.takePatch(), port.NotFound)
		r.wait(time.Hour)

		Expect(r.requests()).To(Equal([]string{"restart", "get deployments", "restart"}))
	})

	It("that is refused backs off, with one Event", func() {
		r := restarting()
		for _, seconds := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
			r.fail(r.takePatch(), port.Refused)
			expectPatchAfter(r, seconds*time.Second)
		}
		Expect(strings.Count(strings.Join(r.requests(), ","), "create events")).To(Equal(1))
	})

	It("that a webhook strips backs off, and names the fix", func() {
		r := restarting()
		for _, seconds := range []time.Duration{1, 2, 4} {
			r.accept(func(d *appsv1.Deployment) {
				delete(d.Annotations, recordKey)
				d.Spec.Template.Annotations = nil
			})
			expectPatchAfter(r, seconds*time.Second)
		}
		Expect(r.notes("WriteRefused")).To(HaveEach(ContainSubstring("keep the annotations under davit.dev/")))
		Expect(r.notes("Restarted")).To(BeEmpty())
	})

	It("is announced if it lands after Stop, but no new one begins", func() {
		r := restarting()
		r.edit(app("trace"))
		r.step(port.Stop{})
		r.accept()
		r.wait(time.Hour)

		Expect(r.requests()).To(Equal([]string{"restart", "create events"}))
	})
})

var _ = Describe("writes of the record", func() {
	It("pause when something else keeps replacing it", func() {
		r := adopted()
		for range 50 {
			web := r.web()
			web.Generation++
			web.Annotations[recordKey] = `{"v":1,"key":"other","configs":{}}`
			r.edit(web)
			r.settle()
		}
		Expect(len(r.requests())).To(BeNumerically("<", 5))
	})

	It("end though a subPath is spelled like the whole config", func() {
		r := newRig().start(app("info"), deployment("web", "app", func(d *appsv1.Deployment) {
			pod := &d.Spec.Template.Spec
			pod.Volumes[0].ConfigMap.Optional = new(true)
			pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "config", SubPath: "*"})
		}))
		Expect(r.engine.Busy()).To(BeZero())
	})
})

var _ = Describe("the digest key", func() {
	It("is made from the entropy if there is none", func() {
		r := newRig()
		clear(r.objects)
		r.start()

		made := r.objects["secrets/davit-digest-key"].(*corev1.Secret)
		Expect(made.Namespace).To(Equal("davit"))
		Expect(made.Data).To(HaveKeyWithValue("key", append([]byte{7}, make([]byte, 31)...)))
	})

	It("is not made in a dry run, which writes nothing", func() {
		r := newRig(func(c *core.Config) { c.DryRun = true })
		clear(r.objects)
		r.start(app("info"), deployment("web", "app"))
		r.edit(app("debug"))
		r.wait(time.Hour)

		Expect(r.notes("WouldRestart")).To(HaveLen(1))
		Expect(r.requests()).To(HaveEach(MatchRegexp(`^(get|list|watch) `)))
	})

	DescribeTable("that is malformed holds up the start until it is mended",
		func(malformed *corev1.Secret) {
			r := newRig().start(malformed)
			Expect(r.notReady).To(And(ContainSubstring("davit/secret/davit-digest-key"), ContainSubstring("delete it")))
			Expect(r.requests()).To(Equal([]string{"get secrets"}))

			r.store(keySecret(digestKey[:16]))
			r.wait(time.Second)
			Expect(r.notReady).To(BeEmpty())
		},
		Entry("one byte short", keySecret(digestKey[:15])),
		Entry("under another name", secret("davit", "davit-digest-key", "Key", digestKey)),
	)
})

var _ = Describe("resource versions", func() {
	// editAndRoll changes the config, and then the image.
	editAndRoll := func(r *rig) {
		r.edit(app("debug"))
		web := r.web()
		web.Generation++
		web.Spec.Template.Spec.Containers[0].Image = "web:2"
		r.edit(web)
		r.settle()
		r.wait(grace)
	}

	DescribeTable("prove that a rollout covers a change only within one etcd",
		func(plural string, offset, doubts int) {
			r := newRig()
			r.intercept = func(request port.Request) port.Reply {
				if list, ok := request.(port.List); ok && list.VersionOnly && list.Target.Resource.Plural == plural {
					return port.Listed{ID: list.ID, Version: strconv.Itoa(r.version + offset)}
				}
				return nil
			}
			editAndRoll(r.start(app("info"), deployment("web", "app")))

			Expect(r.notes("VersionsNotComparable")).To(HaveLen(doubts))
			Expect(r.restarts()).To(Equal(doubts))
		},
		Entry("one etcd", "deployments", 0, 0),
		Entry("Deployments behind", "deployments", -1, 1),
		Entry("Deployments ahead", "deployments", 1, 1),
		Entry("DaemonSets ahead", "daemonsets", 1, 1),
		Entry("Secrets behind", "secrets", -1, 1),
	)

	It("are distrusted once storage has gone back, and the older workload is followed", func() {
		r := adopted()
		web := r.web()
		r.version = 10
		r.store(app("info"))
		r.store(web)
		for _, plural := range []string{"configmaps", "deployments"} {
			r.step(port.Closed{ID: r.watches[plural].ID, Failure: &port.Failure{Class: port.Expired}})
		}
		Expect(r.notes("VersionsNotComparable")).To(ConsistOf(ContainSubstring("gone back")))
		Expect(r.engine.Pending()).To(BeEmpty())

		editAndRoll(r)
		Expect(r.restarts()).To(Equal(1))
		Expect(string(r.patches[0].Body)).To(ContainSubstring(`"resourceVersion":%q`, r.web().ResourceVersion))
	})

	It("are distrusted when only a read shows that storage has gone back", func() {
		r := adopted()
		r.edit(app("debug"))
		r.wait(5 * time.Second)
		web := r.web()
		r.version = 10
		r.store(app("debug"))
		r.store(web)

		r.fail(r.takePatch(), port.Conflict)
		r.wait(time.Minute)

		Expect(r.notes("VersionsNotComparable")).To(HaveLen(1))
		Expect(string(r.takePatch().Body)).To(ContainSubstring(`"resourceVersion":%q`, r.web().ResourceVersion))
	})
})

// Clusters hold records like testdata/record-v1.json. A change that fails here rolls their workloads on upgrade.
var _ = Describe("a record in format 1", func() {
	var golden string
	BeforeEach(func() { golden = strings.TrimSpace(string(must(os.ReadFile("testdata/record-v1.json")))) })
	db := func(password string) object { return secret("shop", "db", "password", password) }
	web := func(record string) object {
		return deployment("web", "app", func(d *appsv1.Deployment) {
			d.Annotations[recordKey] = record
			c := &d.Spec.Template.Spec.Containers[0]
			c.EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: "extra"}, Optional: new(true)}}}
			c.Env = []corev1.EnvVar{{Name: "PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
				LocalObjectReference: corev1.LocalObjectReference{Name: "db"}, Key: "password"}}}}
		})
	}

	It("is what an adoption writes", func() {
		r := newRig().start(app("info"), db("hunter2"), web(""))
		Expect(r.web().Annotations[recordKey]).To(MatchJSON(golden))
	})

	It("needs no write while the configs match it", func() {
		r := newRig().start(app("info"), db("hunter2"), web(golden))
		r.wait(time.Hour)
		Expect(r.requests()).To(HaveEach(MatchRegexp(`^(get|list|watch) `)))
	})

	DescribeTable("tells what changed while davit was down",
		func(changed object, reason string) {
			r := newRig().start(app("info"), db("hunter2"), web(golden), changed)
			r.wait(grace)
			r.settle()
			Expect(r.notes("Restarted")).To(Equal([]string{reason}))
		},
		Entry("one key of a volume", app("debug"), "configmap/app changed (key level)"),
		Entry("a Secret's key", db("swordfish"), "secret/db changed (key password)"),
		Entry("an optional config", configMap("extra"), "configmap/extra changed"),
	)

	It("restarts nothing under another key", func() {
		r := newRig().start(keySecret(strings.ToUpper(digestKey)), app("debug"), db("swordfish"), web(golden))
		r.wait(time.Hour)
		Expect(r.notes("Adopted")).To(HaveLen(1))
		Expect(r.restarts()).To(BeZero())
	})

	It("lets out no value, unkeyed digest or key, in any effect", func() {
		r := newRig().start(app("info"), db("hunter2"), web(""))
		r.edit(db("swordfish"))
		r.settle()
		r.wait(grace)
		r.settle()

		Expect(r.restarts()).To(Equal(1))
		for _, value := range []string{"hunter2", "swordfish", digestKey} {
			Expect(r.transcript()).NotTo(ContainSubstring(value))
			Expect(r.transcript()).NotTo(ContainSubstring(fmt.Sprintf("%x", sha256.Sum256([]byte(value)))[:8]))
		}
	})
})

// editAmong returns a function that steps through one edit of one workload's config, in a cluster of that size.
func editAmong(workloads int) func() {
	var objects []object
	for i := range workloads {
		name := strconv.Itoa(i)
		objects = append(objects, configMap(name, "level", "info"), deployment(name, name))
	}
	r := newRig().start(objects...)
	watch := r.watches["configmaps"]
	contents := []port.Object{project(watch.Call, configMap("0", "level", "a")), project(watch.Call, configMap("0", "level", "b"))}
	return func() {
		r.version++
		edited := contents[r.version%2]
		edited.Version = strconv.Itoa(r.version)
		r.engine.Step(r.now, port.Observed{ID: watch.ID, Change: port.Modified, Object: edited})
		r.engine.NextWake()
	}
}

var _ = It("allocates no more for an edit in a larger cluster", func() {
	Expect(testing.AllocsPerRun(100, editAmong(500))).To(BeNumerically("<=", testing.AllocsPerRun(100, editAmong(5))+1))
})

// BenchmarkEdit should report the same cost at both sizes.
func BenchmarkEdit(b *testing.B) {
	for _, workloads := range []int{100, 10_000} {
		b.Run(fmt.Sprintf("workloads=%d", workloads), func(b *testing.B) {
			edit := editAmong(workloads)
			b.ReportAllocs()
			for b.Loop() {
				edit()
			}
		})
	}
}
