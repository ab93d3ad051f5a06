package restart

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// The reasons in notes and Events. docs/restarts.md and docs/fleet.md list them.
const (
	reasonTracking     = "Tracking"
	reasonAdopted      = "Adopted"
	reasonReleased     = "Released"
	reasonStale        = "Stale"
	reasonIgnored      = "Ignored"
	reasonUndone       = "Undone"
	reasonCovered      = "Covered"
	reasonNotCovered   = "NotCovered"
	reasonMissing      = "ConfigMissing"
	reasonContested    = "RestartReverted"
	reasonOverwritten  = "RecordOverwritten"
	reasonRestarting   = "Restarting"
	reasonRestarted    = "Restarted"
	reasonRestartSeen  = "RestartSeen"
	reasonWouldRestart = "WouldRestart"
	reasonConflict     = "WriteConflict"
	reasonWriteFailed  = "WriteFailed"
	reasonWriteRefused = "WriteRefused"

	reasonInvalid          = "InvalidAnnotation"
	reasonAwaitingWindow   = "AwaitingWindow"
	reasonAwaitingWorkload = "AwaitingWorkload"
	reasonAwaitingTurn     = "AwaitingTurn"
	reasonAwaitingJob      = "AwaitingJob"
	reasonHeld             = "RestartHeld"
	reasonDamped           = "RestartDamped"
	reasonCycle            = "RestartCycle"
	reasonNotFollowed      = "NotFollowed"
	reasonFailed           = "RolloutFailed"
	reasonFinished         = "RolloutFinished"
	reasonEvicted          = "Evicted"
	reasonEvictionBlocked  = "EvictionBlocked"
	reasonResumed          = "Resumed"
)

// decision is the last one about a workload that is worth telling its owner.
type decision struct {
	at              time.Time
	reason, message string
}

// decide notes and counts a decision.
func (m *Machine) decide(level port.Level, reason string, w *workload, message string) port.Note {
	return m.note(w, port.Note{Level: level, Reason: reason, Object: w.ref, Message: message})
}

func (m *Machine) note(w *workload, note port.Note) port.Note {
	m.box.Add(note)
	m.box.Measure(m.metrics.decisions, 1, note.Reason)
	if w != nil && (note.Level > port.Debug || note.Reason == reasonIgnored) {
		w.decision = decision{m.now, note.Reason, note.Message}
	}
	return note
}

// wantsEvent leaves out Normal Events in xing's place, whose role allows none.
func (m *Machine) wantsEvent(note port.Note) bool {
	return !m.settings.DryRun && (note.Level >= port.Warning || !m.settings.asXing())
}

// announce is decide, with an Event on the workload.
func (m *Machine) announce(now time.Time, level port.Level, reason string, w *workload, message string) {
	if note := m.decide(level, reason, w, message); m.wantsEvent(note) {
		m.events.Emit(now, w.object, note)
	}
}

// announceOnce is announce, for what the next process may come across again.
func (m *Machine) announceOnce(now time.Time, level port.Level, reason string, w *workload, occasion, message string) {
	m.emitOnce(now, w.object, m.decide(level, reason, w, message), occasion)
}

func (m *Machine) emitOnce(now time.Time, object port.Object, note port.Note, occasion string) {
	if m.wantsEvent(note) {
		m.events.EmitOnce(now, object, note, occasion)
	}
}

// complain warns of each malformed annotation of a workload that it has not warned of yet.
func (m *Machine) complain(now time.Time, ref port.Ref, object port.Object) {
	problems, _ := object.View.(complaints)
	if v, ok := object.View.(*view); ok {
		problems = v.problems
	}
	for _, problem := range problems {
		if !slices.Contains(m.complained[object.UID], problem) {
			note := m.note(nil, port.Note{Level: port.Warning, Reason: reasonInvalid, Object: ref, Message: problem})
			m.emitOnce(now, object, note, problem)
		}
	}
	if len(problems) > 0 {
		m.complained[object.UID] = problems
	} else {
		delete(m.complained, object.UID)
	}
}

// announceRestart tells of a restart of ours that has landed.
func (m *Machine) announceRestart(now time.Time, w *workload, a *attempt) {
	kind := w.ref.Resource.Kind
	m.box.Measure(m.metrics.restarts, 1, kind)
	m.tally.restarted(now, w, a)
	if !m.settings.asReloader() {
		m.announce(now, port.Info, reasonRestarted, w, a.reason)
		return
	}
	note := m.decide(port.Info, reasonRestarted, w, a.reason)
	note.Reason, note.Message = "Reloaded", a.source.Event(kind, w.ref.Name)
	m.events.EmitFrom("reloader-"+reloaderResource(a.config), now, w.object, note)
	if r := m.settings.Peers.Reloader; r.Alerts {
		m.posts.Send(w.ref, a.source.Alert(r.Sink, r.Info, kind, w.ref.Name), 1)
	}
}

func (m *Machine) announceRefusal(now time.Time, w *workload, message string) {
	if !m.settings.asReloader() {
		m.announce(now, port.Error, reasonWriteRefused, w, message)
		return
	}
	note, kind := m.decide(port.Error, reasonWriteRefused, w, message), configMap
	if s := m.causeOf(w); s != nil {
		kind = s.config.id.kind
	}
	note.Reason, note.Message = "ReloadFail", mark.FailureEvent(w.ref.Resource.Kind, w.ref.Namespace, w.ref.Name, message)
	m.events.EmitFrom("reloader-"+reloaderResource(kind), now, w.object, note)
}

// reloaderResource is what Reloader watches for configs of the kind.
func reloaderResource(kind configKind) string {
	if kind == providerClass {
		return podStatuses.Plural
	}
	return kind.resource().Plural
}
