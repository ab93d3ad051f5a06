package statefulset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

const (
	// quarks-statefulset's role may delete no StatefulSet, so a denial is likely to last.
	quickDenials = 5
	deniedPause  = 5 * time.Minute
)

// discarder is the owner of a set that it no longer wants, or nil.
func (s *set) discarder() *object {
	if o := s.scope.ownerOf(s.view); o != nil && !o.view.deleting && o.view.invalid == "" && !slices.Contains(o.view.sets, s.Name) {
		return o
	}
	return nil
}

// retire removes a surplus set once the wanted ones can do without it, and reports whether it has made a request.
func (m *Machine) retire(s *set) bool {
	o, sc, t := s.discarder(), s.scope, &s.task
	switch {
	case o == nil:
		return false
	case s.view.record == nil:
		m.complain(o, reasonSurplus+s.Name, port.Warning, reasonSurplus, "the StatefulSet "+s.Name+
			" belongs to none of the zones, but davit did not make it and leaves it running; delete it if it is not needed")
		return false
	case !m.standsAlone(o) || m.rehearses(t, "delete it, since its zone is no longer wanted"):
		return false
	}
	drained := s.view.replicas == 0 && s.view.existing == 0 && s.view.observed
	if s.view.ownsClaims && s.view.replicas == 0 && !drained {
		return false
	}
	if !m.confirmed(t, sc.objectSource, o.Name) {
		return true
	}
	for _, name := range append(slices.Clone(o.view.sets), s.Name) {
		if !m.confirmed(t, sc.setSource, name) {
			return true
		}
	}
	if s.view.ownsClaims && !drained {
		m.edit(t, sc.setSource, s.Name, s.drain, func() {
			m.box.Notef(port.Info, reasonSurplus, s.ref, "is scaled to zero before it is deleted, so that its claims can stay")
		})
		return true
	}
	request := port.Delete{Call: m.box.Call(s.ref, nil), UID: s.UID, Version: s.Version}
	if s.view.ownsClaims {
		request.Dependents = metav1.DeletePropagationOrphan
	}
	m.write(t, sc.setSource, request, func(port.Object) {
		m.box.Measure(m.metrics.writes, 1, "delete")
		m.announce(&o.subject, port.Info, reasonDeleted, "deleted %s, since its zone is no longer wanted; its claims stay", s.Name)
	})
	return true
}

// standsAlone reports whether every wanted set is applied, ready and not rolling.
func (m *Machine) standsAlone(o *object) bool {
	p := m.planFor(o)
	return p.obstacle == nil && !slices.ContainsFunc(p.steps, func(s *step) bool {
		return s.action > annotate || !s.live.observed || s.live.ready != s.live.replicas || s.live.state.Open()
	})
}

// drain ends the pods of a set that owns its claims, after which it can be deleted without its dependents.
// Its record then matches no build, so that it is scaled up again if its zone comes back.
func (s *set) drain(set *unstructured.Unstructured) {
	r := *s.view.record
	r.Build = ""
	set.SetAnnotations(merged(s.view.annotations, nil, map[string]string{quarks.AnnotationBuild: r.encode()}))
	_ = unstructured.SetNestedField(set.Object, int64(0), "spec", "replicas")
	_ = unstructured.SetNestedField(set.Object, string(appsv1.RetainPersistentVolumeClaimRetentionPolicyType), "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")
}

func (m *Machine) tendFailed(s *set, f *port.Failure) {
	o := s.discarder()
	if o == nil || !f.Denied {
		return
	}
	m.complain(o, reasonSurplus+s.Name, port.Warning, reasonSurplus, "the StatefulSet "+s.Name+" is no longer wanted, but stays: "+f.Message)
	if s.backoff.Failures() > quickDenials {
		s.resume = m.now.Add(deniedPause)
	}
}
