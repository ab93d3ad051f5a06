package statefulset

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// roll takes the next step of an open rollout.
func (m *Machine) roll(s *set) {
	if m.melting(s) {
		return
	}
	v := s.view
	if next, ok := v.next(m.now, s.good()); ok {
		m.makeMove(s, next)
		return
	}
	if p := s.stuckPod(); p != nil {
		m.unstick(s, p)
	}
	if d := v.firstDeadline(); d.why != "" && !m.settings.DryRun {
		m.wakeAt(&s.task, d.at, fmt.Sprintf("waits for %s, or else fails", s.awaited()))
	}
}

// melting reports whether someone's young last-reconcile annotation puts the step off.
func (m *Machine) melting(s *set) bool {
	touched, err := time.Parse(time.RFC3339, s.view.touched)
	young := err == nil && !m.now.Before(touched) && m.now.Before(touched.Add(m.settings.Meltdown))
	if young {
		const message = "its rollout is put off while its annotation " + quarks.AnnotationLastReconcile + " is young"
		if !s.putOff {
			m.box.Notef(port.Info, reasonPutOff, s.ref, message)
		}
		m.wakeAt(&s.task, m.now.Add(max(m.settings.MeltdownPause, time.Second)), message)
	}
	s.putOff = young
	return young
}

func (s *set) podAtPartition() string {
	return fmt.Sprintf("%s-%d", s.Name, int64(s.view.firstOrdinal)+int64(s.view.partition))
}

func (s *set) good() bool {
	p := s.scope.pods[s.podAtPartition()]
	return p != nil && p.view.ready && !p.view.deleting && p.view.revision == s.view.updateRevision
}

// awaited says what an open rollout waits for.
func (s *set) awaited() string {
	what := s.podAtPartition() + " to be updated and ready"
	switch {
	case !s.view.observed:
		return "the StatefulSet controller to see its spec"
	case s.view.state == quarks.CanaryUpscale:
		what = "all its pods to be ready"
	}
	if name := s.obstruction(); name != "" {
		what += " (Kubernetes replaces no pod until " + name + ", which the partition keeps as it is, is ready)"
	}
	return what
}

// obstruction is the first unready pod below the partition of a set that goes in order, or empty.
func (s *set) obstruction() string {
	var first *pod
	for name := range s.scope.podsOf[s.Name] {
		p := s.scope.pods[name]
		if !p.view.ready && p.view.ordinal-s.view.firstOrdinal < s.view.partition && (first == nil || p.view.ordinal < first.view.ordinal) {
			first = p
		}
	}
	if first == nil || s.view.parallel {
		return ""
	}
	return first.Name
}

func (s *set) stuckPod() *pod {
	var last *pod
	for name := range s.scope.podsOf[s.Name] {
		if p := s.scope.pods[name]; p.view.controller == s.UID && s.view.stuck(p.view) && (last == nil || p.view.ordinal > last.view.ordinal) {
			last = p
		}
	}
	return last
}

func (m *Machine) makeMove(s *set, next move) {
	if m.rehearses(&s.task, fmt.Sprintf("move its rollout to %s at partition %d, since %s", next.state, next.partition, next.why)) {
		return
	}
	// The watch may still show a pod of the same revision from before a revert, or one that has since failed.
	if next.onPod && !m.confirmed(&s.task, s.scope.podSource, s.podAtPartition()) {
		return
	}
	awaited := s.awaited()
	m.edit(&s.task, s.scope.setSource, s.Name, func(set *unstructured.Unstructured) {
		set.SetAnnotations(merged(set.GetAnnotations(), nil, map[string]string{quarks.AnnotationState: string(next.state)}))
		if next.partition != s.view.partition {
			_ = unstructured.SetNestedField(set.Object, int64(next.partition), "spec", "updateStrategy", "rollingUpdate", "partition")
		}
	}, func() {
		switch next.state {
		case quarks.Done:
			m.box.Measure(m.metrics.rollouts, 1, "done")
			m.announce(s.audience(), port.Info, reasonDone, "the rollout of %s is done", s.Name)
		case quarks.Failed:
			m.box.Measure(m.metrics.rollouts, 1, "failed")
			m.announce(s.audience(), port.Warning, reasonFailed, "the rollout of %s has failed at partition %d: it waited for %s, and %s; "+
				"it rests until the pod template changes", s.Name, next.partition, awaited, next.why)
		default:
			m.box.Notef(port.Info, reasonAdvanced, s.ref, "is in the state %s at partition %d, since %s", next.state, next.partition, next.why)
		}
	})
}

// unstick deletes a pod only after reading both it and its set afresh.
func (m *Machine) unstick(s *set, p *pod) {
	sc, t := s.scope, &s.task
	if m.rehearses(t, "delete the unready pod "+p.Name) || !m.confirmed(t, sc.setSource, s.Name) || !m.confirmed(t, sc.podSource, p.Name) {
		return
	}
	m.write(t, sc.podSource, port.Delete{Call: m.box.Call(p.ref, nil), UID: p.UID, Version: p.Version}, func(port.Object) {
		m.box.Measure(m.metrics.deleted, 1)
		m.announce(s.audience(), port.Info, reasonStuck, "deleted the pod %s, which was not ready and of a revision that is no longer wanted", p.Name)
	})
}
