//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// beat is one step of a StatefulSet's life, and what must come of it. A beat that does nothing else makes the waiting pods ready.
// Revision N has the image app:N, and the pods of the broken one never become ready.
type beat struct {
	image  int
	spec   string // more of the patch
	delete string

	gone            string // the pods that go, in order
	pods            string // each as NAME:REVISION, with "?" if it is not ready
	current, update int
}

type podState struct {
	name     string
	revision int
	ready    bool
}

func (b beat) states() (pods []podState) {
	for text := range strings.FieldsSeq(b.pods) {
		name, revision, _ := strings.Cut(text, ":")
		pods = append(pods, podState{name, int(revision[0] - '0'), !strings.HasSuffix(revision, "?")})
	}
	return pods
}

// patch is empty if the beat edits nothing.
func (b beat) patch() string {
	parts := slices.DeleteFunc([]string{b.spec}, func(s string) bool { return s == "" })
	if b.image > 0 {
		parts = append(parts, fmt.Sprintf("template: {spec: {containers: [{name: app, image: 'app:%d'}]}}", b.image))
	}
	return strings.Join(parts, ", ")
}

func (b beat) status(generation int64, name func(revision int) string) appsv1.StatefulSetStatus {
	s := appsv1.StatefulSetStatus{ObservedGeneration: generation, CurrentRevision: name(b.current), UpdateRevision: name(b.update), CollisionCount: new(int32(0))}
	for _, p := range b.states() {
		for count, counts := range map[*int32]bool{
			&s.Replicas: true, &s.ReadyReplicas: p.ready, &s.AvailableReplicas: p.ready,
			&s.CurrentReplicas: p.revision == b.current, &s.UpdatedReplicas: p.revision == b.update,
		} {
			if counts {
				*count++
			}
		}
	}
	return s
}

// script is a StatefulSet with three replicas, and its beats. The first is its creation.
type script struct {
	spec   string
	broken int
	beats  []beat
	claims []string // at the end
}

func (s script) manifest() string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 3, selector: {matchLabels: {app: web}}, ` + s.spec +
		`, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]` +
		`, template: {metadata: {labels: {app: web, ` + byHandLabel + `: "true"}}, spec: {containers: [{name: app, image: "app:1"}]}}}}`
}

// scenario is the script for `davit test`.
func (s script) scenario() string {
	var text strings.Builder
	step := func(format string, args ...any) { fmt.Fprintf(&text, "- "+format+"\n", args...) }
	revision := func(n int) string { return fmt.Sprint("web-r", n) }
	text.WriteString("apiVersion: davit.dev/v1\nkind: Scenario\nsteps:\n")
	step("pods: {object: sts/web, startup: 10s}")
	step("pods: {image: 'app:%d', ready: false}", s.broken)
	generation := int64(1)
	for i, b := range s.beats {
		switch {
		case i == 0:
			step("apply: %s", s.manifest())
		case b.patch() != "":
			generation++
			step("patch: {object: sts/web, spec: {%s}}", b.patch())
		case b.delete != "":
			step("delete: pod/%s", b.delete)
		default:
			step("wait: 10s")
		}
		var pods []string
		for _, p := range b.states() {
			pods = append(pods, fmt.Sprintf(`{object: pod/%s, metadata: {labels: {%s: %s, %s: %q}}, status: {conditions: [{type: Ready, status: %q}]}}`,
				p.name, appsv1.ControllerRevisionHashLabelKey, revision(p.revision), appsv1.PodIndexLabel, strings.TrimPrefix(p.name, "web-"),
				map[bool]string{true: "True", false: "False"}[p.ready]))
		}
		step("expect: {replaced: {sts/web: [%s]}, objects: [%s], jq: [{object: sts/web, query: .status, equals: %s}]}",
			strings.Join(strings.Fields(b.gone), ", "), strings.Join(pods, ", "), must(json.Marshal(b.status(generation, revision))))
	}
	for _, claim := range s.claims {
		step("expect: {objects: [{object: pvc/%s, metadata: {labels: {app: web}}}]}", claim)
	}
	return text.String()
}

// stage plays a script to the real controller.
type stage struct {
	script
	set    *appsv1.StatefulSet
	events watch.Interface
	pods   map[string]*corev1.Pod
}

func (s *stage) act(b beat) {
	GinkgoHelper()
	switch {
	case b.patch() != "":
		body := must(yaml.ToJSON([]byte("spec: {" + b.patch() + "}")))
		Expect(admin.Patch(ctx, s.set, client.RawPatch(types.StrategicMergePatchType, body))).To(Succeed())
	case b.delete != "":
		Expect(admin.Delete(ctx, s.pods[b.delete])).To(Succeed())
	default:
		for _, pod := range s.pods {
			if pod.Status.Phase == corev1.PodPending && pod.Spec.Containers[0].Image != fmt.Sprint("app:", s.broken) {
				Expect(startPod(pod.DeepCopy())).To(Succeed())
			}
		}
	}
}

// revision is the controller's name for one, or empty if it has made none yet.
func (s *stage) revision(n int) string {
	for _, r := range must(clientset.AppsV1().ControllerRevisions(s.set.Namespace).List(ctx, metav1.ListOptions{})).Items {
		if strings.Contains(string(r.Data.Raw), fmt.Sprintf(`"app:%d"`, n)) {
			return r.Name
		}
	}
	return ""
}

// expect follows the pods until they are as the beat says. A pod that goes or comes too many shows in this beat or the next.
func (s *stage) expect(b beat) {
	GinkgoHelper()
	gone := []string{}
	Eventually(func(g Gomega) {
		for event := range pending(s.events) {
			pod := event.Object.(*corev1.Pod)
			if s.pods[pod.Name] = pod; event.Type == watch.Deleted {
				gone = append(gone, pod.Name)
				delete(s.pods, pod.Name)
			}
		}
		g.Expect(gone).To(HaveExactElements(strings.Fields(b.gone)))
		g.Expect(s.pods).To(HaveLen(len(b.states())))
		for _, p := range b.states() {
			g.Expect(s.pods).To(HaveKeyWithValue(p.name, And(
				HaveField("Labels", HaveKeyWithValue(appsv1.ControllerRevisionHashLabelKey, s.revision(p.revision))),
				HaveField("Labels", HaveKeyWithValue(appsv1.PodIndexLabel, strings.TrimPrefix(p.name, "web-"))),
				HaveField("Status.Phase", map[bool]corev1.PodPhase{true: corev1.PodRunning, false: corev1.PodPending}[p.ready]))))
		}
		g.Expect(admin.Get(ctx, client.ObjectKeyFromObject(s.set), s.set)).To(Succeed())
		g.Expect(s.set.Status).To(Equal(b.status(s.set.Generation, s.revision)))
	}).Should(Succeed())
}

// pending yields the events that have arrived.
func pending(events watch.Interface) func(func(watch.Event) bool) {
	return func(yield func(watch.Event) bool) {
		for {
			select {
			case event, open := <-events.ResultChan():
				if !open || !yield(event) {
					return
				}
			default:
				return
			}
		}
	}
}

var _ = DescribeTable("the simulator's StatefulSet and the real controller's take the same steps", func(play script) {
	By("playing them to the controller")
	s := &stage{script: play, set: &appsv1.StatefulSet{}, pods: map[string]*corev1.Pod{}}
	Expect(yaml.Unmarshal([]byte(play.manifest()), s.set)).To(Succeed())
	s.set.Namespace = newNamespace()
	s.events = must(clientset.CoreV1().Pods(s.set.Namespace).Watch(ctx, metav1.ListOptions{}))
	DeferCleanup(s.events.Stop)
	create(s.set)
	for i, b := range play.beats {
		if By(cmp.Or(b.patch(), b.delete, "time passes") + " => " + b.pods); i > 0 {
			s.act(b)
		}
		s.expect(b)
	}
	for _, claim := range play.claims {
		Expect(clientset.CoreV1().PersistentVolumeClaims(s.set.Namespace).Get(ctx, claim, metav1.GetOptions{})).
			To(HaveField("Labels", HaveKeyWithValue("app", "web")))
	}

	By("playing them to the simulator")
	path := filepath.Join(GinkgoT().TempDir(), "scenario.yaml")
	Expect(os.WriteFile(path, []byte(play.scenario()), 0o600)).To(Succeed())
	run(exec.CommandContext(ctx, davitBinary, "test", "--backend", "memory", path))
},
	Entry("in order, through partitions, a stall and a revert", script{
		spec: "ordinals: {start: 3}", broken: 3, claims: []string{"data-web-3", "data-web-4", "data-web-5"},
		beats: []beat{
			{pods: "web-3:1?", current: 1, update: 1},
			{image: 2, spec: "updateStrategy: {rollingUpdate: {partition: 2}}", pods: "web-3:1?", current: 1, update: 2},
			{pods: "web-3:1 web-4:1?", current: 1, update: 2},
			{pods: "web-3:1 web-4:1 web-5:2?", current: 1, update: 2},
			{pods: "web-3:1 web-4:1 web-5:2", current: 1, update: 2},
			{delete: "web-3", gone: "web-3", pods: "web-3:1? web-4:1 web-5:2", current: 1, update: 2},
			{spec: "updateStrategy: {rollingUpdate: {partition: 0}}", pods: "web-3:1? web-4:1 web-5:2", current: 1, update: 2},
			{gone: "web-4", pods: "web-3:1 web-4:2? web-5:2", current: 1, update: 2},
			{gone: "web-3", pods: "web-3:2? web-4:2 web-5:2", current: 1, update: 2},
			{pods: "web-3:2 web-4:2 web-5:2", current: 2, update: 2},
			{image: 3, gone: "web-5", pods: "web-3:2 web-4:2 web-5:3?", current: 2, update: 3},
			{pods: "web-3:2 web-4:2 web-5:3?", current: 2, update: 3},
			{image: 2, pods: "web-3:2 web-4:2 web-5:3?", current: 2, update: 2},
			{delete: "web-5", gone: "web-5", pods: "web-3:2 web-4:2 web-5:2?", current: 2, update: 2},
			{pods: "web-3:2 web-4:2 web-5:2", current: 2, update: 2},
			{spec: "replicas: 1", gone: "web-5 web-4", pods: "web-3:2", current: 2, update: 2},
		},
	}),
	Entry("in parallel, and then on deletion", script{
		spec: "podManagementPolicy: Parallel", broken: 2, claims: []string{"data-web-0", "data-web-1", "data-web-2"},
		beats: []beat{
			{pods: "web-0:1? web-1:1? web-2:1?", current: 1, update: 1},
			{pods: "web-0:1 web-1:1 web-2:1", current: 1, update: 1},
			{spec: "replicas: 2", gone: "web-2", pods: "web-0:1 web-1:1", current: 1, update: 1},
			{image: 2, gone: "web-1", pods: "web-0:1 web-1:2?", current: 1, update: 2},
			{image: 1, gone: "web-1", pods: "web-0:1 web-1:1?", current: 1, update: 1},
			{image: 3, spec: "updateStrategy: {type: OnDelete, rollingUpdate: null}", pods: "web-0:1 web-1:1?", current: 1, update: 3},
			{delete: "web-0", gone: "web-0", pods: "web-0:3? web-1:1?", current: 1, update: 3},
			{delete: "web-1", gone: "web-1", pods: "web-0:3? web-1:3?", current: 1, update: 3},
			{pods: "web-0:3 web-1:3", current: 1, update: 3},
		},
	}),
)
