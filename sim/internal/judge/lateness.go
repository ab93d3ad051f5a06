package judge

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/sim/internal/model"
)

// checkLateness follows each stretch in which the template stands and nothing goes wrong.
func (j *judge) checkLateness(w *model.Workload) {
	for i := range w.Versions {
		v := &w.Versions[i]
		if !OptedIn(v) || !v.Rollout && !optsIn(w, i) || !j.calm(v.Seq, v.Seq) {
			continue
		}
		end := j.Settled
		if w.Removed != nil {
			end = *w.Removed
		}
		if k := slices.IndexFunc(w.Versions[i+1:], func(next model.Version) bool { return next.Rollout || !OptedIn(&next) }); k >= 0 {
			end = w.Versions[i+1+k].Moment
		}
		if troubles := j.troublesIn(v.Seq, end.Seq); len(troubles) > 0 {
			end = troubles[0].From
		}
		j.checkStretch(w, v, end)
	}
}

func (j *judge) checkStretch(w *model.Workload, base *model.Version, end model.Moment) {
	s := j.settingsAt(end.Seq)
	edits := append(j.edits(base.Revision, base.Seq, end.Seq), end)
	var staleSince *time.Time
	for k, edit := range edits[:len(edits)-1] {
		stale := slices.ContainsFunc(base.Revision.Inputs, func(in model.Input) bool {
			then := j.value(in, base.Seq)
			return !then.Blocks && !then.SameData(j.value(in, edit.Seq))
		})
		if !stale || j.blocked(base.Revision, edit.Seq) && !s.OnDelete {
			staleSince = nil
			continue
		}
		if staleSince == nil {
			staleSince = &edit.Time
		}
		due, why := edit.Time.Add(s.Grace), "quiet for the grace period of "+s.Grace.String()
		if limit := staleSince.Add(s.MaxDelay); limit.Before(due) {
			due, why = limit, "changing for the maximum delay of "+s.MaxDelay.String()
		}
		if next := edits[k+1]; next.Time.After(due) {
			j.report(NotLate, w.Key, next, "a restart once its configs had been "+why, "there was none for another %s", next.Time.Sub(due))
			return
		}
	}
}
