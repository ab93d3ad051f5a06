package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/core/port"
)

// scope is one monitored namespace. Its tasks rest until all its sources are listed.
type scope struct {
	namespace      string
	listed, closed bool

	objectSource, setSource, podSource, mapSource, secretSource *source

	objects map[string]*object
	sets    map[string]*set // those of other owners too
	pods    map[string]*pod

	owned    index[types.UID]      // sets, by their QuarksStatefulSet
	podsOf   index[string]         // by the name of their set
	families index[string]         // versioned Secrets, by prefix
	wanters  index[string]         // objects, by the names of the sets that they want
	readers  index[consume.Config] // objects, by the configs that they name
	kin      index[string]         // objects, by the prefixes of the Secrets that they name
}

func (sc *scope) sources() []*source {
	return []*source{sc.objectSource, sc.setSource, sc.podSource, sc.mapSource, sc.secretSource}
}

func (m *Machine) openScope(namespace string) {
	sc := &scope{
		namespace: namespace, objects: map[string]*object{}, sets: map[string]*set{}, pods: map[string]*pod{},
		owned: index[types.UID]{}, podsOf: index[string]{}, families: index[string]{},
		wanters: index[string]{}, readers: index[consume.Config]{}, kin: index[string]{},
	}
	open := func(resource port.Resource, project port.Projection, changed func(*scope, string, port.Object, port.Object)) *source {
		return m.newSource(sc, resource, project, func(name string, before, after port.Object) { changed(sc, name, before, after) })
	}
	sc.objectSource = open(Resource, projectObject, m.objectChanged)
	sc.setSource = open(statefulSets, projectSet, m.setChanged)
	sc.podSource = open(pods, projectPod, m.podChanged)
	sc.mapSource = open(configMaps, projectConfig, m.configMapChanged)
	sc.secretSource = open(secrets, projectConfig, m.secretChanged)
	sc.objectSource.Raw, sc.podSource.Selector = true, appsv1.StatefulSetPodNameLabel
	m.scopes[namespace] = sc
	for _, s := range sc.sources() {
		m.sources.Start(s)
	}
}

func (m *Machine) closeScope(sc *scope) {
	sc.listed, sc.closed = false, true
	for _, s := range sc.sources() {
		m.closeSource(s)
	}
	delete(m.scopes, sc.namespace)
}

// noteListed starts a scope's tasks after the last of its first lists.
func (m *Machine) noteListed(sc *scope) {
	if sc == nil || sc.listed || slices.ContainsFunc(sc.sources(), func(s *source) bool { return !s.Listed() }) {
		return
	}
	sc.listed = true
	m.discovery.recover()
	for _, name := range sorted(sc.objects) {
		m.review(sc.objects[name])
	}
	for _, name := range sorted(sc.sets) {
		m.wake(&sc.sets[name].task)
	}
	for _, name := range sorted(sc.pods) {
		m.wake(&sc.pods[name].task)
	}
}

func (m *Machine) reviewAll(sc *scope, names map[string]struct{}) {
	for _, name := range sorted(names) {
		m.review(sc.objects[name])
	}
}

// ownerOf is nil for a set that no known QuarksStatefulSet controls.
func (sc *scope) ownerOf(v *setView) *object {
	if o := sc.objects[v.owner.name]; o != nil && o.UID == v.owner.uid {
		return o
	}
	return nil
}
