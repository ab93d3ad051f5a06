package quarks

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

type metadata struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// PodOrdinal is the value of [LabelPodOrdinal] for a pod, or false if the pod gets none.
func PodOrdinal(name string, labels map[string]string) (string, bool) {
	_, ofSet := labels[appsv1.StatefulSetPodNameLabel]
	_, named := labels[LabelName]
	dash := strings.LastIndexByte(name, '-')
	ordinal, err := strconv.ParseInt(name[dash+1:], 10, 32)
	if !ofSet || !named || dash < 0 || err != nil {
		return "", false
	}
	return strconv.FormatInt(ordinal, 10), true
}

// MutatePod gives the JSON Patch that labels a pod with its ordinal, or nil if there is nothing to change.
func MutatePod(object []byte) ([]byte, error) {
	var pod struct {
		Metadata metadata `json:"metadata"`
	}
	if err := json.Unmarshal(object, &pod); err != nil {
		return nil, fmt.Errorf("the object is not a pod: %w", err)
	}
	var patch jsonPatch
	if ordinal, ok := PodOrdinal(pod.Metadata.Name, pod.Metadata.Labels); ok {
		patch.setKey("/metadata/labels", pod.Metadata.Labels, LabelPodOrdinal, ordinal)
	}
	return patch.encode(), nil
}

// admitted is what admission reads of a StatefulSet. The template stays untyped, so that a change
// to a field that is newer than this program counts too.
type admitted struct {
	Metadata metadata `json:"metadata"`
	Spec     *struct {
		Replicas       *int32 `json:"replicas"`
		Template       any    `json:"template"`
		UpdateStrategy struct {
			Type          appsv1.StatefulSetUpdateStrategyType `json:"type"`
			RollingUpdate *struct {
				Partition *int32 `json:"partition"`
			} `json:"rollingUpdate"`
		} `json:"updateStrategy"`
	} `json:"spec"`
	Status struct {
		Replicas int32 `json:"replicas"`
	} `json:"status"`
}

// MutateStatefulSet gives the JSON Patch that begins a canary rollout, or nil if there is nothing to change.
// The old object is empty for a creation. Both have the server's defaults.
func MutateStatefulSet(object, old []byte, now time.Time) ([]byte, error) {
	var next admitted
	if err := json.Unmarshal(object, &next); err != nil {
		return nil, fmt.Errorf("the object is not a StatefulSet: %w", err)
	}
	var previous *admitted
	if len(old) > 0 {
		if err := json.Unmarshal(old, &previous); err != nil {
			return nil, fmt.Errorf("the old object is not a StatefulSet: %w", err)
		}
	}
	if next.Metadata.Annotations[AnnotationCanaryEnabled] != "true" || next.Spec == nil {
		return nil, nil
	}
	state, partition := CanaryUpscale, int32(0)
	if previous != nil {
		if previous.Spec != nil && reflect.DeepEqual(previous.Spec.Template, next.Spec.Template) {
			return nil, nil
		}
		state, partition = Pending, FirstPartition(ptr.Deref(next.Spec.Replicas, 1), previous.Status.Replicas)
	}
	var patch jsonPatch
	patch.setKey("/metadata/annotations", next.Metadata.Annotations, AnnotationState, string(state))
	patch.setKey("/metadata/annotations", next.Metadata.Annotations, AnnotationStartTime, StartTime(now))
	switch s := next.Spec.UpdateStrategy; {
	case s.Type != appsv1.RollingUpdateStatefulSetStrategyType || s.RollingUpdate == nil:
		patch.set("/spec/updateStrategy", Strategy(partition))
	case !ptr.Equal(s.RollingUpdate.Partition, &partition):
		patch.set("/spec/updateStrategy/rollingUpdate/partition", partition)
	}
	return patch.encode(), nil
}

// FirstPartition keeps every pod that exists, and is to stay, on its revision.
func FirstPartition(wanted, existing int32) int32 { return max(min(wanted, existing), 0) }

// StartTime is the value of [AnnotationStartTime] for a rollout that begins now.
func StartTime(now time.Time) string { return strconv.FormatInt(now.Unix(), 10) }

// Strategy is a rolling update of the pods from the partition up.
func Strategy(partition int32) appsv1.StatefulSetUpdateStrategy {
	return appsv1.StatefulSetUpdateStrategy{
		Type:          appsv1.RollingUpdateStatefulSetStrategyType,
		RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: &partition},
	}
}
