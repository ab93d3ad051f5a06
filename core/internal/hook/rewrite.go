package hook

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/jq"
	"github.com/davit-operator/davit/internal/hook/patchfile"
)

// rewriter makes, from a live object, the one that an operation puts in its place.
type rewriter patchfile.Operation

// rewritten has no object if there is nothing to write, or a problem.
type rewritten struct {
	object  *unstructured.Unstructured
	problem string
}

// Projected implements [port.View].
func (rewritten) Projected() {}

func (o rewriter) project(object runtime.Object) port.View {
	live, ok := object.(*unstructured.Unstructured)
	switch {
	case !ok || o.Verb == patchfile.Delete:
		return rewritten{}
	case o.Verb == patchfile.JQPatch:
		return o.filter(live)
	}
	next := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(o.Object)}
	next.SetResourceVersion(live.GetResourceVersion())
	return rewritten{object: next}
}

func (o rewriter) filter(live *unstructured.Unstructured) rewritten {
	result, _, err := o.Filter.Apply(jq.Prepare(live.Object))
	if err != nil {
		return rewritten{problem: "its jqFilter fails: " + err.Error()}
	}
	next := &unstructured.Unstructured{}
	if json.Unmarshal(result, &next.Object) != nil || next.GetName() != live.GetName() || next.GetKind() != live.GetKind() {
		return rewritten{problem: "its jqFilter does not give the whole object; assign to fields, as in .data.key = \"value\""}
	}
	if reflect.DeepEqual(next.Object, live.Object) {
		return rewritten{}
	}
	return rewritten{object: next}
}
