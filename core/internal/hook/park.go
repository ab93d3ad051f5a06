package hook

import (
	"slices"

	"github.com/davit-operator/davit/core/port"
)

// With retry for each object, the events of a failed run leave their queue, one task for each object.
// A later event for that object takes the place of the one that failed.

type objectKey struct {
	binding *binding
	objectName
}

func (t trigger) key() objectKey { return objectKey{t.binding, t.item.objectName} }

func (t trigger) aboutObject() bool { return t.event != "" && t.Group() == "" }

func aboutObjects(j *job) bool {
	return len(j.Monitors) == 0 && slices.ContainsFunc(j.Contexts, trigger.aboutObject)
}

// supersede is the one event that tells of both. The hook has not coped with the first.
func (t trigger) supersede(next trigger) trigger {
	switch {
	case t.event == added && next.event == modified:
		next.event, next.previous = added, nil
	case t.event == modified && next.event == modified:
		next.previous = t.previous
	}
	return next
}

func (m *Machine) joinParked(l *line, cause trigger) bool {
	t := l.parked[cause.key()]
	if t == nil || !cause.aboutObject() {
		return false
	}
	// A deletion stays, since the hook may have to clean up after the old object before it sees a new one.
	if held := t.Work.Contexts; len(held) == 1 && held[0].event == deleted {
		t.Work.Contexts = append(t.Work.Contexts, cause)
	} else {
		held[len(held)-1] = held[len(held)-1].supersede(cause)
	}
	return true
}

// park takes the running task's failure. What in it is about no single object stays, and is retried as usual.
func (m *Machine) park(l *line, problem string) {
	failed := l.Running()
	j, pause := failed.Work, m.Pause(failed.Failures+1)
	var rest []trigger
	for _, c := range j.Contexts {
		if !c.aboutObject() {
			rest = append(rest, c)
		} else if !m.joinParked(l, c) {
			t := m.runTask(j.hook, c)
			t.Work.alone, t.Failures, t.Problem = true, failed.Failures+1, problem
			l.parked[c.key()] = t
			l.unparks.Set(c.key(), m.now.Add(pause))
		}
	}
	l.Remove(func(t *task) bool {
		if t.Work.hook != j.hook || t.Work.kind != runHook {
			return false
		}
		var kept []trigger
		for _, c := range t.Work.Contexts {
			if !m.joinParked(l, c) {
				kept = append(kept, c)
			}
		}
		t.Work.Contexts = kept
		return len(kept) == 0
	})
	if j.Contexts = rest; len(rest) > 0 {
		m.retry(l, "HookFailed", problem)
	} else {
		l.Finish()
		m.box.Add(port.Note{Level: port.Error, Reason: "HookFailed", Until: m.now.Add(pause),
			Message: problem + "; trying each of its objects again in " + pause.String() + ", while others go on"})
	}
	l.recount(j.hook)
}

func (m *Machine) unpark(l *line) {
	for key := range l.unparks.Due(m.now) {
		l.Push(l.parked[key])
		delete(l.parked, key)
	}
}

func (l *line) dropParked(gone func(objectKey) bool) {
	for key := range l.parked {
		if gone(key) {
			l.unparks.Clear(key)
			delete(l.parked, key)
		}
	}
}
