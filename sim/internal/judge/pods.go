package judge

import (
	"slices"

	"github.com/davit-operator/davit/sim/internal/model"
)

// checkPods looks at the pods of the present template once all is settled. Those of earlier
// templates are left to the workload's controller: no restart would remove them sooner.
func (j *judge) checkPods(w *model.Workload) {
	latest := w.Latest()
	if j.Stuck || w.Removed != nil || !OptedIn(latest) || j.settingsAt(forever).Passive || j.blocked(latest.Revision, forever) || j.contested(w) {
		return
	}
	for _, pod := range w.Pods {
		if pod.Revision != latest.Revision || pod.Started == nil {
			continue
		}
		for _, in := range pod.Revision.Inputs {
			switch live := j.value(in, forever); {
			case j.value(in, pod.Started.Seq).SameData(live):
			case j.adopted(w, pod, in, live):
				j.Reach("stale pod excused: adopted without a record")
			case j.unwitnessed(w, pod, in, live):
				j.Reach("stale pod excused: changed back unseen")
			default:
				j.report(NoStalePods, w.Key, j.Settled, "every pod runs on the config content that exists",
					"pod %s started with other content of %s, and no restart is due", pod.Name, in)
				return
			}
		}
	}
}

// adopted reports whether the operator may have met the live content with no record to compare it with.
func (j *judge) adopted(w *model.Workload, pod *model.Pod, in model.Input, live model.Value) bool {
	for i := range w.Versions {
		v := &w.Versions[i]
		newInput := gains(w, i, in)
		older := pod.Started.Seq < v.Seq && (optsIn(w, i) || newInput && j.forgotten(w, i, in))
		if (optsIn(w, i) || newInput || changesRecord(w, i)) && j.metFirst(in, v.Seq, live, older) {
			return true
		}
		// No pod of a rollout can start while the input is missing, so the record then holds nothing for it.
		if v.Rollout && j.mayLookMissing(in, v.Seq) && j.metFirst(in, v.Seq, live, false) {
			return true
		}
	}
	for _, t := range j.Troubles {
		if t.Blind && j.keyLostBy(t.To.Seq) && j.metFirst(in, t.From.Seq, live, true) {
			return true
		}
	}
	return false
}

// gains reports whether version i has an input that the one before did not.
func gains(w *model.Workload, i int, in model.Input) bool {
	has := func(k int) bool { return k >= 0 && slices.Contains(w.Versions[k].Revision.Inputs, in) }
	return has(i) && !has(i-1)
}

// forgotten reports whether an input that comes back in version i is neither in the record
// nor in the operator's memory.
func (j *judge) forgotten(w *model.Workload, i int, in model.Input) bool {
	lost := false
	for k := i - 1; k >= 0; k-- {
		v := &w.Versions[k]
		lost = lost || j.blind(v.Seq, w.Versions[k+1].Seq)
		if OptedIn(v) && slices.Contains(v.Revision.Inputs, in) && j.calm(v.Seq, v.Seq) && !j.value(in, v.Seq).Blocks {
			return lost && j.keyLostBy(w.Versions[i].Seq)
		}
		// A read after a failed write overtakes a lagging watch, and skips the templates in between.
		skipped := gains(w, k, in) && !j.calm(v.Seq, v.Seq)
		if skipped || k > 0 && optsIn(w, k) || changesRecord(w, k) && j.blind(v.Seq, w.Versions[i].Seq) {
			return true
		}
	}
	return lost
}

func (j *judge) mayLookMissing(in model.Input, seq int) bool {
	from := seq
	if t := j.troubleAt(seq); t != nil {
		from = t.From.Seq - 1
	}
	return j.anyValue(in, from, seq, func(v model.Value) bool { return v.Blocks })
}

// metFirst reports whether the live content may be the first that the operator saw of an input
// from seq on. A pod that is older than seq may have had any content before.
func (j *judge) metFirst(in model.Input, seq int, live model.Value, older bool) bool {
	seen, unseen := max(seq, j.Lives[0].Start.Seq), older
	for {
		// Without comparable versions, a late event of a workload is no better than none.
		t := j.troubleAt(seen)
		if t != nil && (t.Blind || !j.settingsAt(t.To.Seq).CompareVersions) {
			if j.anyValue(in, seen, t.To.Seq, live.SameData) {
				return true
			}
			seen, unseen = t.To.Seq, true
		}
		next := slices.IndexFunc(j.Configs[in.Config], func(c *model.Content) bool { return c.Since.Seq > seen })
		if !j.value(in, seen).Blocks || next < 0 {
			return unseen && j.value(in, seen).SameData(live)
		}
		seen = j.Configs[in.Config][next].Since.Seq
	}
}

// unwitnessed reports whether the config has gone back to a content that the record may hold,
// while the operator could not know that a pod had started in between.
func (j *judge) unwitnessed(w *model.Workload, pod *model.Pod, in model.Input, live model.Value) bool {
	if !j.anyValue(in, 0, pod.Started.Seq, live.SameData) {
		return false
	}
	if pod.Silent {
		return true
	}
	// The doubt is on record once the last thing that bears on it has been seen.
	last := pod.Started.Seq
	if pod.Ready != nil {
		last = pod.Ready.Seq
	}
	if edits := j.edits(pod.Revision, last, forever); len(edits) > 0 {
		last = edits[len(edits)-1].Seq
	}
	for i := range w.Versions {
		if w.Versions[i].Rollout || changesRecord(w, i) || optsIn(w, i) {
			last = max(last, w.Versions[i].Seq)
		}
	}
	unordered := slices.ContainsFunc(j.Lives, func(l Life) bool { return !l.Settings.CompareVersions })
	return pod.Ready == nil || j.blind(pod.Started.Seq, last) || unordered && !j.calm(pod.Started.Seq, last)
}
