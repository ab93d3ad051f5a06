package restart

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/timer"
)

// maxReverts is how often restarts for one change may be put back before davit stops fighting.
const maxReverts = 3

// state is the verdict on a workload. Its values are those of a metric label.
type state string

const (
	untracked state = ""
	current   state = "current" // no staying pod can have other content than the live one
	waiting   state = "waiting" // stale; restarts when its burst ends
	blocked   state = "blocked" // a required config or key is missing
	contested state = "contested"
)

// review judges a workload after anything has changed, and sets its timer.
// Writes wait for the timer, so that everything that has arrived is seen first.
func (m *Machine) review(now time.Time, w *workload, why cause) {
	was, next := w.state, m.judge(w)
	// A burst outlives an undo, so that a config that flaps meets the maximum delay.
	// One whose restart is overdue goes on for the same reason.
	goesOn := w.burst.active && (was == waiting || now.Before(w.burst.deadline(&m.settings)))
	switch {
	case (why.covered || why.rolled) && next != waiting:
		w.burst = burst{}
	case goesOn && why.edited():
		w.burst.last = now
	case !goesOn && next == waiting:
		w.burst = burst{first: now, last: now, active: true}
	}
	m.setState(w, next)
	m.explain(now, w, was, why)
	m.schedule(now, w)
}

func (m *Machine) judge(w *workload) state {
	switch {
	case !m.settings.OnDelete && slices.ContainsFunc(w.slots, (*slot).blocking):
		return blocked
	case !slices.ContainsFunc(w.slots, m.stale):
		return current
	case w.reverts >= maxReverts:
		return contested
	}
	return waiting
}

func (s *slot) blocking() bool { return s.missing && !s.retired }

// judged reports whether the slot's live content is one to restart for.
func (m *Machine) judged(s *slot) bool {
	return !s.retired && !s.unread && (!s.missing || m.settings.OnDelete)
}

func (m *Machine) stale(s *slot) bool {
	_, differs := s.staying.other(s.live)
	return differs && m.judged(s)
}

func (m *Machine) setState(w *workload, next state) {
	if w.state == next {
		return
	}
	if w.state != untracked {
		m.box.Measure(m.metrics.workloads, -1, string(w.state))
	}
	if next != untracked {
		m.box.Measure(m.metrics.workloads, 1, string(next))
	}
	w.state = next
}

func (m *Machine) schedule(now time.Time, w *workload) {
	if w.inFlight != nil || m.stopped {
		m.timers.Clear(w)
		return
	}
	var next timer.Earliest
	next.Add(now, w.mustRead == w.object.Version)
	next.Add(latest(now, w.rival.until), m.recordOutdated(w))
	next.Add(w.burst.deadline(&m.settings), w.state == waiting)
	if next.OK {
		m.timers.Set(w, latest(next.At, w.pause.until))
		return
	}
	w.backoff.Reset()
	w.pause = pause{}
	m.timers.Clear(w)
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
