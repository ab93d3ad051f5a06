package statefulset

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// pod is a pod of any StatefulSet.
type pod struct {
	port.Object
	task
	ref  port.Ref
	view *podView

	probing string // the digest of the probes that run
	probes  []*probe
}

// podView is the projection of a pod. It is comparable.
type podView struct {
	set             string // the name before the ordinal; empty if it has none
	ordinal         int32
	controller      types.UID
	revision        string
	ready, deleting bool
	member          bool   // its label names that set
	active          bool   // it has that label, with any value
	missingOrdinal  string // the value for that label, if it should have it and does not
}

// Projected implements [port.View].
func (*podView) Projected() {}

func projectPod(object runtime.Object) port.View {
	o := typed[corev1.Pod](object)
	v := &podView{revision: o.Labels[appsv1.StatefulSetRevisionLabel], deleting: o.DeletionTimestamp != nil}
	dash := strings.LastIndexByte(o.Name, '-')
	if ordinal, err := strconv.ParseInt(o.Name[dash+1:], 10, 32); err == nil && dash > 0 {
		v.set, v.ordinal, v.member = o.Name[:dash], int32(ordinal), o.Labels[quarks.LabelName] == o.Name[:dash]
	}
	if c := metav1.GetControllerOfNoCopy(o); c != nil {
		v.controller = c.UID
	}
	v.ready = slices.ContainsFunc(o.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	_, v.active = o.Labels[quarks.LabelPodActive]
	if ordinal, ok := quarks.PodOrdinal(o.Name, o.Labels); ok && o.Labels[quarks.LabelPodOrdinal] != ordinal {
		v.missingOrdinal = ordinal
	}
	return v
}

func (m *Machine) podChanged(sc *scope, name string, _, after port.Object) {
	p := sc.pods[name]
	if p == nil {
		p = &pod{ref: sc.podSource.ref(name), view: &podView{}}
		p.task = task{about: p.ref, scope: sc, act: func() { m.label(p) }}
		sc.pods[name] = p
	}
	was := p.view
	next, present := after.View.(*podView)
	if present {
		p.Object, p.view = after, next
		sc.podsOf.set(next.set, name, true)
	} else {
		next = &podView{set: was.set}
		delete(sc.pods, name)
		sc.podsOf.set(was.set, name, false)
		m.end(&p.task)
	}
	if !present || next.ready && !was.ready { // A pod that has just become ready need not wait a period.
		m.stopProbes(p)
	}
	switch {
	case present && *next == *was:
		return
	case next.active && !was.active:
		m.box.Measure(m.metrics.active, 1)
	case was.active && !next.active:
		m.box.Measure(m.metrics.active, -1)
	}
	if next.member || next.missingOrdinal != "" || was.member {
		m.wake(&p.task)
	}
	if s := sc.sets[next.set]; s != nil && s.view.state.Open() {
		m.wake(&s.task)
	}
}

func (m *Machine) wakePods(sc *scope, set string) {
	for _, name := range sorted(sc.podsOf[set]) {
		m.wake(&sc.pods[name].task)
	}
}

func (m *Machine) wakePodsOf(sc *scope, o *object) {
	for _, set := range sorted(sc.owned[o.UID]) {
		m.wakePods(sc, set)
	}
}

// prober is the object whose probes say whether the pod is active, or nil if the label is to stay as it is.
func (p *pod) prober() *object {
	s := p.scope.sets[p.view.set]
	if s == nil || !p.view.member {
		return nil
	}
	if o := p.scope.ownerOf(s.view); o != nil && !o.view.badProbes {
		return o
	}
	return nil
}

// label is a pod's task. It keeps the right probes running, and the labels in step with their results.
func (m *Machine) label(p *pod) {
	o := p.prober()
	m.startProbes(p, o)
	active, why := p.view.active, ""
	if o != nil {
		active, why = p.shouldBeActive(o)
	}
	flips, ordinal := active != p.view.active, p.view.missingOrdinal
	if !flips && (ordinal == "" || p.view.deleting) || m.rehearses(&p.task, "bring its labels up to date") {
		return
	}
	m.edit(&p.task, p.scope.podSource, p.Name, func(pod *unstructured.Unstructured) {
		labels := pod.GetLabels()
		if ordinal != "" {
			labels[quarks.LabelPodOrdinal] = ordinal
		}
		if flips && active {
			labels[quarks.LabelPodActive] = quarks.Active
		} else if flips {
			delete(labels, quarks.LabelPodActive)
		}
		pod.SetLabels(labels)
	}, func() {
		if flips {
			m.announce(&o.subject, port.Info, reasonActive, "the pod %s %s", p.Name, why)
		}
	})
}

func (p *pod) shouldBeActive(o *object) (active bool, why string) {
	if o.view.probes == "" {
		_, byTemplate := p.scope.sets[p.view.set].view.podLabels[quarks.LabelPodActive]
		return p.view.active && byTemplate, "is no longer active, since there are no probes"
	}
	passes := len(p.probes) > 0
	for _, probe := range p.probes {
		if probe.failure != "" {
			return false, "is no longer active, since the probe in " + probe.container + " failed: " + probe.failure
		}
		passes = passes && probe.ran
	}
	return p.view.active || passes && p.view.ready, "is active, since it is ready and passes its probes"
}
