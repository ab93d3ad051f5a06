package restart

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// maxAttempts bounds the restarts of unknown outcome that are remembered for one workload.
const maxAttempts = 8

// attempt is a restart that was sent.
type attempt struct {
	trigger string   // if it edits the template
	job     string   // if it makes one
	version string   // that it was decided on
	after   position // everything up to here had happened before it was sent
	reason  string
	journal journal

	// source is its latest cause, a config of that kind, as Reloader would name it.
	source      mark.Source
	config      configKind
	stale, sent time.Time
}

// act does what a workload's timer was set for.
func (m *Machine) act(now time.Time, w *workload) {
	due := w.state == waiting && !now.Before(m.deadline(w))
	chore, hasChore := m.choreAt(w)
	switch {
	case w.mustRead == w.object.Version:
		m.read(now, w)
	case due && m.cleared(now, w):
		m.restart(now, w)
	case hasChore && !now.Before(chore):
		m.doChores(now, w)
	case !now.Before(w.rival.until) && m.recordOutdated(w):
		m.patch(&request{workload: w, purpose: toRecord}, m.recordPatch(w, nil))
	case m.evicting(w) && w.survey != nil:
		m.evictNext(now, w, w.survey)
	case m.evicting(w) && !now.Before(w.eviction.lookAt):
		m.surveyPods(w, toSurvey)
	case m.blind(w) && !now.Before(w.supervision.readAt):
		m.read(now, w)
	}
	w.survey = nil
	m.schedule(now, w)
}

func (m *Machine) restart(now time.Time, w *workload) {
	switch how := w.view.method; {
	case m.settings.DryRun:
		m.pretend(now, w)
	case how.makesJob():
		m.startJob(now, w)
	case how == byEviction && !w.survey.follows(w):
		m.surveyPods(w, toPrepare)
	case how == byEviction && len(w.survey.children) == 0 && w.view.hasPods():
		m.failed(now, &request{workload: w, purpose: toPrepare}, &port.Failure{Class: port.Refused, Message: "it has pods, but none with the labels " +
			w.view.podSelector + " has it for a controller, so there is nothing to evict; use the strategy rollout"})
	default:
		a := m.attempt(now, w)
		if how == byTemplate {
			a.trigger = newTrigger(now, w.view.generation)
		}
		if how == byEviction {
			a.after, a.journal.Evict = w.survey.after, w.survey.podList()
		}
		m.patch(&request{workload: w, purpose: toRestart}, m.restartPatch(now, w, a))
	}
}

// attempt begins a restart. The result is valid until the next one.
func (m *Machine) attempt(now time.Time, w *workload) *attempt {
	why := m.staleReason(w)
	a := attempt{
		version: w.object.Version, after: m.order.highest, reason: why + m.consequence(w),
		journal: m.journalAfter(now, w, why), stale: w.burst.first, sent: now,
	}
	if s := m.causeOf(w); s != nil {
		a.source, a.config = sourceOf(now, s), s.config.id.kind
	}
	m.decide(port.Debug, reasonRestarting, w, m.dueReason(w))
	m.warnOfUnfollowed(now, w)
	w.attempts = append(w.attempts[max(0, len(w.attempts)+1-maxAttempts):], a)
	return &w.attempts[len(w.attempts)-1]
}

// pretend moves on as if the workload had restarted.
func (m *Machine) pretend(now time.Time, w *workload) {
	why := m.staleReason(w)
	m.decide(port.Info, reasonWouldRestart, w, why)
	w.journal.Recent = m.journalAfter(now, w, why).Recent
	w.rollout.starts, w.burst = []span{{m.order.highest, m.order.highest}}, burst{}
	for _, s := range w.slots {
		s.staying, s.maybe = samples{}, samples{}
	}
	m.review(now, w, cause{restarted: true})
}

// flush restarts, as xing does when it exits, each workload that has had several changes in its window.
func (m *Machine) flush(now time.Time) {
	if !m.settings.asXing() || m.settings.MaxConcurrent > 0 {
		return
	}
	for _, w := range m.sortedWorkloads() {
		ready := w.inFlight == nil && w.mustRead != w.object.Version && w.view.method == byTemplate
		if w.state == waiting && w.burst.edits > 1 && ready && m.holdOn(now, w).reason == "" {
			m.restart(now, w)
			m.supervise(now, w)
		}
	}
}

// restarted takes a restart of the template that has landed, whether its answer, a watch or a read
// told of it, and whether this process or an earlier one sent it.
func (m *Machine) restarted(now time.Time, w *workload, when arrival) {
	a := w.findAttempt(func(a attempt) bool { return a.trigger == w.view.trigger })
	switch {
	case a != nil && m.order.comparable:
		when.from = min(max(when.from, a.after+1), when.to)
	case a != nil:
		when.from = a.after + 1
	}
	m.landed(now, w, a, cover{trigger: w.view.trigger, byTrigger: true}, when.span)
}

// restartRecorded is restarted, for one that shows only in the record.
func (m *Machine) restartRecorded(now time.Time, w *workload, when arrival) {
	a := w.findAttempt(func(a attempt) bool {
		return a.journal.Last.N == w.record.Last.N && a.journal.Last.At == w.record.Last.At && a.journal.Evict == w.record.Evict
	})
	if a != nil {
		when.from = min(a.after+1, when.to) // Pods that came after its survey stay.
	}
	m.landed(now, w, a, cover{}, when.span)
}

func (w *workload) findAttempt(match func(attempt) bool) *attempt {
	if i := slices.IndexFunc(w.attempts, match); i >= 0 {
		return &w.attempts[i]
	}
	return nil
}

// landed takes any restart. Another process made it if there is no attempt.
func (m *Machine) landed(now time.Time, w *workload, a *attempt, c cover, when span) {
	w.attempts, w.burst, w.eviction = nil, burst{}, eviction{}
	m.leaveGate(w)
	m.beginCover(w, c, when)
	m.beginSupervising(w)
	if a != nil {
		w.journal = a.journal
		m.announceRestart(now, w, a)
		return
	}
	if w.record != nil && w.record.Last.N > w.journal.Last.N {
		w.journal = w.record.trusted(now)
	}
	m.decide(port.Info, reasonRestartSeen, w, "another davit process made this restart")
}
