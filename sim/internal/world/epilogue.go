package world

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
	"github.com/davit-operator/davit/sim/internal/scenario"
)

// settleWithin is how long a healed operator gets to become idle, beyond its maximum delay.
const settleWithin = time.Hour

// epilogue heals every fault, lets the operator settle, starts it once more, and checks the invariants.
func (w *world) epilogue() {
	steps := len(w.result.Timeline)
	w.step = w.scenario.Pos
	w.record(Entry{Kind: Epilogue, Text: "the steps are over; every fault is healed, and the operator may settle"})
	w.heal()
	w.quiesce()
	w.run.Settled = w.next()
	if w.options.Snapshot && !w.over() {
		w.snapshot()
	}
	w.runUntil(w.now.Add(settleWithin), never)
	w.run.Renewed = w.next()
	if !w.over() && !w.run.Stuck {
		w.stopAll()
		w.startAll()
		w.quiesce()
	}
	if w.over() || len(w.run.Lives) == 0 { // No replica ever won the Lease.
		return
	}
	if violations := judge.Check(&w.run); len(violations) > 0 {
		w.violated(violations)
		return
	}
	w.result.Timeline = w.result.Timeline[:min(steps, len(w.result.Timeline))]
}

func (w *world) heal() {
	for _, f := range w.allFaults {
		if !f.hit {
			w.result.Notes = append(w.result.Notes, fmt.Sprintf("the fault on line %d met no request", f.line))
		}
	}
	w.faults = nil
	clear(w.lags)
	for _, workload := range w.model.Workloads {
		if w.model.Behaviour(workload.Key) != (model.Behaviour{}) {
			w.model.SetBehaviour(workload.Key, model.Behaviour{})
		}
	}
	w.flush(model.Controller)
	// A crash that a fault has already set in motion must come before the start.
	w.runUntil(w.horizon(), func() bool { return w.inFlight == 0 })
	w.startAll()
}

// horizon is a time by which a healed operator must be idle.
func (w *world) horizon() time.Time {
	last := w.now
	for _, e := range w.queue {
		if e.at.After(last) {
			last = e.at
		}
	}
	return last.Add(settleWithin).Add(w.settings.MaxDelay)
}

func (w *world) quiesce() {
	w.refused = false
	w.runUntil(w.horizon(), w.idle)
	switch {
	case w.over() || w.idle():
	case w.refused || w.process == nil || w.process.driver.NotReady() != "":
		// No healing helps against a policy, a size limit or a broken key, and trying again is right.
		w.run.Stuck, w.result.Stuck = true, true
		w.result.Notes = append(w.result.Notes, "stale pods were not checked at the end, since "+w.pending()[0])
	default:
		w.fail(&Failure{Pos: w.scenario.Pos, Invariant: judge.SettledIsIdle, Title: "the operator does not settle, though every fault is healed"}, nil)
	}
}

// snapshot keeps what must not depend on timing: not pods, Events or the status of workloads,
// nothing that the server assigns, and none of the operator's own bookkeeping.
func (w *world) snapshot() {
	w.result.Settled = map[kinds.Key]scenario.Fields{}
	state := w.backend.State()
	for _, key := range state.Keys(nil, "") {
		if key.Kind == kinds.Pod || key.Kind == kinds.Event || key.Kind == kinds.Lease || key.Kind == kinds.Secret && key.Name == judge.KeySecret {
			continue
		}
		fields, _ := cluster.ToFields(key.Kind, state.Get(key)) // Stored objects always convert.
		for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "ownerReferences"} {
			unstructured.RemoveNestedField(fields, "metadata", name)
		}
		if key.Kind.IsWorkload() {
			delete(fields, "status")
			dropAnnotation(fields, judge.RecordAnnotation, "metadata", "annotations")
			dropAnnotation(fields, judge.TriggerAnnotation, "spec", "template", "metadata", "annotations")
		}
		w.result.Settled[key] = fields
	}
}

func dropAnnotation(fields scenario.Fields, name string, path ...string) {
	unstructured.RemoveNestedField(fields, append(path, name)...)
	if left, _, _ := unstructured.NestedMap(fields, path...); len(left) == 0 {
		unstructured.RemoveNestedField(fields, path...)
	}
}
