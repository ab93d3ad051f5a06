package restart

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/port"
)

const (
	optInAnnotation   = "davit.dev/restart"
	recordAnnotation  = "davit.dev/restart-record"
	triggerAnnotation = "davit.dev/restart-trigger" // on the pod template
)

// view is the projection of a workload that has opted in. Any other projects to nil.
type view struct {
	generation int64
	template   string // a digest
	trigger    string
	references []reference
	rawRecord  string
	progress   progress
	caveat     string // why a new template will not replace all pods by itself
}

// progress is what a workload's status says about its pods.
type progress struct {
	observed int64 // the generation that the counts are about
	counts
}

type counts struct{ desired, total, updated, available int32 }

// Projected implements [port.View].
func (*view) Projected() {}

func projectWorkload(object runtime.Object) port.View {
	switch o := object.(type) {
	case *appsv1.Deployment:
		s, caveat := &o.Status, ""
		if o.Spec.Paused {
			caveat = "it is paused, so its pods change only when it is resumed"
		}
		return newView(&o.ObjectMeta, &o.Spec.Template, caveat, progress{s.ObservedGeneration,
			counts{ptr.Deref(o.Spec.Replicas, 1), s.Replicas, s.UpdatedReplicas, s.AvailableReplicas}})
	case *appsv1.StatefulSet:
		s, strategy, caveat := &o.Status, o.Spec.UpdateStrategy, ""
		if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			caveat = onDeleteCaveat
		} else if strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0 {
			caveat = "pods below its partition stay as they are"
		}
		return newView(&o.ObjectMeta, &o.Spec.Template, caveat, progress{s.ObservedGeneration,
			counts{ptr.Deref(o.Spec.Replicas, 1), s.Replicas, s.UpdatedReplicas, s.ReadyReplicas}})
	case *appsv1.DaemonSet:
		s, caveat := &o.Status, ""
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			caveat = onDeleteCaveat
		}
		return newView(&o.ObjectMeta, &o.Spec.Template, caveat, progress{s.ObservedGeneration,
			counts{s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.UpdatedNumberScheduled, s.NumberAvailable}})
	}
	return nil
}

const onDeleteCaveat = "its update strategy is OnDelete, so its pods change only when they are deleted"

func newView(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, caveat string, p progress) port.View {
	if !strings.EqualFold(meta.Annotations[optInAnnotation], "true") || meta.DeletionTimestamp != nil {
		return nil
	}
	encoded, _ := template.Marshal() // It fails on no input, and sorts map keys.
	digest := sha256.Sum256(encoded)
	return &view{
		generation: meta.Generation,
		template:   hex.EncodeToString(digest[:8]),
		trigger:    template.Annotations[triggerAnnotation],
		references: referencesOf(&template.Spec),
		rawRecord:  meta.Annotations[recordAnnotation],
		progress:   p,
		caveat:     caveat,
	}
}
