package restart

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// A SecretProviderClass holds no data. Its content is what the status of a pod that mounts it reports:
// the one that changed last, or else the first to appear.

// mountStatus is the projection of a SecretProviderClassPodStatus that counts.
type mountStatus struct {
	class string
	hash  mark.Hash
	empty bool
}

// classTags is the projection of a SecretProviderClass.
type classTags tags

// Projected implements [port.View].
func (mountStatus) Projected() {}

// Projected implements [port.View].
func (classTags) Projected() {}

func (p *projector) mountStatus(object runtime.Object) port.View {
	o, ok := object.(*unstructured.Unstructured)
	if !ok || !p.selector.Matches(labels.Set(o.GetLabels())) {
		return nil
	}
	status := mapAt(o.Object, "status")
	class, _ := status["secretProviderClassName"].(string)
	if class == "" {
		return nil
	}
	items, _ := status["objects"].([]any)
	var objects []string
	for _, item := range items {
		fields, _ := item.(map[string]any)
		id, _ := fields["id"].(string)
		version, _ := fields["version"].(string)
		objects = append(objects, id+"="+version)
	}
	return mountStatus{class: class, hash: mark.StatusHash(class, objects), empty: len(objects) == 0}
}

func (p *projector) class(object runtime.Object) port.View {
	o, ok := object.(*unstructured.Unstructured)
	if !ok {
		return nil
	}
	t := p.tagsOf(o)
	t.unselected = false // The selector is for the statuses.
	return classTags(t)
}

// objectName names an object within its collection.
type objectName struct{ namespace, name string }

func nameOf(o port.Object) objectName { return objectName{o.Namespace, o.Name} }

func classID(namespace, name string) configID {
	return configName{kind: providerClass, name: name}.in(namespace)
}

func (m *Machine) classContent(id configID, hash mark.Hash) *content {
	c := &content{hash: hash, all: sum(hash[:]), tags: m.scopeOf(id.namespace).classes[id]}
	c.env = c.all
	return c
}

// markedCurrent reports whether the workload has restarted for the class's content already.
// Pods report a rotation one by one, so that content may come and go.
func (s *slot) markedCurrent() bool {
	if s.reference.config.kind != providerClass || s.content() == nil {
		return false
	}
	hash, ok := s.owner.view.reloader.markerOf(s.reference.config)
	return ok && hash == s.content().hash.String()
}

// statusChanged takes a pod's status. One that is gone has no view.
func (m *Machine) statusChanged(now time.Time, s *source, o port.Object, when span) {
	status, exists := o.View.(mountStatus)
	before, known := s.statuses[nameOf(o)]
	if !exists {
		delete(s.statuses, nameOf(o))
		return
	}
	s.statuses[nameOf(o)] = status.hash
	id := classID(o.Namespace, status.class)
	if c := m.configs.find(id); c == nil || c.current == nil || known && before != status.hash && !status.empty {
		m.configChanged(now, id, m.classContent(id, status.hash), when)
	}
}

func (m *Machine) statusesListed(now time.Time, s *source, in port.Listed, first bool) {
	objects, before := slices.Clone(in.Objects), s.statuses
	slices.SortStableFunc(objects, func(a, b port.Object) int {
		x, _ := a.View.(mountStatus)
		y, _ := b.View.(mountStatus)
		return cmp.Or(bit(y.empty)-bit(x.empty), cmp.Compare(number(a.Version), number(b.Version)))
	})
	s.statuses = map[objectName]mark.Hash{}
	for _, o := range objects {
		if hash, known := before[nameOf(o)]; known {
			s.statuses[nameOf(o)] = hash
		}
		status, counts := o.View.(mountStatus)
		switch id := classID(o.Namespace, status.class); {
		case first && counts && !s.scope.tracking:
			s.statuses[nameOf(o)] = status.hash
			m.configFound(id, m.classContent(id, status.hash))
		default:
			m.statusChanged(now, s, o, m.order.sometime(s.seen, o.Version).span)
		}
	}
}

// classChanged takes a class. One that is gone has no view.
func (m *Machine) classChanged(now time.Time, s *source, o port.Object, when span) {
	id := classID(o.Namespace, o.Name)
	t, exists := o.View.(classTags)
	if s.scope.classes[id] = tags(t); t == (classTags{}) {
		delete(s.scope.classes, id)
	}
	switch c := m.configs.find(id); {
	case c == nil || c.current == nil:
	case !exists && len(c.users) == 0:
		m.configChanged(now, id, nil, when)
	default:
		m.configChanged(now, id, m.classContent(id, c.current.hash), when)
	}
}
