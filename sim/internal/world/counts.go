package world

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
)

// counts are what expectations ask about. They go by name, across deletion and re-creation.
type counts struct {
	restarts, rollouts map[kinds.Key]int
	writes             []kinds.Key // since the last expect step
	events             []*corev1.Event
	posts              []post
}

func newCounts() counts {
	return counts{restarts: map[kinds.Key]int{}, rollouts: map[kinds.Key]int{}}
}

func (w *world) count(c cluster.Change, actor model.Actor) {
	if event, ok := c.After.(*corev1.Event); ok && c.Before == nil && !c.Background {
		w.counts.events = append(w.counts.events, event)
	}
	if actor == model.Operator && c.Key.Kind != kinds.Event && c.Key.Kind != kinds.Lease {
		w.counts.writes = append(w.counts.writes, c.Key)
	}
	if !c.Key.Kind.IsWorkload() || c.After == nil {
		return
	}
	v := w.model.Workload(c.Key).Latest()
	if v.Seq != w.seq {
		return
	}
	if v.Rollout {
		w.counts.rollouts[c.Key]++
	}
	if actor != model.Operator {
		if v.Rollout && v.Return && !v.FromRest {
			w.reach("rollout reverted half way")
		}
	} else if restarted, how := w.restartIn(c); how != "" {
		w.counts.restarts[restarted]++
	}
}

// restartIn says which workload a write of the operator restarts, and how. How is empty if it restarts none.
func (w *world) restartIn(c cluster.Change) (restarted kinds.Key, how string) {
	if !c.Key.Kind.IsWorkload() || c.After == nil {
		return c.Key, ""
	}
	workload := w.model.Workload(c.Key)
	switch v, owner := workload.Latest(), metav1.GetControllerOf(c.After); {
	case c.Before == nil && owner != nil && owner.Kind == kinds.CronJob.Name:
		return kinds.CronJob.Key(c.Key.Namespace, owner.Name), "new Job " + c.Key.Name
	case c.Before == nil && v.Annotations["davit.dev/replaces"] == "":
		return c.Key, "created again"
	case c.Before == nil:
	case v.Rollout && !givesSchedulerBack(workload):
		return c.Key, fmt.Sprintf("new pod template, revision %d", v.Revision.Number)
	case v.Restarted:
		return c.Key, "restartAt moved; pod template untouched"
	case beginsEvictions(c):
		return c.Key, "its pods are to be evicted; pod template untouched"
	}
	return c.Key, ""
}

// givesSchedulerBack reports whether the latest write undid what Wave's webhook did, and set no trigger.
func givesSchedulerBack(workload *model.Workload) bool {
	before, after := workload.Versions[len(workload.Versions)-2].Revision.Template, workload.Latest().Revision.Template
	return before.Spec.SchedulerName != after.Spec.SchedulerName &&
		before.Annotations[judge.TriggerAnnotation] == after.Annotations[judge.TriggerAnnotation]
}

func beginsEvictions(c cluster.Change) bool {
	var before, after struct {
		Last struct {
			N int `json:"n"`
		} `json:"last"`
		Evict json.RawMessage `json:"evict"`
	}
	// A record that does not parse holds no restart.
	_ = json.Unmarshal([]byte(c.Before.GetAnnotations()[judge.RecordAnnotation]), &before)
	_ = json.Unmarshal([]byte(c.After.GetAnnotations()[judge.RecordAnnotation]), &after)
	return len(after.Evict) > 0 && after.Last.N > before.Last.N
}
