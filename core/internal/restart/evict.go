package restart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
)

// The results on the metric of evictions.
const (
	evicted         = "evicted"
	evictionBlocked = "blocked"
)

// patience is how many looks take about ten minutes.
const patience = 24

// hasPods goes by the status, or by the spec of a kind whose status has no counts.
func (v *view) hasPods() bool { return v.progress.total > 0 || v.progress.desired == 0 && v.wanted > 0 }

// eviction is the pace of one that is under way. Which pods it is for is in the journal.
type eviction struct {
	lookAt  time.Time
	backoff retry.Backoff
	awaits  string
	warned  bool
	size    int // of a workload that does not tell it, once that proves smaller than at the start
}

// evicting reports whether there are pods to evict, and new ones could start.
func (m *Machine) evicting(w *workload) bool {
	return w.journal.Evict != "" && !slices.ContainsFunc(w.slots, (*slot).blocking) && !m.settings.DryRun
}

func (m *Machine) surveyPods(w *workload, why purpose) {
	if w.view.podSelector == "" { // Someone has removed the record, and the strategy too.
		m.endEviction(w)
		return
	}
	target := port.Ref{Resource: pods, Namespace: w.ref.Namespace}
	m.box.Add(port.List{Call: m.call(&request{workload: w, purpose: why}, target, projectChild), Selector: w.view.podSelector})
}

// evictNext evicts one pod if the last one's successor is ready, or ends the eviction if none is left.
func (m *Machine) evictNext(now time.Time, w *workload, s *survey) {
	doomed := map[string]bool{}
	for tag := range strings.FieldsSeq(w.journal.Evict) {
		doomed[tag] = true
	}
	old := slices.DeleteFunc(slices.Clone(s.children), func(c child) bool { return !doomed[c.tag()] })
	starting := slices.IndexFunc(s.children, func(c child) bool { return !c.ready && !doomed[c.tag()] })
	// An unready pod serves no one, and may be what keeps a StatefulSet from making the missing ones.
	unready := slices.IndexFunc(old, func(c child) bool { return !c.ready })
	p, wanted := w.view.progress, int(w.view.progress.desired)
	if w.source.kind.Template != nil {
		wanted = int(w.view.wanted)
	}
	if wanted < 0 && len(old) > 0 {
		// It may have shrunk, or been listed with a surge. To believe that only once bounds the harm if no successors come.
		if e := &w.eviction; e.size == 0 && e.backoff.Failures() >= patience && starting < 0 {
			e.size = len(s.children)
		}
		wanted = cmp.Or(w.eviction.size, len(doomed))
	}
	switch {
	case starting >= 0:
		w.eviction.wait(now, "pod "+s.children[starting].name+" to be ready", nil)
	case unready >= 0:
		m.evict(w, old[unready])
	case len(s.children) < wanted:
		if w.eviction.wait(now, "the workload to have all its pods again", nil); w.eviction.backoff.Failures() == patience {
			m.announceOnce(now, port.Warning, reasonEvictionBlocked, w, fmt.Sprint(w.journal.Last.N, " short"),
				fmt.Sprintf("it has %d of %d pods, so no more are evicted; see why its controller makes no new ones", len(s.children), wanted))
		}
	case len(old) == 0:
		m.endEviction(w)
	case p.available < p.desired:
		w.eviction.wait(now, "all its pods to be available", nil)
	default:
		m.evict(w, old[len(old)-1])
	}
}

func (e *eviction) wait(now time.Time, what string, f *port.Failure) {
	if f == nil {
		f = &port.Failure{}
	}
	e.lookAt, e.awaits = now.Add(e.backoff.Next(f)), what
}

func (m *Machine) evict(w *workload, pod child) {
	target := port.Ref{Resource: pods, Namespace: w.ref.Namespace, Name: pod.name}
	m.box.Add(port.Evict{Call: m.call(&request{workload: w, purpose: toEvict, subject: pod.name}, target, nil), UID: pod.uid})
}

func (m *Machine) endEviction(w *workload) {
	w.journal.Evict, w.eviction = "", eviction{}
	w.succeeded()
	m.readStatus(w, span{m.order.highest, m.order.highest})
}

func (m *Machine) evictionAnswered(now time.Time, r *request, f *port.Failure) {
	w := r.workload
	e := &w.eviction
	switch {
	case f == nil:
		m.box.Measure(m.metrics.evictions, 1, evicted)
		m.decide(port.Info, reasonEvicted, w, "pod "+r.subject+" was evicted")
		w.succeeded()
		e.backoff.Reset()
		e.wait(now, "the successor of pod "+r.subject, nil)
		if m.deadlines.Has(w) {
			m.progressed(now, w)
		}
	case f.Class == port.NotFound || f.Class == port.Conflict:
		e.wait(now, "a new list of its pods", f)
	case strings.Contains(f.Message, "disruption budget") || strings.Contains(f.Message, "PodDisruptionBudget"):
		m.box.Measure(m.metrics.evictions, 1, evictionBlocked)
		e.wait(now, "a disruption budget to allow the eviction of pod "+r.subject, f)
		if !e.warned {
			e.warned = true
			m.announceOnce(now, port.Warning, reasonEvictionBlocked, w, fmt.Sprint(w.journal.Last.N), f.Message+"; trying again until it is allowed")
		}
	default:
		m.failed(now, r, f)
	}
}
