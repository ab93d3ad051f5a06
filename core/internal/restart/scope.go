package restart

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/port"
)

// scope is one namespace, or all of them, with its watches.
type scope struct {
	namespace string
	configs   []*source
	workloads []*source
	// wanted says that its workloads are to be watched, and tracking that they are.
	// A shared namespace may be there for its configs alone.
	wanted, tracking bool
	classes          map[configID]tags // that have any
}

// selected is the projection of a namespace.
type selected bool

// Projected implements [port.View].
func (selected) Projected() {}

func (p *projector) namespace(object runtime.Object) port.View {
	o, ok := object.(metav1.Object)
	return selected(ok && p.NamespaceSelector.Matches(labels.Set(o.GetLabels())))
}

// scopeOf is nil for a namespace that is not watched.
func (m *Machine) scopeOf(namespace string) *scope {
	if all := m.scopes[""]; all != nil {
		return all
	}
	return m.scopes[namespace]
}

// fixedScopes are the namespaces to watch, unless a selector narrows them.
func (s *Settings) fixedScopes() []string {
	if len(s.Namespaces) == 0 {
		return []string{""}
	}
	return s.Namespaces
}

func (m *Machine) startWatching() {
	selecting := m.settings.NamespaceSelector != nil
	if selecting {
		m.addSource(nil, ofNamespaces, Kind{Resource: namespaces})
	} else {
		for _, namespace := range m.settings.fixedScopes() {
			m.openScope(namespace).wanted = !slices.Contains(m.settings.Ignored, namespace)
		}
	}
	for _, namespace := range m.settings.Shared {
		m.openScope(namespace)
	}
	m.startTracking()
}

func (m *Machine) openScope(namespace string) *scope {
	if sc := m.scopeOf(namespace); sc != nil {
		return sc
	}
	sc := &scope{namespace: namespace, classes: map[configID]tags{}}
	m.scopes[namespace] = sc
	for _, resource := range m.settings.configResources() {
		sc.configs = append(sc.configs, m.addSource(sc, roleOf(resource), Kind{Resource: resource}))
	}
	return sc
}

func (sc *scope) configsListed() bool { return !slices.ContainsFunc(sc.configs, (*source).unlisted) }

func (m *Machine) sortedScopes() []*scope {
	scopes := make([]*scope, 0, len(m.scopes))
	for _, namespace := range slices.Sorted(maps.Keys(m.scopes)) {
		scopes = append(scopes, m.scopes[namespace])
	}
	return scopes
}

func (m *Machine) startTracking() {
	for _, sc := range m.sortedScopes() {
		m.trackIn(sc)
	}
}

// trackIn begins to watch a scope's workloads once all the configs that they can name are listed.
// So a config that is not known is missing, and each config's history covers every rollout seen.
func (m *Machine) trackIn(sc *scope) {
	unlisted := func(namespace string) bool { return !m.scopeOf(namespace).configsListed() }
	if !sc.wanted || sc.tracking || !sc.configsListed() || slices.ContainsFunc(m.settings.Shared, unlisted) {
		return
	}
	sc.tracking = true
	for _, kind := range m.projector.kinds {
		sc.workloads = append(sc.workloads, m.addSource(sc, ofWorkloads, kind))
	}
}

func (m *Machine) namespaceChanged(now time.Time, name string, chosen selected) {
	s := m.settings
	wanted := bool(chosen) && !slices.Contains(s.Ignored, name) && (len(s.Namespaces) == 0 || slices.Contains(s.Namespaces, name))
	switch sc := m.scopes[name]; {
	case wanted && (sc == nil || !sc.wanted):
		m.box.Notef(port.Info, "NamespaceSelected", port.Ref{Resource: namespaces, Name: name}, "is watched from now on")
		sc = m.openScope(name)
		sc.wanted = true
		m.trackIn(sc)
	case !wanted && sc != nil && sc.wanted:
		m.box.Notef(port.Info, "NamespaceReleased", port.Ref{Resource: namespaces, Name: name}, "is no longer watched")
		m.closeScope(now, sc)
	}
}

func (m *Machine) namespacesListed(now time.Time, in port.Listed) {
	present := make(map[string]bool, len(in.Objects))
	for _, o := range in.Objects {
		chosen, _ := o.View.(selected)
		present[o.Name] = true
		m.namespaceChanged(now, o.Name, chosen)
	}
	for _, sc := range m.sortedScopes() {
		if !present[sc.namespace] {
			m.namespaceChanged(now, sc.namespace, false)
		}
	}
}

func (m *Machine) closeScope(now time.Time, sc *scope) {
	for _, s := range sc.workloads {
		m.forgetAll(now, s)
		m.removeSource(s)
	}
	sc.wanted, sc.tracking, sc.workloads = false, false, nil
	if slices.Contains(m.settings.Shared, sc.namespace) {
		return
	}
	for _, s := range sc.configs {
		m.removeSource(s)
	}
	m.configs.drop(sc.namespace)
	delete(m.scopes, sc.namespace)
}

// oldestWorkloadWatch is the position before which no event can still arrive for a workload that may use the namespace's configs.
func (m *Machine) oldestWorkloadWatch(namespace string) position {
	oldest := m.order.highest
	visit := func(sc *scope) {
		if sc.wanted && !sc.tracking {
			oldest = 0
		}
		for _, s := range sc.workloads {
			if !s.Absent() {
				oldest = min(oldest, s.seen)
			}
		}
	}
	visit(m.scopeOf(namespace))
	if slices.Contains(m.settings.Shared, namespace) {
		for _, sc := range m.scopes {
			visit(sc)
		}
	}
	return oldest
}
