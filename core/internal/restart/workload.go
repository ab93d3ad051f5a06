package restart

import (
	"cmp"
	"slices"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
)

// maxRetired bounds the references of earlier templates that are kept for a rollout that never ends.
const maxRetired = 256

type workloadID struct {
	kind            string
	namespace, name string
}

// workload is what is known of one workload that has opted in.
type workload struct {
	ref     port.Ref
	object  port.Object
	view    *view
	record  *record  // nil unless the view has one in our format and key
	seen    position // of object
	slots   []*slot  // sorted by reference
	rollout rollout

	state   state
	burst   burst
	reverts int // of restarts, since the last change or finished rollout

	rival rival

	writer
}

// writer is the state of the requests about one workload. It has at most one in flight.
type writer struct {
	inFlight *request
	mustRead string    // a version that a write failed on, and that no write may use before a read
	wrote    string    // the last record sent
	attempts []attempt // restarts sent that may yet turn out to have landed
	backoff  retry.Backoff
	pause    pause
}

func (w *workload) id() workloadID {
	return workloadID{w.ref.Resource.Kind, w.ref.Namespace, w.ref.Name}
}

func compareWorkloads(a, b *workload) int {
	return cmp.Or(cmp.Compare(a.ref.Namespace, b.ref.Namespace),
		cmp.Compare(a.ref.Resource.Kind, b.ref.Resource.Kind), cmp.Compare(a.ref.Name, b.ref.Name))
}

// slotFor returns the workload's slot for the reference, adding a retired one if it has none.
func (m *Machine) slotFor(w *workload, r reference, at position) *slot {
	i, found := slices.BinarySearchFunc(w.slots, r, func(s *slot, r reference) int { return compareReferences(s.reference, r) })
	if found {
		return w.slots[i]
	}
	s := &slot{reference: r, configID: r.config.String(), partID: r.part(), since: at, retired: true}
	s.config = m.configs.link(configID{w.ref.Namespace, r.config}, w)
	s.refresh(m.digester)
	w.slots = slices.Insert(w.slots, i, s)
	return s
}

// relink makes the slots follow the template. Those that it no longer has are retired.
func (m *Machine) relink(w *workload, at position) {
	for _, s := range w.slots {
		s.retired = true
	}
	for _, r := range w.view.references {
		m.slotFor(w, r, at).retired = false
	}
	if len(w.slots) > len(w.view.references)+maxRetired {
		m.dropRetired(w)
	}
}

// dropRetired forgets the references that no pod has any more.
func (m *Machine) dropRetired(w *workload) {
	isRetired := func(s *slot) bool { return s.retired }
	if !slices.ContainsFunc(w.slots, isRetired) {
		return
	}
	before := slices.Clone(w.slots)
	w.slots = slices.DeleteFunc(w.slots, isRetired)
	for _, s := range before {
		if s.retired && !slices.ContainsFunc(w.slots, func(kept *slot) bool { return kept.config == s.config }) {
			m.configs.unlink(s.config, w)
		}
	}
}

// forget ends the tracking of a workload. Its record stays on it.
func (m *Machine) forget(w *workload) {
	for _, s := range w.slots {
		m.configs.unlink(s.config, w)
	}
	m.setState(w, untracked)
	m.timers.Clear(w)
	delete(m.workloads, w.id())
}

// see takes a new version of the workload. Most leave the record as it is, so it is not parsed again.
func (m *Machine) see(w *workload, object port.Object, v *view, at position) {
	if w.view == nil || w.view.rawRecord != v.rawRecord {
		if w.record = parseRecord(v.rawRecord); w.record != nil && w.record.Key != m.digester.id {
			w.record = nil
		}
	}
	w.object, w.view, w.seen = object, v, at
}
