package core

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/statefulset"
	"github.com/davit-operator/davit/core/port"
)

// Explain says, in lines of text for people, what is tracked and skipped for a workload, whether it is stale,
// what it waits for and why it last restarted. The object is the workload as it stands, or nil if there is none.
// For a QuarksStatefulSet it says what that has, what it waits for and what is done next.
func (e *Engine) Explain(now time.Time, ref port.Ref, object runtime.Object) string {
	enabled, off := e.config.Restart.Enabled, "restarts are switched off\n"
	switch {
	case ref.Resource == statefulset.Resource && e.statefulSets != nil:
		return e.statefulSets.Explain(now, ref)
	case ref.Resource == statefulset.Resource:
		enabled, off = e.config.StatefulSets.Enabled, "QuarksStatefulSets are switched off\n"
	case e.restarts != nil:
		return e.restarts.Explain(now, ref, object)
	}
	if holder, standingBy := e.holder(); standingBy && enabled {
		return "this process stands by; ask the leader, which is " + cmp.Or(holder, "not yet known") + "\n"
	}
	return off
}
