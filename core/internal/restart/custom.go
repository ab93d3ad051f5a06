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
	template := mapAt(spec, kind.Template[last])
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields{"metadata": template["metadata"], "spec": withoutQuantities(template["spec"])}, s.template)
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
	s.readCustomStrategy(spec)
}

// withoutQuantities leaves out what says nothing of configs, and can take without end to parse if no schema has checked it.
func withoutQuantities(value any) any {
	switch v := value.(type) {
	case fields:
		kept := make(fields, len(v))
		for key, inner := range v {
			if key != "resources" && key != "overhead" && key != "sizeLimit" && key != "divisor" {
				kept[key] = withoutQuantities(inner)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(v))
		for i := range v {
			kept[i] = withoutQuantities(v[i])
		}
		return kept
	}
	return value
}

func (s *subject) readCustomStrategy(spec fields) {
	strategy := mapAt(spec, "updateStrategy")
	switch partition := firstCount(mapAt(strategy, "rollingUpdate"), firstCount(strategy, 0, "partition"), "partition"); {
	case spec["paused"] == true || strategy["paused"] == true:
		s.pin(allPods, pausedCaveat)
	case strategy["type"] == "OnDelete":
		s.pin(allPods, onDeleteCaveat)
	case partition > 0:
		s.pin(partition, partitionCaveat)
	}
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
	s.wanted = firstCount(spec, firstCount(status, -1, "desiredNumberScheduled"), "replicas")
	if argo {
		s.readArgo(spec, status)
	} else if _, counted := numberAt(status, "replicas"); !counted {
		return
	}
	p.total = firstCount(status, 0, "replicas")
	if p.desired = s.wanted; s.wanted < 0 {
		p.desired = p.total
	}
	p.updated, p.available = firstCount(status, -1, "updatedReplicas"), firstCount(status, -1, "availableReplicas", "readyReplicas")
	s.reports = reported{argo || p.updated >= 0, argo || p.available >= 0}
}

func (s *subject) readArgo(spec, status fields) {
	s.wanted = firstCount(spec, 1, "replicas")
	steps, _ := status["pauseConditions"].([]any)
	s.halted = len(steps) > 0
	s.restartAt, _ = spec["restartAt"].(string)
	restartedAt, _ := status["restartedAt"].(string)
	asked, _ := time.Parse(time.RFC3339, s.restartAt) // What is no time is zero.
	if done, _ := time.Parse(time.RFC3339, restartedAt); done.Before(asked.Truncate(time.Second)) {
		s.progress.observed = -1
	}
}

// completed fills in the counts that a status lacks: zero if any workload of its kind has had them, and else all its pods.
func (from *source) completed(v *view) *view {
	from.reports = reported{from.reports.updated || v.reports.updated, from.reports.available || v.reports.available}
	if v.progress.updated >= 0 && v.progress.available >= 0 {
		return v
	}
	whole := *v
	p := &whole.progress
	if p.updated < 0 {
		p.updated = p.total * int32(bit(!from.reports.updated))
	}
	if p.available < 0 {
		p.available = p.total * int32(bit(!from.reports.available))
	}
	return &whole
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
