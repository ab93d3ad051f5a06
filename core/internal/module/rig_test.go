package module_test

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/core/internal/module"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
	"github.com/davit-operator/davit/internal/module/catalog"
	"github.com/davit-operator/davit/internal/module/status"
	"github.com/davit-operator/davit/internal/module/values"
)

// rig drives a machine on a cluster that has the ConfigMap and releases with no objects.
type rig struct {
	*module.Machine
	settings module.Settings
	now      time.Time
	// pending are unanswered. choose picks the next to answer, or -1 to leave them all.
	pending []port.Request
	choose  func(pending []port.Request) int
	echoes  []port.Observed
	watch   *port.Watch // of the ConfigMap

	version  int
	data     map[string]string // nil if there is no ConfigMap
	releases map[string]release
	hooks    map[string]*script // by the name of its runs
	// failing are programs, and Helm calls as "deploy web".
	failing map[string]bool
	log     []string
	notes   []port.Note
}

type release struct {
	port.Revision
	values string
}

// script is a hook. Its patches may be nil.
type script struct {
	config                   string
	valuesPatch, configPatch func() string
}

func newRig() *rig {
	r := &rig{now: time.Unix(1000, 0), data: map[string]string{}, releases: map[string]release{}, hooks: map[string]*script{}, failing: map[string]bool{}}
	r.choose = func([]port.Request) int { return 0 }
	r.settings = module.Settings{Namespace: "ops", ConfigMap: "addon-operator", Catalog: &catalog.Catalog{Global: values.NewSection("global", nil, nil)}}
	return r
}

// module adds one with a chart that shows all its values. It comes after all before it, unless names are given.
func (r *rig) module(name string, dependsOn ...[]string) *catalog.Module {
	c := r.settings.Catalog
	mod := &catalog.Module{Name: name, Key: name, Order: len(c.Modules), HasChart: true, Values: values.NewSection(name, nil, nil)}
	for _, before := range c.Modules {
		mod.After = append(mod.After, before.Name)
	}
	if len(dependsOn) > 0 {
		mod.Declared, mod.After = true, dependsOn[0]
	}
	c.Modules = append(c.Modules, mod)
	r.data[name+"Enabled"] = "true"
	return mod
}

// hook takes no module for a global one.
func (r *rig) hook(mod *catalog.Module, name, bindings string) *script {
	s := &script{config: "{configVersion: v1, " + bindings + "}"}
	if mod != nil {
		mod.Hooks, r.hooks[mod.Name+"/"+name] = append(mod.Hooks, catalog.Program{Name: name}), s
		return s
	}
	h, err := config.ParseGlobal(name, "", []byte(s.config))
	Expect(err).NotTo(HaveOccurred())
	r.settings.Catalog.GlobalHooks, r.hooks["global/"+name] = append(r.settings.Catalog.GlobalHooks, h), s
	return s
}

// start also stands for a crash.
func (r *rig) start() *rig {
	r.Machine, r.pending, r.echoes, r.watch = module.New(module.Name, r.settings), nil, nil, nil
	r.step(port.Start{})
	r.wait(0)
	return r
}

func (r *rig) step(in port.Input) {
	for _, effect := range r.Step(r.now, in) {
		switch e := effect.(type) {
		case port.Request:
			r.pending = append(r.pending, e)
		case port.Cancel:
			r.pending = slices.DeleteFunc(r.pending, func(p port.Request) bool { return p.Header().ID == e.ID })
		case port.Note:
			r.notes = append(r.notes, e)
		}
	}
}

// advance does one thing that is due by the given time, and reports whether there was any.
func (r *rig) advance(end time.Time) bool {
	at, wakes := r.NextWake()
	if len(r.echoes) > 0 {
		echo := r.echoes[0]
		r.echoes = r.echoes[1:]
		r.step(echo)
		return true
	}
	if len(r.pending) > 0 && (!wakes || at.After(r.now)) {
		if i := r.choose(r.pending); i >= 0 {
			request := r.pending[i]
			r.pending = slices.Delete(r.pending, i, i+1)
			r.step(r.answer(request))
			return true
		}
	}
	if !wakes || at.After(end) {
		return false
	}
	if at.After(r.now) {
		r.now = at
	}
	r.step(port.Tick{})
	return true
}

func (r *rig) wait(d time.Duration) {
	end := r.now.Add(d)
	for range 100_000 {
		if !r.advance(end) {
			r.now = end
			return
		}
	}
	panic("the machine does not come to rest")
}

// leave keeps the matching requests unanswered.
func (r *rig) leave(match func(port.Request) bool) {
	r.choose = func(pending []port.Request) int {
		return slices.IndexFunc(pending, func(p port.Request) bool { return !match(p) })
	}
}

func (r *rig) edit(key, value string) {
	data := maps.Clone(r.data)
	data[key] = value
	r.store(data)
}

func (r *rig) store(data map[string]string) {
	r.data = data
	r.version++
	if r.watch != nil {
		r.echoes = append(r.echoes, port.Observed{ID: r.watch.ID, Change: port.Modified, Object: r.configMap(r.watch.Call)})
	}
}

func (r *rig) configMap(call port.Call) port.Object {
	o := &unstructured.Unstructured{Object: map[string]any{}}
	o.SetResourceVersion(strconv.Itoa(r.version))
	Expect(unstructured.SetNestedStringMap(o.Object, r.data, "data")).To(Succeed())
	return port.Object{Version: o.GetResourceVersion(), View: call.Project(o)}
}

func (r *rig) answer(request port.Request) port.Reply {
	switch q := request.(type) {
	case port.Resolve:
		return port.Resolved{ID: q.ID, Resource: port.Resource{Version: "v1", Plural: "pods", Kind: "Pod"}, Namespaced: true}
	case port.List:
		listed := port.Listed{ID: q.ID, Version: strconv.Itoa(r.version)}
		if q.Fields != "" {
			listed.Objects = []port.Object{r.configMap(q.Call)}
		}
		return listed
	case port.Watch:
		if q.Fields != "" {
			if r.watch = &q; q.From != strconv.Itoa(r.version) {
				r.store(r.data)
			}
		}
		return port.Opened{ID: q.ID}
	case port.Get:
		return port.Answered{ID: q.ID, Object: r.configMap(q.Call)}
	case port.Update:
		o := q.Object.(*unstructured.Unstructured)
		if o.GetResourceVersion() != strconv.Itoa(r.version) {
			return port.Answered{ID: q.ID, Failure: &port.Failure{Class: port.Conflict, Message: "conflict"}}
		}
		data, _, _ := unstructured.NestedStringMap(o.Object, "data")
		r.store(data)
		return port.Answered{ID: q.ID, Object: r.configMap(q.Call)}
	case port.Run:
		return r.run(q)
	}
	return r.helm(request.(port.Helm))
}

func (r *rig) run(q port.Run) port.Ran {
	s, contents := r.hooks[q.Name], make([][]byte, len(q.Files))
	if len(q.Args) > 0 {
		return port.Ran{ID: q.ID, View: q.Read([][]byte{[]byte(s.config)}, false)}
	}
	if strings.HasSuffix(q.Name, "/enabled") {
		contents[len(contents)-2] = []byte(map[bool]string{false: "true", true: "maybe"}[r.failing[q.Name]])
		return port.Ran{ID: q.ID, View: q.Read(contents, false)}
	}
	var text strings.Builder
	_, err := q.Files[0].Content.WriteTo(&text)
	Expect(err).NotTo(HaveOccurred())
	var contexts []struct{ Binding string }
	Expect(json.Unmarshal([]byte(text.String()), &contexts)).To(Succeed())
	r.log = append(r.log, q.Name+" "+contexts[0].Binding)
	if r.failing[q.Name] {
		return port.Ran{ID: q.ID, View: q.Read(contents, true), Failure: &port.Failure{Message: q.Name + " FAILED"}}
	}
	for i, patch := range []func() string{s.configPatch, s.valuesPatch} {
		if patch != nil {
			contents[len(contents)-2+i] = []byte(patch())
		}
	}
	return port.Ran{ID: q.ID, View: q.Read(contents, false)}
}

func (r *rig) helm(q port.Helm) port.Released {
	in, name := port.Released{ID: q.ID}, string(q.Action)+" "+q.Release
	if q.Action == port.Deploy || q.Action == port.Uninstall {
		r.log = append(r.log, name)
	}
	if r.failing[name] {
		in.Failure = &port.Failure{Message: name + " failed"}
		return in
	}
	switch q.Action {
	case port.Render:
		in.Checksum = fmt.Sprintf("%x", md5.Sum(q.Values))
	case port.Deploy:
		r.releases[q.Release] = release{port.Revision{Release: q.Release, Number: r.releases[q.Release].Number + 1, Status: "deployed", Labels: q.ReleaseLabels}, string(q.Values)}
	case port.Uninstall:
		delete(r.releases, q.Release)
	}
	for _, name := range slices.Sorted(maps.Keys(r.releases)) {
		if q.Release == "" || q.Release == name {
			in.Revisions = append(in.Revisions, r.releases[name].Revision)
		}
	}
	return in
}

// done returns what has run since the last call.
func (r *rig) done() []string {
	log := r.log
	r.log = nil
	return log
}

func (r *rig) statusOf(name string) status.Module {
	all := r.Status(true).Modules
	return all[slices.IndexFunc(all, func(m status.Module) bool { return m.Name == name })]
}

func deploys(name string) func(port.Request) bool {
	return func(request port.Request) bool {
		q, ok := request.(port.Helm)
		return ok && q.Action == port.Deploy && (name == "" || q.Release == name)
	}
}

func add(path, value string) func() string {
	return func() string { return `{"op":"add","path":"` + path + `","value":` + value + `}` }
}
