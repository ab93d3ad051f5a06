package world

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
)

// counts are what expectations ask about. They go by name, across deletion and re-creation.
type counts struct {
	restarts, rollouts map[kinds.Key]int
	writes             []kinds.Key // since the last expect step
	events             []*corev1.Event
}

func newCounts() counts {
	return counts{restarts: map[kinds.Key]int{}, rollouts: map[kinds.Key]int{}}
}

func (w *world) count(c cluster.Change, actor model.Actor) {
	if event, ok := c.After.(*corev1.Event); ok && c.Before == nil && !c.Background {
		w.counts.events = append(w.counts.events, event)
	}
	if actor == model.Operator && c.Key.Kind != kinds.Event && c.Key.Kind.Plural != "leases" {
		w.counts.writes = append(w.counts.writes, c.Key)
	}
	if !c.Key.Kind.IsWorkload() || c.After == nil {
		return
	}
	v := w.model.Workload(c.Key).Latest()
	if v.Seq != w.seq || !v.Rollout {
		return
	}
	w.counts.rollouts[c.Key]++
	switch {
	case actor == model.Operator:
		w.counts.restarts[c.Key]++
	case v.Return && !v.FromRest:
		w.reach("rollout reverted half way")
	}
}

// involved is the object that an Event is about. Its kind is made up if it is not built in.
func involved(event *corev1.Event) kinds.Key {
	about := event.InvolvedObject
	kind := &kinds.Kind{Name: about.Kind}
	for _, known := range kinds.Builtin() {
		if known.Name == about.Kind {
			kind = known
		}
	}
	return kinds.Key{Kind: kind, Namespace: about.Namespace, Name: about.Name}
}
