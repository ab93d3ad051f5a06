package restart

import (
	"maps"
	"slices"
	"time"

	"github.com/davit-operator/davit/core/port"
)

// configChanged takes a config's content, which is nil if it is gone.
func (m *Machine) configChanged(now time.Time, id configID, next *content, when span) {
	c := m.configs.get(id)
	if c.live().equal(next) {
		m.configs.bury(c)
		return
	}
	ended := c.replace(next, when, m.oldestWorkloadWatch())
	for _, w := range c.sortedUsers() {
		var edited []*slot
		for _, s := range w.slots {
			if s.config != c {
				continue
			}
			s.periodEnded(m.digester, ended, &w.rollout)
			if s.refresh(m.digester) && !s.retired {
				edited = append(edited, s)
			}
		}
		if len(edited) > 0 {
			w.reverts = 0
		}
		m.review(now, w, cause{edit: &edit{config: c, before: ended.content, slots: edited}})
	}
	m.configs.bury(c)
}

// workloadChanged takes a version of a workload. One that is no newer than the last is ignored:
// the answer to a write or read can overtake the watch.
func (m *Machine) workloadChanged(now time.Time, resource port.Resource, object port.Object, when arrival, created bool) {
	w := m.workloads[workloadID{resource.Kind, object.Namespace, object.Name}]
	if w != nil && !newer(object.Version, w.object.Version) {
		return
	}
	v, _ := object.View.(*view)
	if w != nil && (v == nil || w.object.UID != object.UID) {
		m.decide(port.Debug, reasonReleased, w, "is no longer tracked")
		m.forget(w)
		w = nil
	}
	switch {
	case v == nil:
	case w == nil:
		w = &workload{ref: port.Ref{Resource: resource, Namespace: object.Namespace, Name: object.Name}}
		m.see(w, object, v, when.to)
		m.workloads[w.id()] = w
		m.track(w, when, created)
		m.review(now, w, cause{first: true})
	default:
		when.from = min(max(when.from, w.seen+1), when.to)
		before := w.view
		m.see(w, object, v, when.to)
		m.review(now, w, m.advance(now, w, before, when))
	}
}

func (m *Machine) workloadDeleted(id workloadID, version string) {
	if w := m.workloads[id]; w != nil && !newer(w.object.Version, version) {
		m.forget(w)
	}
}

func newer(version, than string) bool {
	return version != than && number(version) >= number(than)
}

// track begins to follow a workload. Without a record, it adopts what was in force at when.
func (m *Machine) track(w *workload, when arrival, created bool) {
	r := &w.rollout
	r.starts, r.phase, r.generation = []span{when.span}, unknown, w.view.generation
	r.read(w.view.progress)
	m.relink(w, when.from)
	for _, s := range w.slots {
		s.podsStarted(m.digester, when.span)
	}
	// A record on a new object was copied from another, and says nothing about these pods.
	if copied := created && when.proven; w.record != nil && !copied {
		m.resume(w, w.record)
	}
}

// resume takes up what an earlier process knew.
func (m *Machine) resume(w *workload, record *record) {
	unfinished := w.rollout.phase != finished
	if unfinished {
		for _, config := range slices.Sorted(maps.Keys(record.Configs)) {
			for _, part := range slices.Sorted(maps.Keys(record.Configs[config])) {
				if r, ok := parseReference(config, part); ok && len(w.slots) < len(w.view.references)+maxRetired {
					m.slotFor(w, r, 0)
				}
			}
		}
	}
	reverted := record.revertedBy(w.view)
	w.rollout.strangers = unfinished && (reverted || record.Trigger != "" || record.Replaced != "")
	if w.rollout.strangers && !reverted {
		w.rollout.cover = &cover{replaced: record.Replaced, trigger: record.Trigger, byTrigger: true}
	}
	for _, s := range w.slots {
		s.recall(record)
		if reverted {
			s.doubt()
		}
	}
}

// advance works out what happened to the pods between the last view and the present one.
func (m *Machine) advance(now time.Time, w *workload, before *view, when arrival) cause {
	r, v := &w.rollout, w.view
	// A new API server may add defaults to a template, with no new generation and no rollout.
	changed := v.template != before.template && v.generation != before.generation
	// Between two reads, a template may have changed and changed back.
	hidden := !when.proven && v.generation > before.generation+1
	var why cause
	if changed {
		m.relink(w, when.from)
	}
	switch {
	case restartedSince(before, v):
		why.restarted = true
		m.restarted(now, w, when)
	case changed && when.proven && r.phase == finished:
		why.covered = true
		m.beginCover(w, cover{replaced: before.template}, when.span)
	case changed || hidden || r.stirred(before.progress, v.progress):
		why.rolled = changed
		why.reverted = r.cover != nil && r.cover.revertedBy(v)
		m.podsMoved(w, when.span, why)
	}
	foreign := v.rawRecord != before.rawRecord && v.rawRecord != w.wrote
	if foreign && !changed && w.wrote != "" {
		m.recordOverwritten(now, w)
	}
	if superseded := when.proven && (why.restarted || why.covered); w.record != nil && foreign && !superseded {
		for _, s := range w.slots {
			s.recall(w.record)
		}
	}
	if changed || hidden {
		r.phase, r.generation = rolling, v.generation
	}
	m.readStatus(w)
	return why
}

func (m *Machine) beginCover(w *workload, c cover, when span) {
	w.rollout.begin(c, when)
	for _, s := range w.slots {
		s.leaving.take(&s.staying)
		s.leaving.take(&s.maybe)
		s.podsStarted(m.digester, when)
	}
}

func (m *Machine) podsMoved(w *workload, when span, why cause) {
	if w.rollout.moving {
		when.from = min(when.from, w.rollout.lastMove())
	}
	w.rollout.move(when)
	if why.reverted {
		w.reverts += bit(w.rollout.cover.byTrigger && w.rollout.cover.trigger != w.view.trigger)
		w.rollout.revert()
	}
	for _, s := range w.slots {
		if why.reverted {
			s.staying.take(&s.leaving)
		}
		if why.rolled && w.rollout.strangers && w.rollout.cover == nil {
			s.doubt()
		}
		s.staying.take(&s.maybe)
		s.podsStarted(m.digester, when)
	}
}

func (m *Machine) readStatus(w *workload) {
	covering := w.rollout.cover != nil
	w.rollout.read(w.view.progress)
	if w.rollout.drained(w.view.progress) {
		m.dropRetired(w)
	}
	if w.rollout.phase != finished {
		return
	}
	if covering {
		w.reverts = 0
	}
	for _, s := range w.slots {
		s.leaving = samples{}
	}
}
