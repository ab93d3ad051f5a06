// Package leader elects one process on a Lease, by the rules of client-go's Lease lock, so that
// programs which use that can compete for the same one.
//
// It compares no timestamp in the Lease with the time. A standby waits from when it saw the record
// change, and a leader counts from when it sent its renewal, so only the clocks' rates must agree.
package leader

import (
	"cmp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/internal/timer"
	"github.com/davit-operator/davit/core/port"
)

// Name is the owner in the machine's request IDs.
const Name = "leader"

const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
	// patience is how long a request may take. Renewals that took longer could not keep a term anyway.
	patience = renewDeadline / 2
)

// Settings name the Lease and the candidate.
type Settings struct {
	Namespace, Lease, Identity string
	// Optional lets the process act alone if RBAC has never let it see the Lease.
	Optional bool
}

type role uint8

const (
	standby role = iota
	leader
	alone
	retired
)

// Machine implements [port.Machine]. After [port.Stop] a leader goes on renewing until [Machine.Release].
type Machine struct {
	settings Settings
	ref      port.Ref
	box      *outbox.Box

	role      role
	term      int
	claim     claim     // the latest that it sent
	deadline  time.Time // of the term
	stopped   bool
	releasing bool
	steady    bool

	stored    *coordinationv1.Lease     // nil if it does not exist
	record    *coordinationv1.LeaseSpec // the latest seen, which outlasts the object
	changed   time.Time                 // when that was first seen
	announced string                    // the holder in the last note

	request   port.Request // in flight, or nil
	sent      time.Time    // of the latest request
	next      time.Time    // of the next one, while none is in flight
	reread    bool         // the next one is a read
	conflicts int          // in a row
	watch     port.ID      // zero if there is none
	watching  bool
	mustPoll  bool

	problem, reported string
}

const starting = "starting"

// New returns a machine that waits for [port.Start].
func New(settings Settings) *Machine {
	return &Machine{
		settings: settings, box: outbox.New(Name), problem: starting, reported: starting,
		ref: port.Ref{Resource: leases(), Namespace: settings.Namespace, Name: settings.Lease},
	}
}

// Term numbers the present time in office, from 1. It is 0 while the process must not act.
// It is as of the last Step, so any input should come here first.
func (m *Machine) Term() int {
	if m.role == leader && !m.releasing || m.role == alone {
		return m.term
	}
	return 0
}

// Releasing reports whether the process has given its last term up of its own accord.
func (m *Machine) Releasing() bool { return m.releasing }

// Holder is the identity last seen in the Lease, or empty.
func (m *Machine) Holder() string {
	if m.record == nil {
		return ""
	}
	return claimOf(m.record).holder
}

// Step implements [port.Machine]. It takes the replies to other machines too, as a sign of the time.
func (m *Machine) Step(now time.Time, in port.Input) []port.Effect {
	if steady, ok := in.(port.Steady); ok {
		m.setSteady(now, !steady.Over)
	}
	if m.role == leader && !m.steady && !now.Before(m.deadline) {
		m.depose(now, "could not renew it within "+renewDeadline.String())
	}
	switch in := in.(type) {
	case port.Start:
		m.read(now)
	case port.Stop:
		m.stop()
	case port.Tick:
		m.tick(now)
	case port.Answered:
		if m.request != nil && in.ID == m.request.Header().ID {
			m.answered(now, in)
		}
	case port.Reply:
		if in.ReplyTo() == m.watch {
			m.watched(now, in)
		}
	}
	return m.drain()
}

// Release ends the term, and frees the Lease for a standby. It follows [port.Stop].
func (m *Machine) Release(now time.Time) []port.Effect {
	if m.role == leader && !m.releasing {
		if m.releasing = true; m.request == nil {
			m.proceed(now)
		}
	}
	return m.drain()
}

func (m *Machine) drain() []port.Effect {
	if m.problem != m.reported {
		m.reported = m.problem
		m.box.Add(port.Readiness{Problem: m.problem})
	}
	return m.box.Drain()
}

func (m *Machine) stop() {
	m.stopped = true
	// A claim that is on its way may win, and must then be given back.
	if _, reading := m.request.(port.Get); m.role == standby && (m.request == nil || reading) {
		m.retire()
	}
}

func (m *Machine) retire() {
	m.role = retired
	m.abandon()
	m.closeWatch()
}

func (m *Machine) tick(now time.Time) {
	switch at, ok := m.NextWake(); {
	case !ok || now.Before(at):
	case m.request != nil:
		verb := m.request.Verb()
		m.abandon()
		m.failed(now, &port.Failure{Class: port.Unknown,
			Message: "cannot " + verb + " " + m.ref.String() + ": no answer within " + patience.String() + "; check the API server and the way to it"})
	default:
		m.proceed(now)
	}
}

// setSteady moves every time on by the whole periods that were skipped, so that each keeps its phase.
func (m *Machine) setSteady(now time.Time, steady bool) {
	if m.steady && !steady {
		last := m.sent
		if m.watching {
			last = m.changed
		}
		skipped := now.Sub(last).Truncate(retryPeriod)
		for _, t := range []*time.Time{&m.sent, &m.next, &m.changed, &m.deadline} {
			*t = t.Add(skipped)
		}
	}
	m.steady = steady
}

// NextWake implements [port.Machine].
func (m *Machine) NextWake() (time.Time, bool) {
	if m.steady || m.role == alone || m.role == retired || m.sent.IsZero() {
		return time.Time{}, false
	}
	var first timer.Earliest
	first.Add(m.deadline, m.role == leader)
	first.Add(m.sent.Add(patience), m.request != nil)
	first.Add(m.next, m.request == nil)
	return first.At, first.OK
}

// Busy implements [port.Machine]. Neither renewing nor standing by is work.
func (m *Machine) Busy() int { return len(m.Pending()) }

// Pending implements [port.Machine].
func (m *Machine) Pending() []port.Work {
	switch {
	case m.role == leader && m.releasing:
		return []port.Work{{Object: m.ref, Message: "is being released"}}
	case m.role == standby && m.problem != "":
		return []port.Work{{Object: m.ref, Message: "is out of reach: " + cmp.Or(m.failure(), "it waits for an answer")}}
	}
	return nil
}

func (m *Machine) failure() string {
	if m.problem == starting {
		return ""
	}
	return m.problem
}
