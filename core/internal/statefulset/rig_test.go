package statefulset

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func parsed[T any](text string) *T {
	out := new(T)
	if err := yaml.Unmarshal([]byte(text), out); err != nil {
		panic(err)
	}
	return out
}

func manifest(text string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: *parsed[fields](text)}
}

// web is a QuarksStatefulSet with further fields in its spec and in its container.
func web(spec, container string) *unstructured.Unstructured {
	return manifest(`{metadata: {name: web}, spec: {template: {spec: {template: {spec: {containers: [{name: main, ` + container + `}]}}}}, ` + spec + `}}`)
}

// rig is a cluster with the one namespace "shop", and no controllers. It answers at once, in order.
type rig struct {
	*Machine
	now     time.Time
	version int
	objects map[string]*unstructured.Unstructured // by "plural/name"
	watches map[string]port.Watch                 // by plural
	inbox   []port.Input
	// intercept may fail a request, and says whether it takes effect all the same.
	intercept func(port.Request) (f *port.Failure, lands bool)
	// admit may change an object that is about to be stored.
	admit func(*unstructured.Unstructured)

	effects  []port.Effect
	notReady string
}

func newRig(overrides ...func(*Settings)) *rig {
	settings := Settings{Namespace: "davit", MonitoredID: "default", NewKey: [32]byte{7}}
	for _, override := range overrides {
		override(&settings)
	}
	r := &rig{Machine: New(Name, settings), now: epoch, objects: map[string]*unstructured.Unstructured{}, watches: map[string]port.Watch{}}
	r.put(namespaces, manifest(`{metadata: {name: shop}}`))
	return r
}

// start replaces the process.
func (r *rig) start() *rig {
	r.Machine, r.inbox, r.notReady = New(Name, r.settings), []port.Input{port.Start{}}, starting
	clear(r.watches)
	return r.wait(0)
}

func (r *rig) wait(d time.Duration) *rig {
	end := r.now.Add(d)
	for range 100_000 {
		if len(r.inbox) == 0 {
			at, ok := r.NextWake()
			if !ok || at.After(end) {
				r.now = end
				return r
			}
			if r.inbox = append(r.inbox, port.Tick{}); at.After(r.now) {
				r.now = at
			}
		}
		in := r.inbox[0]
		r.inbox = r.inbox[1:]
		for _, effect := range r.Step(r.now, in) {
			r.effects = append(r.effects, effect)
			switch e := effect.(type) {
			case port.Readiness:
				r.notReady = e.Problem
			case port.Request:
				r.serve(e)
			}
		}
	}
	panic("the machine does not come to rest")
}

func (r *rig) serve(request port.Request) {
	var f *port.Failure
	lands := true
	if r.intercept != nil {
		f, lands = r.intercept(request)
	}
	call := request.Header()
	switch request := request.(type) {
	case port.Exec: // It hangs.
	case port.List:
		reply := port.Listed{ID: call.ID, Version: strconv.Itoa(r.version), Failure: f}
		for _, key := range slices.Sorted(maps.Keys(r.objects)) {
			if f == nil && strings.HasPrefix(key, call.Target.Resource.Plural+"/") {
				reply.Objects = append(reply.Objects, projected(call, r.objects[key]))
			}
		}
		r.inbox = append(r.inbox, reply)
	case port.Watch:
		r.watches[call.Target.Resource.Plural] = request
		r.inbox = append(r.inbox, port.Opened{ID: call.ID})
	default:
		reply := port.Answered{ID: call.ID, Failure: f}
		if f == nil {
			reply.Object, reply.Failure = r.apply(request)
		} else if lands {
			_, _ = r.apply(request)
		}
		r.inbox = append(r.inbox, reply)
	}
}

func (r *rig) apply(request port.Request) (port.Object, *port.Failure) {
	call := request.Header()
	resource := call.Target.Resource
	live := r.objects[resource.Plural+"/"+call.Target.Name]
	conflict := &port.Failure{Class: port.Conflict, Message: "conflict"}
	if create, ok := request.(port.Create); ok && live == nil {
		return projected(call, r.put(resource, &unstructured.Unstructured{Object: untyped(create.Object)})), nil
	} else if ok {
		return port.Object{}, conflict
	} else if live == nil {
		return port.Object{}, &port.Failure{Class: port.NotFound, Message: "not found"}
	}
	switch request := request.(type) {
	case port.Delete:
		r.remove(resource, call.Target.Name)
	case port.Update:
		next := request.Object.(*unstructured.Unstructured).DeepCopy()
		if next.GetResourceVersion() != live.GetResourceVersion() {
			return port.Object{}, conflict
		}
		if status := next.Object["status"]; request.Subresource == "status" {
			next = live.DeepCopy()
			next.Object["status"] = status
		}
		live = r.put(resource, next)
	}
	return projected(call, live), nil
}

func projected(call port.Call, o *unstructured.Unstructured) port.Object {
	out := port.Object{Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID(), Version: o.GetResourceVersion()}
	var object runtime.Object = o
	switch call.Target.Resource {
	case configMaps:
		object = typed[corev1.ConfigMap](o)
	case secrets:
		object = typed[corev1.Secret](o)
	}
	if call.Project != nil {
		out.View = call.Project(object)
	}
	return out
}

// put stores an object. One without a status keeps that of its predecessor.
func (r *rig) put(resource port.Resource, o *unstructured.Unstructured) *unstructured.Unstructured {
	r.version++
	key := resource.Plural + "/" + o.GetName()
	o.SetNamespace("shop")
	o.SetResourceVersion(strconv.Itoa(r.version))
	o.SetUID(types.UID(o.GetResourceVersion()))
	o.SetGeneration(1)
	if old := r.objects[key]; old != nil {
		o.SetUID(old.GetUID())
		if o.SetGeneration(old.GetGeneration()); fingerprint(old.Object["spec"]) != fingerprint(o.Object["spec"]) {
			o.SetGeneration(old.GetGeneration() + 1)
		}
		if o.Object["status"] == nil {
			o.Object["status"] = old.Object["status"]
		}
	}
	if r.admit != nil {
		r.admit(o)
	}
	r.objects[key] = o
	r.notify(resource, port.Modified, o)
	return o
}

func (r *rig) remove(resource port.Resource, name string) {
	if o := r.objects[resource.Plural+"/"+name]; o != nil {
		r.version++
		delete(r.objects, resource.Plural+"/"+name)
		o.SetResourceVersion(strconv.Itoa(r.version))
		r.notify(resource, port.Deleted, o)
	}
}

func (r *rig) notify(resource port.Resource, change port.Change, o *unstructured.Unstructured) {
	if w, ok := r.watches[resource.Plural]; ok {
		r.inbox = append(r.inbox, port.Observed{ID: w.ID, Change: change, Object: projected(w.Call, o)})
	}
}

// set is nil for an absent one.
func (r *rig) set(name string) *appsv1.StatefulSet {
	if o := r.objects["statefulsets/"+name]; o != nil {
		return typed[appsv1.StatefulSet](o)
	}
	return nil
}

// finish gives a set the state and the status of one whose pods are all updated and ready.
func (r *rig) finish(name string) {
	set := r.set(name)
	n := *set.Spec.Replicas
	set.Annotations[quarks.AnnotationState], set.Spec.UpdateStrategy = string(quarks.Done), quarks.Strategy(0)
	set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation + 1, Replicas: n, ReadyReplicas: n, UpdatedReplicas: n}
	r.put(statefulSets, &unstructured.Unstructured{Object: untyped(set)})
}

// requests takes those made since the last call, as in "update statefulsets/web". Events are left out.
func (r *rig) requests() (out []string) {
	for _, effect := range r.effects {
		if request, ok := effect.(port.Request); ok && request.Header().Target.Resource.Plural != "events" {
			target := request.Header().Target
			out = append(out, strings.TrimSuffix(request.Verb()+" "+target.Resource.Plural+"/"+target.Name, "/"))
		}
	}
	r.effects = nil
	return out
}

func (r *rig) warnings() (reasons []string) {
	for _, effect := range r.effects {
		if note, ok := effect.(port.Note); ok && note.Level >= port.Warning {
			reasons = append(reasons, note.Reason)
		}
	}
	return reasons
}

// refuse fails every request with that verb, or with any, for a resource.
func (r *rig) refuse(verb string, resource port.Resource, f port.Failure) {
	earlier := r.intercept
	r.intercept = func(request port.Request) (*port.Failure, bool) {
		if request.Header().Target.Resource == resource && (verb == "" || verb == request.Verb()) {
			return &f, false
		}
		if earlier != nil {
			return earlier(request)
		}
		return nil, true
	}
}
