package restart

import (
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/port"
)

// maxAttempts bounds the restarts of unknown outcome that are remembered for one workload.
const maxAttempts = 8

// request is a read or write in flight.
type request struct {
	workload *workload
	version  string // that it was decided on
	read     bool
	record   string
	trigger  string // empty unless it is a restart
}

// attempt is a restart that was sent.
type attempt struct {
	trigger string
	after   position // everything up to here had happened before it was sent
	reason  string
}

// pause is a wait after a failure.
type pause struct {
	until   time.Time
	problem string
	warned  bool
}

// act does what a workload's timer was set for.
func (m *Machine) act(now time.Time, w *workload) {
	due := w.state == waiting && !now.Before(w.burst.deadline(&m.settings))
	switch {
	case w.mustRead == w.object.Version:
		m.send(&request{workload: w, read: true})
	case due && m.settings.DryRun:
		m.pretend(now, w)
	case due:
		trigger := newTrigger(now, w.view.generation)
		w.attempts = append(w.attempts[max(0, len(w.attempts)+1-maxAttempts):],
			attempt{trigger: trigger, after: m.order.highest, reason: m.staleReason(w) + caveatOf(w)})
		m.decide(port.Debug, reasonRestarting, w, m.dueReason(w))
		m.send(&request{workload: w, record: m.recordFor(w, trigger).encode(), trigger: trigger})
	case !now.Before(w.rival.until) && m.recordOutdated(w):
		m.send(&request{workload: w, record: m.recordFor(w, "").encode()})
	}
	m.schedule(now, w)
}

// pretend moves on as if the workload had restarted.
func (m *Machine) pretend(now time.Time, w *workload) {
	m.decide(port.Info, reasonWouldRestart, w, m.staleReason(w))
	w.rollout.starts, w.burst = []span{{m.order.highest, m.order.highest}}, burst{}
	for _, s := range w.slots {
		s.staying, s.maybe = samples{}, samples{}
	}
	m.review(now, w, cause{restarted: true})
}

func (m *Machine) send(r *request) {
	w := r.workload
	call := m.box.Call(w.ref, projectWorkload)
	r.version, w.inFlight, m.requests[call.ID] = w.object.Version, r, r
	if r.read {
		m.box.Add(port.Get{Call: call})
		return
	}
	w.wrote = r.record
	m.box.Add(port.Patch{Call: call, Body: patchBody(w.object, r)})
}

// patchBody holds the record, the trigger and the preconditions, so that all apply or none does.
func patchBody(object port.Object, r *request) []byte {
	type metadata struct {
		UID             types.UID         `json:"uid,omitempty"`
		ResourceVersion string            `json:"resourceVersion,omitempty"`
		Annotations     map[string]string `json:"annotations"`
	}
	type template struct {
		Metadata metadata `json:"metadata"`
	}
	type spec struct {
		Template template `json:"template"`
	}
	patch := struct {
		Metadata metadata `json:"metadata"`
		Spec     *spec    `json:"spec,omitempty"`
	}{Metadata: metadata{UID: object.UID, ResourceVersion: object.Version, Annotations: map[string]string{recordAnnotation: r.record}}}
	if r.trigger != "" {
		patch.Spec = &spec{template{metadata{Annotations: map[string]string{triggerAnnotation: r.trigger}}}}
	}
	body, _ := json.Marshal(patch) // Strings and maps of them cannot fail.
	return body
}

func (m *Machine) answered(now time.Time, r *request, in port.Answered) {
	w := r.workload
	w.inFlight = nil
	if m.workloads[w.id()] != w {
		return
	}
	switch {
	case in.Failure != nil:
		m.failed(now, r, in.Failure)
	case r.read && number(in.Object.Version) < number(r.version):
		// The storage has gone back to an earlier state, and a watch from a later version may just wait.
		w.mustRead = ""
		for _, s := range m.sources {
			s.Relist()
		}
	case r.read:
		w.mustRead = ""
		m.workloadChanged(now, w.ref.Resource, in.Object, m.order.sometime(m.watchedUpTo(w.ref), in.Object.Version), false)
	default:
		m.workloadChanged(now, w.ref.Resource, in.Object, m.order.next(in.Object.Version), false)
		m.written(now, r, in.Object)
	}
	if m.workloads[w.id()] == w {
		m.schedule(now, w)
	}
}

// written checks that the cluster kept what it accepted. Otherwise the write would repeat without end.
func (m *Machine) written(now time.Time, r *request, object port.Object) {
	v, _ := object.View.(*view)
	if v != nil && (object.Version == r.version || v.rawRecord != r.record || r.trigger != "" && v.trigger != r.trigger) {
		m.failed(now, r, &port.Failure{Class: port.Refused, Message: "the cluster accepted the patch but dropped " +
			"davit's annotations; let mutating webhooks and policies keep the annotations under davit.dev/"})
		return
	}
	r.workload.backoff.Reset()
	r.workload.pause = pause{}
}

func (m *Machine) failed(now time.Time, r *request, f *port.Failure) {
	w := r.workload
	if r.trigger != "" && f.Class != port.Unknown && len(w.attempts) > 0 {
		w.attempts = w.attempts[:len(w.attempts)-1] // It cannot have landed.
	}
	// A 404 may be a proxy's. Only the watch, or a list, ends the tracking of a workload.
	if !r.read && f.Class != port.Refused && f.Class != port.Throttled {
		w.mustRead = r.version
	}
	delay := w.backoff.Next(f)
	w.pause.until, w.pause.problem = now.Add(delay), f.Message
	m.explainFailure(now, w, f, delay)
}

// restarted takes a restart that has landed, whether its answer, a watch or a read told of it,
// and whether this process or an earlier one sent it.
func (m *Machine) restarted(now time.Time, w *workload, when arrival) {
	i := slices.IndexFunc(w.attempts, func(a attempt) bool { return a.trigger == w.view.trigger })
	reason := "another davit process made this restart"
	switch {
	case i >= 0 && m.order.comparable:
		reason, when.from = w.attempts[i].reason, min(max(when.from, w.attempts[i].after+1), when.to)
	case i >= 0:
		reason, when.from = w.attempts[i].reason, w.attempts[i].after+1
	}
	w.attempts, w.burst = nil, burst{}
	m.beginCover(w, cover{trigger: w.view.trigger, byTrigger: true}, when.span)
	if i < 0 {
		m.decide(port.Info, reasonRestartSeen, w, reason)
		return
	}
	m.box.Measure(m.metrics.restarts, 1, w.ref.Resource.Kind)
	m.announce(now, port.Info, reasonRestarted, w, reason)
}
