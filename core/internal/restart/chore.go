package restart

import (
	"slices"
	"strings"
	"time"

	"github.com/davit-operator/davit/core/internal/timer"
)

// A chore is a write that is no restart and no record: it ends Reloader's pause, or Wave's block on scheduling.

// reloaderPause is what a Deployment's annotations say about pausing it around a restart.
type reloaderPause struct {
	periodKey, sinceKey string
	period              time.Duration
	since               string // paused-at
	paused              bool
}

func (v *view) pause() reloaderPause {
	if v.reloader == nil {
		return reloaderPause{}
	}
	return v.reloader.pause
}

// ours reports whether the Deployment is paused for a restart, and not by someone else.
func (p reloaderPause) ours() bool { return p.paused && p.since != "" }

func (v *view) readPause(s *subject) {
	if v.pause().periodKey == "" {
		return
	}
	p := &v.reloader.pause
	p.since, p.paused = s.annotations[p.sinceKey], s.paused
	if text := s.annotations[p.periodKey]; text != "" {
		var err error
		if p.period, err = time.ParseDuration(text); err != nil {
			v.refuse(p.periodKey, text, "it is no duration", "write it as in 30s or 5m")
		}
	}
	if p.ours() {
		v.progress.pinned, v.halted, v.caveat = 0, true, "its pods change when its pause ends"
	}
}

// pauses reports whether the workload's next restart begins a pause.
func (m *Machine) pauses(w *workload) bool {
	p := w.view.pause()
	return p.period > 0 && !p.paused && w.view.method == byTemplate && slices.ContainsFunc(w.slots, m.staleForReloader)
}

// end is when paused-at must go. That is at once if it cannot be read, or someone has resumed the Deployment.
func (p reloaderPause) end(now time.Time) (time.Time, bool) {
	since, err := time.Parse(time.RFC3339, p.since)
	if err != nil || !p.paused {
		return now, p.since != ""
	}
	return since.Add(p.period), true
}

func (w *workload) schedulable() bool {
	return w.view.scheduler != "" && !slices.ContainsFunc(w.slots, (*slot).blocking)
}

func (m *Machine) choreAt(w *workload) (time.Time, bool) {
	if m.settings.DryRun || w.view.pause().since == "" && w.view.scheduler == "" {
		return time.Time{}, false
	}
	var next timer.Earliest
	next.Add(w.view.pause().end(m.now))
	next.Add(m.now, w.schedulable())
	return next.At, next.OK
}

func (m *Machine) doChores(now time.Time, w *workload) {
	p, pause := &patch{}, w.view.pause()
	var done []string
	if end, ok := pause.end(now); ok && !now.Before(end) {
		p.unpauses = true
		p.annotate(pause.sinceKey, nil)
		if pause.paused {
			p.set(false, "spec", "paused")
			done = append(done, "its pause is over")
		} else {
			done = append(done, "someone else has ended its pause")
		}
	}
	if p.schedules = w.schedulable(); p.schedules {
		p.annotate(waveDisabled, nil)
		p.setInTemplate(w, w.view.scheduler, "spec", "schedulerName")
		done = append(done, "its configs exist, so it has the scheduler back that Wave took away")
	}
	p.chores = strings.Join(done, "; ")
	m.patch(&request{workload: w, purpose: toDoChores}, p)
}
