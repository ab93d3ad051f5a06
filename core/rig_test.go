package core_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

const (
	grace      = 5 * time.Second
	maxDelay   = time.Minute
	digestKey  = "0123456789abcdef0123456789abcdef"
	recordKey  = "davit.dev/restart-record"
	triggerKey = "davit.dev/restart-trigger"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type object interface {
	runtime.Object
	metav1.Object
}

func configMap(name string, pairs ...string) *corev1.ConfigMap {
	c := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Data: map[string]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		c.Data[pair[0]] = pair[1]
	}
	return c
}

func app(level string) *corev1.ConfigMap { return configMap("app", "level", level, "mode", "fast") }

func secret(namespace, name, key, value string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string][]byte{key: []byte(value)}}
}

func keySecret(value string) *corev1.Secret { return secret("davit", "davit-digest-key", "key", value) }

// deployment has opted in, is at rest, and mounts the whole of one ConfigMap.
func deployment(name, config string, overrides ...func(*appsv1.Deployment)) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID("uid-" + name), Generation: 1,
		Annotations: map[string]string{"davit.dev/restart": "true"},
	}}
	d.Spec.Template.Spec = corev1.PodSpec{
		Containers: []corev1.Container{{Name: "main", Image: "web:1", VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/config"}}}},
		Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: config}},
		}}},
	}
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}
	for _, override := range overrides {
		override(d)
	}
	return d
}

func pluralOf(o object) string { return strings.ToLower(reflect.TypeOf(o).Elem().Name()) + "s" }

// rig drives an engine by hand. It answers reads and creates at once, and leaves patches to the spec.
// Stored objects are never modified.
type rig struct {
	engine  *core.Engine
	now     time.Time
	version int
	objects map[string]object     // by "plural/name"
	watches map[string]port.Watch // by plural
	// intercept may answer a request in the rig's place.
	intercept func(port.Request) port.Reply

	patches  []port.Patch // unanswered
	effects  []port.Effect
	notReady string
}

func newRig(overrides ...func(*core.Config)) *rig {
	config := core.Config{Namespace: "davit", Entropy: [32]byte{7}, Restart: core.RestartConfig{
		Enabled: true, GracePeriod: grace, MaxDelay: maxDelay, CompareVersions: true,
	}}
	for _, override := range overrides {
		override(&config)
	}
	r := &rig{engine: core.New(config), now: epoch, version: 100, objects: map[string]object{}, watches: map[string]port.Watch{}}
	r.store(keySecret(digestKey))
	return r
}

// start runs the engine on the objects until it has written their records.
func (r *rig) start(objects ...object) *rig {
	for _, o := range objects {
		r.store(o)
	}
	r.step(port.Start{})
	r.settle()
	return r
}

// adopted runs the Deployment web on the ConfigMap app, and forgets the effects of getting there.
func adopted(overrides ...func(*core.Config)) *rig {
	r := newRig(overrides...).start(app("info"), deployment("web", "app"))
	r.effects = nil
	return r
}

func (r *rig) step(in port.Input) {
	effects := slices.Clone(r.engine.Step(r.now, in))
	r.effects = append(r.effects, effects...)
	var requests []port.Request
	for _, effect := range effects {
		switch e := effect.(type) {
		case port.Readiness:
			r.notReady = e.Problem
		case port.Request:
			requests = append(requests, e)
		}
	}
	for _, request := range requests {
		if reply := r.answer(request); reply != nil {
			r.step(reply)
		}
	}
}

func (r *rig) answer(request port.Request) port.Reply {
	if r.intercept != nil {
		if reply := r.intercept(request); reply != nil {
			return reply
		}
	}
	call := request.Header()
	plural := call.Target.Resource.Plural
	switch request := request.(type) {
	case port.Patch:
		r.patches = append(r.patches, request)
		return nil
	case port.Watch:
		r.watches[plural] = request
		return port.Opened{ID: call.ID}
	case port.List:
		listed := port.Listed{ID: call.ID, Version: strconv.Itoa(r.version)}
		for _, key := range slices.Sorted(maps.Keys(r.objects)) {
			if !request.VersionOnly && strings.HasPrefix(key, plural+"/") {
				listed.Objects = append(listed.Objects, project(call, r.objects[key]))
			}
		}
		return listed
	case port.Create:
		return port.Answered{ID: call.ID, Object: project(call, r.store(request.Object.DeepCopyObject().(object)))}
	}
	if o, ok := r.objects[plural+"/"+call.Target.Name]; ok {
		return port.Answered{ID: call.ID, Object: project(call, o)}
	}
	return port.Answered{ID: call.ID, Failure: &port.Failure{Class: port.NotFound, Message: "not found"}}
}

func project(call port.Call, o object) port.Object {
	out := port.Object{Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID(), Version: o.GetResourceVersion()}
	if call.Project != nil {
		out.View = call.Project(o)
	}
	return out
}

// store changes the cluster without telling the engine.
func (r *rig) store(o object) object {
	r.version++
	o.SetResourceVersion(strconv.Itoa(r.version))
	r.objects[pluralOf(o)+"/"+o.GetName()] = o
	return o
}

func (r *rig) deliver(o object) {
	watch := r.watches[pluralOf(o)]
	r.step(port.Observed{ID: watch.ID, Change: port.Modified, Object: project(watch.Call, o)})
}

func (r *rig) edit(o object) { r.deliver(r.store(o)) }

func (r *rig) web() *appsv1.Deployment {
	return r.objects["deployments/web"].(*appsv1.Deployment).DeepCopy()
}

// wait lets time pass, and ticks only when the engine asks for it.
func (r *rig) wait(d time.Duration) {
	end := r.now.Add(d)
	for range 1000 {
		at, ok := r.engine.NextWake()
		if !ok || at.After(end) {
			r.now = end
			return
		}
		if at.After(r.now) {
			r.now = at
		}
		r.step(port.Tick{})
	}
	panic("the engine asks for ticks without end")
}

// settle accepts patches until none is due now.
func (r *rig) settle() {
	for range 20 {
		if r.wait(0); len(r.patches) == 0 {
			return
		}
		for len(r.patches) > 0 {
			r.accept()
		}
	}
	panic("the engine writes without end")
}

func (r *rig) takePatch() port.Patch {
	patch := r.patches[0]
	r.patches = r.patches[1:]
	return patch
}

// apply stores the result of a patch, after the mutating webhooks. A patch that changes nothing makes no version.
func (r *rig) apply(patch port.Patch, webhooks ...func(*appsv1.Deployment)) object {
	before := r.objects["deployments/"+patch.Target.Name]
	after := &appsv1.Deployment{}
	if err := json.Unmarshal(must(jsonpatch.MergePatch(must(json.Marshal(before)), patch.Body)), after); err != nil {
		panic(err)
	}
	for _, mutate := range webhooks {
		mutate(after)
	}
	if reflect.DeepEqual(before, after) {
		return before
	}
	after.Generation++
	return r.store(after)
}

func (r *rig) accept(webhooks ...func(*appsv1.Deployment)) {
	patch := r.takePatch()
	r.step(port.Answered{ID: patch.ID, Object: project(patch.Call, r.apply(patch, webhooks...))})
}

func (r *rig) fail(patch port.Patch, class port.Class) {
	r.step(port.Answered{ID: patch.ID, Failure: &port.Failure{Class: class, Message: "it failed"}})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func isRestart(patch port.Patch) bool { return strings.Contains(string(patch.Body), triggerKey) }

// requests gives each request as its verb and resource, or as "restart".
func (r *rig) requests() []string {
	var out []string
	for _, effect := range r.effects {
		if patch, ok := effect.(port.Patch); ok && isRestart(patch) {
			out = append(out, "restart")
		} else if request, ok := effect.(port.Request); ok {
			out = append(out, request.Verb()+" "+request.Header().Target.Resource.Plural)
		}
	}
	return out
}

func (r *rig) restarts() int {
	return len(slices.DeleteFunc(r.requests(), func(s string) bool { return s != "restart" }))
}

func (r *rig) notes(reason string) []string {
	var messages []string
	for _, effect := range r.effects {
		if note, ok := effect.(port.Note); ok && note.Reason == reason {
			messages = append(messages, note.Message)
		}
	}
	return messages
}

// transcript is everything that has left the engine, without addresses.
func (r *rig) transcript() string {
	var b strings.Builder
	for _, effect := range r.effects {
		switch e := effect.(type) {
		case port.Measure:
			fmt.Fprintln(&b, e.Metric.Name, e.Labels, e.Add)
		case port.Patch:
			fmt.Fprintln(&b, e.ID, e.Target, string(e.Body))
		case port.Create:
			fmt.Fprintln(&b, e.ID, e.Target, string(must(json.Marshal(e.Object))))
		case port.Request:
			fmt.Fprintln(&b, e.Header().ID, e.Verb(), e.Header().Target)
		default:
			fmt.Fprintln(&b, e)
		}
	}
	return b.String()
}

func expectPatchAfter(r *rig, pause time.Duration) {
	GinkgoHelper()
	r.wait(pause - time.Nanosecond)
	Expect(r.patches).To(BeEmpty(), "a patch came before %s had passed", pause)
	r.wait(time.Nanosecond)
	Expect(r.patches).To(HaveLen(1), "no patch came after %s", pause)
}
