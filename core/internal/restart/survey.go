package restart

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/port"
)

// survey is a list of a workload's pods, or of a CronJob's Jobs, that have not ended.
type survey struct {
	after    position // everything up to here had happened before it was taken
	children []child  // in the order of a StatefulSet's ordinals
	// records are those that a CronJob's Jobs carry, ended or not, by the Job's name.
	records map[string]string
}

type child struct {
	name, version string
	uid           types.UID
	ready         bool
}

// childView is the projection of a pod or Job that has a controller.
type childView struct {
	ownerKind, ownerName string
	ownerUID             types.UID
	ready, argo, ended   bool
	record               string // of a Job
}

// Projected implements [port.View].
func (childView) Projected() {}

func projectChild(object runtime.Object) port.View {
	meta, ok := object.(metav1.Object)
	if !ok || metav1.GetControllerOfNoCopy(meta) == nil {
		return nil
	}
	owner := metav1.GetControllerOfNoCopy(meta)
	v := childView{ownerKind: owner.Kind, ownerName: owner.Name, ownerUID: owner.UID, ended: meta.GetDeletionTimestamp() != nil}
	switch o := object.(type) {
	case *corev1.Pod:
		v.ended = v.ended || o.Status.Phase == corev1.PodSucceeded || o.Status.Phase == corev1.PodFailed
		v.argo = o.Labels["rollouts-pod-template-hash"] != ""
		v.ready = slices.ContainsFunc(o.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	case *batchv1.Job:
		v.ended, v.record = v.ended || hasFinished(o), o.Annotations[recordAnnotation]
	}
	return v
}

// owns reports whether a child is the workload's, since selectors may overlap.
// A custom kind may own its pods through others, which are named after it.
func (w *workload) owns(v childView) bool {
	hash, named := strings.CutPrefix(v.ownerName, w.ref.Name+"-")
	switch kind := w.source.kind; {
	case v.ownerUID == w.object.UID:
		return true
	case kind.Resource == deployments || isArgo(kind):
		return v.ownerKind == "ReplicaSet" && named && !strings.Contains(hash, "-") && v.argo == isArgo(kind)
	}
	return w.source.kind.Template != nil && v.ownerKind != jobs.Kind && strings.Contains(v.ownerName, w.ref.Name)
}

func newSurvey(w *workload, after position, objects []port.Object) *survey {
	s := &survey{after: after, records: map[string]string{}}
	for _, o := range objects {
		v, ok := o.View.(childView)
		if !ok || !w.owns(v) {
			continue
		}
		if !v.ended {
			s.children = append(s.children, child{name: o.Name, version: o.Version, uid: o.UID, ready: v.ready})
		}
		if v.record != "" {
			s.records[o.Name] = v.record
		}
	}
	slices.SortFunc(s.children, func(a, b child) int { return cmp.Or(len(a.name)-len(b.name), cmp.Compare(a.name, b.name)) })
	return s
}

// follows reports whether the survey was taken after each of the workload's configs got its present content.
func (s *survey) follows(w *workload) bool {
	return s != nil && !slices.ContainsFunc(w.slots, func(slot *slot) bool { return slot.config.since > s.after })
}

// tag stands for a pod in a record.
func (c child) tag() string {
	digest := sha256.Sum256([]byte(c.uid))
	return hex.EncodeToString(digest[:5])
}

func (s *survey) podList() string {
	tags := make([]string, len(s.children))
	for i, c := range s.children {
		tags[i] = c.tag()
	}
	return strings.Join(tags, " ")
}
