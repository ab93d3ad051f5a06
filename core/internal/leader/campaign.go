package leader

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/core/port"
)

// proceed sends the request that is due.
func (m *Machine) proceed(now time.Time) {
	switch {
	case m.reread:
		m.read(now)
	case m.releasing:
		m.write(now, claim{transitions: m.claim.transitions, acquired: now.UnixMicro()})
	case m.role == leader:
		m.write(now, m.claim)
	default:
		m.acquire(now)
	}
}

func (m *Machine) send(now time.Time, request port.Request) {
	m.closeWatch()
	m.request, m.sent, m.reread = request, now, false
	m.box.Add(request)
}

func (m *Machine) abandon() {
	if m.request != nil {
		m.box.Add(port.Cancel{ID: m.request.Header().ID})
		m.request = nil
	}
}

func (m *Machine) read(now time.Time) { m.send(now, port.Get{Call: m.box.Call(m.ref, project)}) }

func (m *Machine) acquire(now time.Time) {
	m.claim = claim{holder: m.settings.Identity, acquired: now.UnixMicro()}
	if m.record != nil {
		m.claim.transitions = claimOf(m.record).transitions + 1
	}
	m.write(now, m.claim)
}

func (m *Machine) write(now time.Time, c claim) {
	call := m.box.Call(m.ref, project)
	if m.stored == nil {
		object := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: m.ref.Namespace, Name: m.ref.Name}}
		c.writeTo(&object.Spec, now)
		m.send(now, port.Create{Call: call, Object: object})
		return
	}
	object := m.stored.DeepCopy()
	c.writeTo(&object.Spec, now)
	m.send(now, port.Update{Call: call, Object: object})
}

func (m *Machine) answered(now time.Time, in port.Answered) {
	_, isRead := m.request.(port.Get)
	_, isUpdate := m.request.(port.Update)
	m.request = nil
	view, _ := in.Object.View.(lease)
	switch f := in.Failure; {
	case isRead && (f == nil || f.Class == port.NotFound):
		m.see(now, view.Lease)
		m.decide(now)
	case f == nil:
		m.written(now, view.Lease)
	case f.Class == port.Conflict || isUpdate && f.Class == port.NotFound:
		m.overtaken(now)
	default:
		m.failed(now, f)
	}
}

// see takes the Lease as it now stands, or nil if there is none.
func (m *Machine) see(now time.Time, stored *coordinationv1.Lease) {
	if m.stored = stored; stored == nil {
		return
	}
	if m.record == nil && claimOf(&stored.Spec).holder == m.settings.Identity && m.claim == (claim{}) {
		m.claim = claimOf(&stored.Spec) // of the process that this one replaces in its pod
	}
	if m.record == nil || !equality.Semantic.DeepEqual(m.record, &stored.Spec) {
		m.record, m.changed = &stored.Spec, now
	}
}

// decide acts on what has just been seen.
func (m *Machine) decide(now time.Time) {
	ours := m.record != nil && claimOf(m.record) == m.claim
	switch {
	case m.releasing && (!ours || m.stored == nil):
		m.retire()
	case m.role == leader && !ours:
		m.depose(now, "it has been taken away")
		if m.role == standby {
			m.decide(now)
		}
	case m.role == leader || ours || m.Holder() == "" || !now.Before(m.expiry()):
		m.reread = false
		m.proceed(now)
	default:
		m.standBy()
	}
}

// expiry is when the holder's time is up. Deleting the Lease does not bring it forward,
// since the holder may be acting still.
func (m *Machine) expiry() time.Time { return m.changed.Add(lifeOf(m.record)) }

func (m *Machine) standBy() {
	m.reached()
	if holder := m.Holder(); holder != m.announced {
		m.announced = holder
		if holder == m.settings.Identity {
			m.box.Notef(port.Warning, "StandingBy", m.ref, "is held by another process that calls itself %s too; give each its own identity", holder)
		} else {
			m.box.Notef(port.Info, "StandingBy", m.ref, "is held by %s", holder)
		}
	}
	if m.watch == (port.ID{}) && !m.mustPoll && m.stored != nil {
		call := m.box.Call(m.ref, project)
		m.watch = call.ID
		m.box.Add(port.Watch{Call: call, From: m.stored.ResourceVersion})
	}
	m.plan()
}

// plan sets a standby's next request: the claim when the holder's time is up, or before that a poll.
func (m *Machine) plan() {
	m.next, m.reread = m.expiry(), false
	if poll := m.sent.Add(retryPeriod); !m.watching && poll.Before(m.next) {
		m.next, m.reread = poll, true
	}
}

func (m *Machine) written(now time.Time, stored *coordinationv1.Lease) {
	first, previous := m.role == standby, m.Holder()
	m.see(now, stored)
	m.reached()
	if m.releasing && m.Holder() == "" {
		m.box.Notef(port.Info, "LeaseReleased", m.ref, "is free for the next leader")
		m.retire()
		return
	}
	m.deadline, m.next = m.sent.Add(renewDeadline), m.sent.Add(retryPeriod)
	switch {
	case first && m.stopped:
		m.role, m.releasing = leader, true
	case first && !now.Before(m.deadline): // The process was frozen, and others may have moved on.
		m.read(now)
	case first:
		m.role, m.term, m.announced = leader, m.term+1, ""
		m.box.Notef(port.Info, "Elected", m.ref, "is held by this process, %s, since %s", m.settings.Identity, m.vacancy(previous))
	}
	if m.releasing {
		m.proceed(now)
	}
}

func (m *Machine) vacancy(previous string) string {
	switch previous {
	case "":
		return "it was free"
	case m.settings.Identity:
		return "it still had that name"
	}
	return previous + " has stopped renewing it"
}

// overtaken reads again after someone else's write: at once, unless that keeps happening.
func (m *Machine) overtaken(now time.Time) {
	m.conflicts++
	m.next, m.reread = m.sent.Add(retryPeriod), true
	switch {
	case m.stopped && m.role == standby, m.releasing && m.conflicts > 1:
		m.retire()
	case m.conflicts == 1:
		m.read(now)
	}
}

func (m *Machine) failed(now time.Time, f *port.Failure) {
	switch {
	case m.releasing:
		m.box.Notef(port.Warning, "LeaseFailed", m.ref, "%s; the next leader must wait until it runs out", f.Message)
		m.retire()
	case m.stopped && m.role == standby:
		m.retire()
	case f.Denied && m.settings.Optional && m.record == nil:
		m.role, m.term, m.problem = alone, 1, ""
		m.box.Notef(port.Warning, "ActingAlone", m.ref, "%s; until then there is no leader election, so run one replica only", f.Message)
	default:
		if m.failure() == "" {
			m.box.Notef(port.Error, "LeaseFailed", m.ref, "%s; trying again every %s", f.Message, retryPeriod)
		}
		// If a leader's write did land, its next one conflicts, and it reads then.
		m.problem, m.next, m.reread = f.Message, m.sent.Add(retryPeriod), m.role == standby
		if m.next.Before(now) {
			m.next = now
		}
	}
}

func (m *Machine) reached() {
	if m.failure() != "" {
		m.box.Notef(port.Info, "LeaseRecovered", m.ref, "is within reach again")
	}
	m.problem, m.conflicts = "", 0
}

func (m *Machine) depose(now time.Time, why string) {
	if !m.releasing {
		m.box.Notef(port.Warning, "Deposed", m.ref, "this process stops its work and stands by: %s", why)
	}
	m.abandon()
	m.role, m.next, m.reread = standby, now, true
	if m.stopped {
		m.retire()
	}
}
