package core

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/port"
)

// Explain says, in lines of text for people, what is tracked and skipped for a workload, whether it is stale,
// what it waits for and why it last restarted. The object is the workload as it stands, or nil if there is none.
func (e *Engine) Explain(now time.Time, ref port.Ref, object runtime.Object) string {
	if e.restarts != nil {
		return e.restarts.Explain(now, ref, object)
	}
	if holder, standingBy := e.holder(); standingBy && e.config.Restart.Enabled {
		return "this process stands by; ask the leader, which is " + cmp.Or(holder, "not yet known") + "\n"
	}
	return "restarts are switched off\n"
}
