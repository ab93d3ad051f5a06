package hook

import (
	"fmt"
	"slices"

	"github.com/davit-operator/davit/core/port"
)

const (
	// maxCallsRunning bounds the processes for one hook's webhooks, so that one that hangs keeps no other waiting.
	maxCallsRunning = 16
	// maxCalls bounds the calls that wait or run, for all hooks.
	maxCalls = 1000
)

// asked takes a call of a webhook. It passes every queue by, but not the hook's limit on its rate.
func (m *Machine) asked(in port.Asked) {
	i := slices.IndexFunc(m.hooks, func(h *hook) bool { return h.Name == in.Hook })
	problem := ""
	switch {
	case i < 0 || in.Binding < 0 || in.Binding >= len(m.hooks[i].bindings) || !m.hooks[i].bindings[in.Binding].isWebhook():
		problem = fmt.Sprintf("%q has no such webhook", in.Hook)
	case m.settings.DryRun:
		problem = in.Hook + " is not run in a dry run"
	case len(m.calls) >= maxCalls:
		problem = fmt.Sprintf("%s is not run, since %d calls of webhooks wait already", in.Hook, maxCalls)
		m.box.Notef(port.Error, "BacklogFull", port.Ref{}, "%s", problem)
	}
	if problem != "" {
		m.box.Add(port.Respond{Token: in.Token, Problem: problem})
		return
	}
	h := m.hooks[i]
	cause := trigger{binding: h.bindings[in.Binding]}
	r := &run{hook: h, first: cause, triggers: []trigger{cause}, call: &in}
	m.calls[in.Token] = r
	if at := h.bucket.Take(m.now); at.After(m.now) {
		m.pauses.Set(r, at)
		return
	}
	m.admit(r)
}

func (m *Machine) admit(r *run) {
	m.waiting = append(m.waiting, r)
	m.startCalls()
}

// startCalls starts those that need wait no longer.
func (m *Machine) startCalls() {
	m.waiting = slices.DeleteFunc(m.waiting, func(r *run) bool {
		if r.hook.calls >= maxCallsRunning || !m.stopped && r.awaitsSnapshots() {
			return false
		}
		r.hook.calls++
		m.launch(r)
		return true
	})
}

// awaitsSnapshots holds an admission call while its snapshots are being listed, since empty ones could
// let through what should be denied. A conversion never waits: that list may need it.
func (r *run) awaitsSnapshots() bool {
	b := r.first.binding
	return b.Admission != nil && slices.ContainsFunc(b.shows, func(mon *monitor) bool { return mon.awaitedForAdmission() && mon.failure() == "" })
}

func (m *Machine) respond(r *run, problem string) {
	answer := port.Respond{Token: r.call.Token, Problem: problem}
	if problem == "" {
		answer.Response = r.output.response
	}
	m.box.Add(answer)
	m.endCall(r)
}

// abandoned ends the run for a call whose caller has gone. Patches that have begun are finished.
func (m *Machine) abandoned(token uint64) {
	r := m.calls[token]
	if r == nil || r.output != nil {
		return
	}
	if r.began.IsZero() {
		r.hook.bucket.Return()
	} else {
		m.measureRun(r, true, false)
		m.box.Notef(port.Error, "HookFailed", port.Ref{}, "%s was ended, since the API server waits no longer; make it faster, or raise timeoutSeconds", r.hook.Name)
	}
	m.cancel(r)
	m.waiting = slices.DeleteFunc(m.waiting, func(other *run) bool { return other == r })
	m.endCall(r)
}

func (m *Machine) endCall(r *run) {
	if delete(m.calls, r.call.Token); r.began.IsZero() {
		return
	}
	r.hook.calls--
	m.startCalls()
}
