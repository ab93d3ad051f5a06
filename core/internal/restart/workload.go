package restart

import (
	"cmp"
	"time"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
)

// workload is what is known of one workload that has opted in.
type workload struct {
	ref     port.Ref
	source  *source
	object  port.Object
	view    *view
	record  *record  // nil unless the view has one in our format and key
	seen    position // of object
	slots   []*slot  // sorted by reference
	rollout rollout
	journal journal

	state      state
	burst      burst
	reverts    int     // of restarts, since the last change or finished rollout
	latest     *config // the last to change, of those that Reloader counts
	crowded    bool    // its patterns match more configs than are followed
	superseded bool    // a Job whose successor is on its way
	decision   decision

	rival       rival
	gate        gate
	supervision supervision
	eviction    eviction

	writer
}

// writer is the state of the requests about one workload. It has at most one in flight.
type writer struct {
	inFlight  *request
	mustRead  string    // a version that a write failed on, and that no write may use before a read
	wrote     string    // the last record sent
	wroteXing string    // the same for xing's
	attempts  []attempt // restarts sent that may yet turn out to have landed
	survey    *survey   // that has just come, and is good for one decision
	taken     string    // the name of a CronJob's next Job, if a Job has it already
	backoff   retry.Backoff
	pause     pause
}

func (w *workload) id() workloadID { return idOf(w.ref.Resource, w.ref.Namespace, w.ref.Name) }

// nameFor is the workload's name in a message about another.
func (w *workload) nameFor(other *workload) string { return w.id().seenFrom(other.ref.Namespace) }

func compareWorkloads(a, b *workload) int {
	return cmp.Or(cmp.Compare(a.ref.Namespace, b.ref.Namespace), cmp.Compare(a.ref.Resource.Kind, b.ref.Resource.Kind),
		cmp.Compare(a.ref.Name, b.ref.Name), cmp.Compare(a.ref.Resource.Group, b.ref.Resource.Group))
}

// forget ends the tracking of a workload. Its record stays on it.
func (m *Machine) forget(now time.Time, w *workload) {
	for _, s := range w.slots {
		m.configs.unlink(s.config, w)
	}
	m.setState(w, untracked)
	m.timers.Clear(w)
	delete(m.workloads, w.id())
	delete(w.source.tracked, w)
	m.matchers.set(w.ref.Namespace, w, false)
	m.unfollow(w, w.view.after)
	m.stopSupervising(now, w)
	m.tally.gone(w.ref)
}

// see takes a new version of the workload. Most leave the record as it is, so it is not parsed again.
func (m *Machine) see(w *workload, object port.Object, v *view, at position) {
	if w.view == nil || w.view.rawRecord != v.rawRecord {
		if w.record = parseRecord(v.rawRecord); w.record != nil && w.record.Key != m.digester.ID {
			w.record = nil
		}
	}
	w.object, w.view, w.seen = object, w.source.completed(v), at
}
