package hook_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/core/internal/hook"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
)

// rig drives a machine on a cluster that has only ConfigMaps. It leaves runs to the spec.
type rig struct {
	*hook.Machine
	now     time.Time
	version int
	objects map[string]*unstructured.Unstructured // by "namespace/name"
	watches map[port.ID]port.Watch
	runs    []port.Run // unanswered
	effects []port.Effect
}

// newRig takes the name and the config, without its version, of each hook.
func newRig(settings hook.Settings, pairs ...string) *rig {
	for pair := range slices.Chunk(pairs, 2) {
		h, err := config.Parse(pair[0], "/hooks/"+pair[0], []byte("{configVersion: v1, "+pair[1]+"}"))
		Expect(err).NotTo(HaveOccurred())
		settings.Hooks = append(settings.Hooks, h)
	}
	return &rig{Machine: hook.New(settings), now: time.Unix(1000, 0), objects: map[string]*unstructured.Unstructured{}, watches: map[port.ID]port.Watch{}}
}

func (r *rig) start() *rig {
	r.step(port.Start{})
	r.take(r.Lead(r.now))
	r.wait(0)
	return r
}

func (r *rig) step(in port.Input) { r.take(r.Step(r.now, in)) }

func (r *rig) take(effects []port.Effect) {
	for _, effect := range slices.Clone(effects) {
		if _, measure := effect.(port.Measure); !measure {
			r.effects = append(r.effects, effect)
		}
		switch e := effect.(type) {
		case port.Resolve:
			defer r.step(port.Resolved{ID: e.ID, Resource: port.Resource{Version: "v1", Plural: "configmaps", Kind: "ConfigMap"}, Namespaced: true})
		case port.List:
			listed := port.Listed{ID: e.ID, Version: strconv.Itoa(r.version)}
			for _, key := range slices.Sorted(maps.Keys(r.objects)) {
				listed.Objects = append(listed.Objects, project(e.Call, r.objects[key]))
			}
			defer r.step(listed)
		case port.Watch:
			r.watches[e.ID] = e
			defer r.step(port.Opened{ID: e.ID})
		case port.Run:
			r.runs = append(r.runs, e)
		case port.Cancel:
			delete(r.watches, e.ID)
			r.runs = slices.DeleteFunc(r.runs, func(run port.Run) bool { return run.ID == e.ID })
		}
	}
}

func project(call port.Call, o *unstructured.Unstructured) port.Object {
	return port.Object{Namespace: o.GetNamespace(), Name: o.GetName(), Version: o.GetResourceVersion(), View: call.Project(o)}
}

// put gives the key k of a ConfigMap a value. An empty one deletes the ConfigMap.
func (r *rig) put(key, value string) {
	o, change := &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{"k": value}}}, port.Modified
	namespace, name, _ := strings.Cut(key, "/")
	r.version++
	o.SetNamespace(namespace)
	o.SetName(name)
	o.SetResourceVersion(strconv.Itoa(r.version))
	if value == "" {
		o, change = r.objects[key], port.Deleted
		delete(r.objects, key)
	} else {
		r.objects[key] = o
	}
	for _, w := range slices.SortedFunc(maps.Values(r.watches), func(a, b port.Watch) int { return int(a.ID.Seq) - int(b.ID.Seq) }) {
		r.step(port.Observed{ID: w.ID, Change: change, Object: project(w.Call, o)})
	}
}

func (r *rig) wait(d time.Duration) {
	end := r.now.Add(d)
	for range 10_000 {
		at, ok := r.NextWake()
		if !ok || at.After(end) {
			r.now = end
			return
		}
		if at.After(r.now) {
			r.now = at
		}
		r.step(port.Tick{})
	}
	panic("the machine asks for ticks without end")
}

type item struct{ FilterResult string }

type context struct {
	Binding, Type, WatchEvent string
	item
	Objects []item
}

func inputOf(run port.Run) string {
	var b strings.Builder
	_, err := run.Files[0].Content.WriteTo(&b)
	Expect(err).NotTo(HaveOccurred())
	return b.String()
}

// finish ends the oldest run, and returns its contexts.
func (r *rig) finish(succeed bool) (contexts []context) {
	run := r.runs[0]
	r.runs = r.runs[1:]
	Expect(json.Unmarshal([]byte(inputOf(run)), &contexts)).To(Succeed())
	ran := port.Ran{ID: run.ID, View: run.Read(make([][]byte, len(run.Files)), !succeed)}
	if !succeed {
		ran.Failure = &port.Failure{Message: run.Name + " FAILED"}
	}
	r.step(ran)
	r.wait(0)
	return contexts
}

func count[E port.Effect](r *rig, match func(E) bool) int {
	n := 0
	for _, effect := range r.effects {
		if e, ok := effect.(E); ok && (match == nil || match(e)) {
			n++
		}
	}
	return n
}
