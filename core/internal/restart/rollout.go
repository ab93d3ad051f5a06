package restart

import "slices"

// maxSpans bounds the start times kept for one workload. The oldest two merge beyond it.
const maxSpans = 16

// rollout is what is known about when a workload's pods started.
type rollout struct {
	starts []span // when staying pods may have started, oldest first; never empty
	moving bool   // the workload is not at rest, so more pods may start
	phase  phase
	// generation is that of the last template change, which the status must have caught up with.
	// A Deployment's generation also rises with its annotations, which start no pod.
	generation int64
	cover      *cover
	// strangers says that stale pods of templates that this process never saw may be left.
	strangers bool
	// evicting says that davit replaces pods one by one, which the status may not show.
	evicting bool
}

type phase uint8

const (
	finished phase = iota
	// unknown: no template change was seen, but pods of other templates may exist.
	unknown
	// rolling: a template change was seen, and not all pods are updated and available yet.
	rolling
)

// cover is a running rollout that is known to replace every earlier pod, unless it is reverted.
type cover struct {
	earlier   span   // when the pods that it replaces may have started
	replaced  string // their template, for someone else's rollout
	trigger   string // the new template's trigger, for a restart
	byTrigger bool
}

func (c *cover) revertedBy(v *view) bool {
	return c.replaced == v.template || c.byTrigger && c.trigger != v.trigger
}

func (r *rollout) lastMove() position { return r.starts[len(r.starts)-1].to }

func (r *rollout) startedDuring(p period) bool { return slices.ContainsFunc(r.starts, p.overlaps) }

// move notes that pods may have started during when or, if the workload was not at rest, before it.
func (r *rollout) move(when span) {
	if r.moving {
		last := &r.starts[len(r.starts)-1]
		last.to = max(last.to, when.to)
		return
	}
	r.starts = append(r.starts, when)
	if len(r.starts) > maxSpans {
		r.starts = slices.Replace(r.starts, 0, 2, span{r.starts[0].from, r.starts[1].to})
	}
}

// begin starts a cover: from now on only the pods that start during when, or later, stay.
func (r *rollout) begin(c cover, when span) {
	c.earlier = span{r.starts[0].from, r.lastMove()}
	if r.moving {
		c.earlier.to = when.to
	}
	if r.cover != nil {
		c.earlier.from = r.cover.earlier.from
	}
	r.cover, r.starts = &c, []span{when}
}

// revert gives the cover up: the pods that it was to replace may stay after all.
func (r *rollout) revert() {
	r.cover, r.starts = nil, slices.Insert(r.starts, 0, r.cover.earlier)
}

// drained reports whether a status shows that no pod of an earlier template is left.
func (r *rollout) drained(p progress) bool { return r.current(p) && p.updated == p.total }

// current reports whether a status tells of everything that was set in motion.
func (r *rollout) current(p progress) bool { return p.observed >= r.generation && !r.evicting }

// healthy reports whether a status shows every pod available, and updated unless it is meant to stay as it is.
func (r *rollout) healthy(p progress) bool {
	return r.current(p) && p.total-p.updated <= p.pinned && p.total >= p.desired && p.available >= p.desired
}

// read takes a status, and ends the rollout if the status says so.
func (r *rollout) read(p progress) {
	updated := r.drained(p)
	r.strangers = r.strangers && !updated
	r.moving = !updated || p.updated < p.desired || p.available < p.desired
	if !r.moving || updated && r.phase == unknown {
		r.phase, r.cover = finished, nil
	}
}

// stirred reports whether pods may have started between two statuses. Scaling down starts none.
func (r *rollout) stirred(before, after progress) bool {
	if before.counts == after.counts {
		return r.moving && before.observed < r.generation && after.observed >= r.generation
	}
	shrinks := after.desired <= before.desired && after.updated >= after.desired && after.available >= after.desired
	return r.moving || !shrinks
}
