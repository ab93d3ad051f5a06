package restart

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/davit-operator/davit/core/port"
)

// maxRetired bounds the references of earlier templates that are kept for a rollout that never ends.
const maxRetired = 256

// index holds a set of workloads for each key.
type index[K comparable] map[K]map[*workload]struct{}

func (x index[K]) set(key K, w *workload, member bool) {
	if member && x[key] == nil {
		x[key] = map[*workload]struct{}{}
	}
	if include(x[key], w, member); len(x[key]) == 0 {
		delete(x, key)
	}
}

func (x index[K]) sorted(key K) []*workload {
	if len(x[key]) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(x[key]), compareWorkloads)
}

// slotFor returns the workload's slot for the reference, adding a retired one if it has none.
func (m *Machine) slotFor(w *workload, r reference, at position) *slot {
	i, found := slices.BinarySearchFunc(w.slots, r, func(s *slot, r reference) int { return compareReferences(s.reference, r) })
	if found {
		return w.slots[i]
	}
	s := &slot{reference: r, owner: w, configID: r.config.String(), partID: r.part(), since: at, retired: true}
	s.config = m.configs.link(r.config.in(w.ref.Namespace), w)
	s.refresh(m.digester)
	w.slots = slices.Insert(w.slots, i, s)
	return s
}

// matches reports whether the workload tracks the config because one of Reloader's patterns names it.
func (v *view) matches(c configName) bool {
	return v.reloader.matches(c) && !slices.Contains(v.ignored, c)
}

func (v *view) matchesReference(r reference) bool {
	return v.matches(r.config) && r == v.reloader.reference(r.config, viaReloader)
}

// selectsLike reports whether both views track the same configs.
func (v *view) selectsLike(other *view) bool {
	if !slices.Equal(v.references, other.references) || v.reloader.hasPatterns() != other.reloader.hasPatterns() {
		return false
	}
	return !v.reloader.hasPatterns() || slices.Equal(v.ignored, other.ignored) && slices.Equal(v.reloader.excluded, other.reloader.excluded) &&
		slices.EqualFunc(v.reloader.patterns, other.reloader.patterns, func(a, b pattern) bool { return a.kind == b.kind && a.String() == b.String() })
}

// relink makes the slots follow the view. Those that it no longer has are retired.
func (m *Machine) relink(now time.Time, w *workload, at position) {
	v := w.view
	for _, s := range w.slots {
		s.retired = !v.matchesReference(s.reference)
	}
	for _, r := range v.references {
		m.slotFor(w, r, at).retired = false
	}
	if m.matchers.set(w.ref.Namespace, w, v.reloader.hasPatterns()); v.reloader.hasPatterns() {
		for _, id := range m.configs.existing(w.ref.Namespace, func(id configID) bool { return v.matches(id.configName) }) {
			m.linkMatch(now, w, id.configName, at)
		}
	}
	if w.retired() > maxRetired {
		m.dropRetired(w)
	}
}

func (w *workload) retired() int {
	n := 0
	for _, s := range w.slots {
		n += bit(s.retired)
	}
	return n
}

// linkMatch tracks a config that a pattern names. At the limit, those that have been deleted make room.
func (m *Machine) linkMatch(now time.Time, w *workload, name configName, at position) {
	r := w.view.reloader.reference(name, viaReloader)
	full := func() bool { return len(w.slots)-w.retired() >= len(w.view.references)+maxNamed }
	if slices.ContainsFunc(w.slots, func(s *slot) bool { return s.reference == r }) {
		return
	}
	if full() {
		m.dropSlots(w, func(s *slot) bool { return s.config.current == nil && !slices.Contains(w.view.references, s.reference) })
	}
	switch {
	case !full():
		m.slotFor(w, r, at).retired = false
	case !w.crowded:
		w.crowded = true
		m.announceOnce(now, port.Warning, reasonInvalid, w, "crowded",
			fmt.Sprintf("its patterns match more than %d configs, and the rest are not tracked; make them narrower", maxNamed))
	}
}

// linkRecorded brings back the references that only a record tells of.
func (m *Machine) linkRecorded(now time.Time, w *workload, record *record, retiredToo bool) {
	if !retiredToo && !w.view.reloader.hasPatterns() {
		return
	}
	for _, config := range slices.Sorted(maps.Keys(record.Configs)) {
		for _, part := range slices.Sorted(maps.Keys(record.Configs[config])) {
			switch r, ok := parseReference(config, part); {
			case !ok || r.config.from != "" && !slices.Contains(m.settings.Shared, r.config.from):
			case w.view.matchesReference(r):
				m.linkMatch(now, w, r.config, 0)
			case retiredToo && w.retired() < maxRetired:
				m.slotFor(w, r, 0)
			}
		}
	}
}

// dropRetired forgets the references that no pod has any more.
func (m *Machine) dropRetired(w *workload) { m.dropSlots(w, func(s *slot) bool { return s.retired }) }

func (m *Machine) dropSlots(w *workload, choose func(*slot) bool) {
	if !slices.ContainsFunc(w.slots, choose) {
		return
	}
	before := slices.Clone(w.slots)
	w.slots = slices.DeleteFunc(w.slots, choose)
	for _, s := range before {
		if choose(s) && !slices.ContainsFunc(w.slots, func(kept *slot) bool { return kept.config == s.config }) {
			m.configs.unlink(s.config, w)
		}
	}
}
