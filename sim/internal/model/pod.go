package model

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/sim/internal/kinds"
)

// The limits on pods, for one workload and for the cluster.
const (
	maxReplicas = 5000
	maxPods     = 200000
)

func (w *Workload) podKey(p *Pod) kinds.Key {
	return kinds.Key{Kind: kinds.Pod, Namespace: w.Key.Namespace, Name: p.Name}
}

func (m *Model) createPod(w *Workload, revision *Revision, ordinal int) error {
	if len(m.pods) >= maxPods {
		return fmt.Errorf("the scenario has more than %d pods; give its workloads fewer replicas", maxPods)
	}
	w.made++
	w.stir(m.clock.Moment().Seq)
	p := &Pod{Revision: revision, ordinal: ordinal, Silent: w.replacing}
	object := &corev1.Pod{Spec: revision.Template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.Key.Namespace, Labels: revision.Template.Labels, Annotations: revision.Template.Annotations,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w.object, w.Key.Kind.GVK())},
	}}
	if set, ok := w.object.(*appsv1.StatefulSet); ok {
		p.Name = fmt.Sprintf("%s-%d", w.Key.Name, ordinal)
		giveIdentity(object, set, p.Name)
	} else {
		p.Name = fmt.Sprintf("%.230s-%s%d", w.Key.Name, w.Key.Kind.Short[0], w.made)
	}
	object.Name = p.Name
	if err := m.backend.Create(w.podKey(p), object); err != nil {
		return fmt.Errorf("the cluster refused a pod of %s: %w", w.Key, err)
	}
	w.Pods, m.pods[w.podKey(p)] = append(w.Pods, p), ownedPod{p, w}
	return m.advancePod(w, p)
}

func giveIdentity(pod *corev1.Pod, set *appsv1.StatefulSet, name string) {
	pod.Labels = maps.Clone(pod.Labels)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetPodNameLabel, name)
	for _, claim := range set.Spec.VolumeClaimTemplates {
		others := slices.DeleteFunc(slices.Clone(pod.Spec.Volumes), func(v corev1.Volume) bool { return v.Name == claim.Name })
		pod.Spec.Volumes = slices.Concat(others, []corev1.Volume{{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + name},
		}}})
	}
}

// Blocker is the first input that keeps a pod of the revision from starting.
func (m *Model) Blocker(revision *Revision) (Input, bool) {
	i := slices.IndexFunc(revision.Inputs, func(in Input) bool { return m.Value(in).Blocks })
	if i < 0 {
		return Input{}, false
	}
	return revision.Inputs[i], true
}

// advancePod starts a pod once its configs exist, and makes it ready once its time has come.
func (m *Model) advancePod(w *Workload, p *Pod) error {
	if p.Ready != nil {
		return nil
	}
	now, behaviour, starts := m.clock.Moment(), m.behaviour[w.Key], p.Started == nil
	if starts {
		if in, blocked := m.Blocker(p.Revision); blocked {
			if !slices.Contains(m.waiting[in.Config], w) {
				m.waiting[in.Config] = append(m.waiting[in.Config], w)
			}
			return nil
		}
		p.Started = &now
	}
	readyAt := p.Started.Time.Add(behaviour.Startup)
	switch {
	case behaviour.Failing:
	case !readyAt.After(now.Time):
		p.Ready = &now
	case !readyAt.Equal(p.readyAt):
		p.readyAt = readyAt
		m.clock.WakeAt(readyAt, func() { m.touch(w) })
	}
	if !starts && p.Ready == nil {
		return nil
	}
	return m.writePodStatus(w, p)
}

func (m *Model) writePodStatus(w *Workload, p *Pod) error {
	object := *m.backend.State().Get(w.podKey(p)).(*corev1.Pod)
	object.Status.Phase = corev1.PodRunning
	object.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: condition(p.Ready != nil)}}
	return m.backend.UpdateStatus(w.podKey(p), &object)
}

func condition(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

func (m *Model) deletePod(w *Workload, p *Pod) error {
	m.dropPod(w, p)
	return m.backend.Delete(w.podKey(p))
}

func (m *Model) dropPod(w *Workload, p *Pod) {
	w.Pods = slices.DeleteFunc(w.Pods, func(other *Pod) bool { return other == p })
	delete(m.pods, w.podKey(p))
}
