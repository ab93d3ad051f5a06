package restart

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// readCustom reads a kind that is not built in, by the conventions that the built-in ones have set.
func (s *subject) readCustom(kind Kind, o *unstructured.Unstructured) {
	last := len(kind.Template) - 1
	spec, status := mapAt(o.Object, kind.Template[:last]...), mapAt(o.Object, "status")
	s.template, s.path = &corev1.PodTemplateSpec{}, kind.Template
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(mapAt(spec, kind.Template[last]), s.template)
	switch {
	case isArgo(kind) && spec["workloadRef"] != nil:
		s.leftAlone = "it takes its template from workloadRef; annotate the workload that it names"
	case err != nil || len(s.template.Spec.Containers) == 0:
		s.template = &corev1.PodTemplateSpec{}
		s.broken = fmt.Sprintf("it has no pod template with containers at %s, so it is not tracked; check the path in --restart-kind",
			strings.Join(kind.Template, "."))
	}
	s.selector = selectorFrom(mapAt(spec, "selector"), s.template.Labels)
	s.deadline = time.Duration(firstCount(spec, 0, "progressDeadlineSeconds")) * time.Second
	s.readCustomStatus(spec, status, isArgo(kind))
}

func isArgo(kind Kind) bool {
	return kind.Resource.Group == argoRollouts.Group && kind.Resource.Kind == argoRollouts.Kind
}

func (s *subject) readCustomStatus(spec, status map[string]any, argo bool) {
	p := &s.progress
	observed, reports := numberAt(status, "observedGeneration")
	if p.observed = observed; !reports {
		p.observed = s.meta.GetGeneration()
	}
	_, sized := numberAt(spec, "replicas")
	s.unsized = !sized
	if _, counted := numberAt(status, "replicas"); !counted && !argo {
		return
	}
	p.total = firstCount(status, 0, "replicas")
	p.desired = firstCount(spec, p.total, "replicas")
	// A count that is absent may be zero, or one that the kind never reports. Argo reports them all.
	absent := p.total
	if argo {
		absent, p.desired, s.unsized = 0, firstCount(spec, 1, "replicas"), false
		s.restartAt, _ = spec["restartAt"].(string)
		if done, _ := status["restartedAt"].(string); s.restartAt != "" && done != s.restartAt {
			p.observed = -1
		}
	}
	p.updated = firstCount(status, absent, "updatedReplicas")
	if _, reportsUpdates := status["updatedReplicas"]; reportsUpdates {
		absent = 0
	}
	p.available = firstCount(status, absent, "availableReplicas", "readyReplicas")
}

func selectorFrom(fields map[string]any, templateLabels map[string]string) *metav1.LabelSelector {
	var selector metav1.LabelSelector
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector)
	if err != nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return &metav1.LabelSelector{MatchLabels: templateLabels}
	}
	return &selector
}

func mapAt(fields map[string]any, path ...string) map[string]any {
	for _, name := range path {
		fields, _ = fields[name].(map[string]any)
	}
	return fields
}

// numberAt also reads digits in a string, which is how Argo gives its generation.
func numberAt(fields map[string]any, name string) (int64, bool) {
	switch value := fields[name].(type) {
	case int64:
		return value, true
	case string:
		n, err := strconv.ParseInt(value, 10, 64)
		return n, err == nil
	}
	return 0, false
}

func firstCount(fields map[string]any, otherwise int32, names ...string) int32 {
	for _, name := range names {
		if n, ok := numberAt(fields, name); ok {
			return int32(min(max(n, 0), math.MaxInt32))
		}
	}
	return otherwise
}
