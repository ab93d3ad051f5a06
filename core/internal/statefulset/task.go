package statefulset

import (
	"cmp"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
)

// task is one line of decisions, with one request in flight at most. Its act decides from the cache
// and makes the next request, if any. It is called again after each answer, and whenever it is woken.
type task struct {
	about port.Ref
	scope *scope // nil for the job's own tasks
	act   func()
	// failed, if set, hears of each failure, and may put resume off further.
	failed func(*port.Failure)

	inFlight, ended bool
	backoff         retry.Backoff
	resume          time.Time // after a failure
	problem         string    // that failure
	reason          string    // for the time that it is due, if it has chosen one
	rehearsed       string    // what a dry run last said

	// fresh holds the reads that the next write may rest on.
	fresh map[port.Ref]reading
	// doubt is an object that a request may have changed, and so must be read before the next decision.
	doubt *place
}

type place struct {
	source *source
	name   string
}

// reading is an object as a Get found it. It is zero for an absent one.
type reading struct {
	version string
	whole   *unstructured.Unstructured
}

// wholeView is a projection with the object that it was made from.
type wholeView struct {
	port.View
	whole *unstructured.Unstructured
}

func (t *task) waitsFor() string {
	switch {
	case t.inFlight:
		return "waits for an answer"
	case t.problem != "":
		return "will try again: " + t.problem
	}
	return cmp.Or(t.reason, "is due")
}

// wake has the task decide on the next tick, or when its pause is over.
func (m *Machine) wake(t *task) { m.wakeAt(t, m.now, "") }

func (m *Machine) wakeAt(t *task, at time.Time, reason string) {
	if t.inFlight || t.ended || m.stopped || t.scope != nil && !t.scope.listed {
		return
	}
	if t.resume.After(at) {
		at = t.resume
	}
	t.reason, m.tasks[t] = reason, struct{}{}
	m.due.Set(t, at)
}

// hasten ends a pause, since what failed is no longer what is wanted.
func (m *Machine) hasten(t *task) {
	t.recover()
	m.wake(t)
}

func (t *task) recover() {
	t.backoff.Reset()
	t.resume, t.problem = time.Time{}, ""
}

func (m *Machine) end(t *task) {
	t.ended = true
	m.due.Clear(t)
	delete(m.tasks, t)
}

func (m *Machine) run(t *task) {
	delete(m.tasks, t)
	if t.doubt != nil {
		m.read(t, t.doubt.source, t.doubt.name)
		return
	}
	failures := t.backoff.Failures()
	if t.act(); !t.inFlight && t.backoff.Failures() == failures {
		t.fresh = nil
		t.recover()
	}
}

// send makes a request for the task, and wakes it after the handler has had the reply.
func (m *Machine) send(t *task, request port.Request, handle func(port.Reply)) {
	m.await(t, request, func(reply port.Reply) {
		handle(reply)
		m.wake(t)
	})
}

// await is send for a handler that says itself what comes next.
func (m *Machine) await(t *task, request port.Request, handle func(port.Reply)) {
	t.inFlight, m.tasks[t] = true, struct{}{}
	m.due.Clear(t)
	m.requests[request.Header().ID] = func(reply port.Reply) {
		t.inFlight = false
		delete(m.tasks, t)
		if !m.stopped && (t.scope == nil || !t.scope.closed) {
			handle(reply)
		}
	}
	m.box.Add(request)
}

func (m *Machine) fail(t *task, f *port.Failure) {
	t.resume, t.problem, t.fresh = m.now.Add(t.backoff.Next(f)), f.Message, nil
	if t.failed != nil && !t.ended {
		t.failed(f)
	}
	level := port.Warning
	if (f.Class == port.Conflict || f.Class == port.NotFound) && t.backoff.Failures() <= racesTolerated {
		level = port.Debug
	}
	m.box.Notef(level, reasonRequestFailed, t.about, "%s; deciding again in %s", f.Message, t.resume.Sub(m.now))
	m.wake(t)
}

// racesTolerated is how many races with other writers a task may lose in a row before that is worth a warning.
const racesTolerated = 4

func (m *Machine) read(t *task, s *source, name string) {
	project, before := s.project, s.known[name].UID
	call := m.box.Call(s.ref(name), func(object runtime.Object) port.View {
		whole, _ := object.DeepCopyObject().(*unstructured.Unstructured)
		return wholeView{project(object), whole}
	})
	call.Raw = true
	m.send(t, port.Get{Call: call}, func(reply port.Reply) {
		in, _ := reply.(port.Answered)
		var found reading
		switch v, _ := in.Object.View.(wholeView); {
		case in.Failure == nil:
			found, in.Object.View = reading{in.Object.Version, v.whole}, v.View
			s.answered(in.Object)
		case in.Failure.Class != port.NotFound:
			m.fail(t, in.Failure)
			return
		case s.known[name].UID == before:
			s.remove(name)
		}
		if t.doubt = nil; t.fresh == nil {
			t.fresh = map[port.Ref]reading{}
		}
		t.fresh[call.Target] = found
	})
}

// confirmed reports whether the cache is known to be up to date about an object. If not, it reads it.
func (m *Machine) confirmed(t *task, s *source, name string) bool {
	_, cached := s.known[name]
	if r, ok := t.fresh[s.ref(name)]; ok && (r.version != "" || !cached) {
		return true
	}
	m.read(t, s, name)
	return false
}

// edit changes an object as the cache has it, and keeps every field that change leaves alone.
// That takes a read first, after which the task decides again, and so comes back here.
func (m *Machine) edit(t *task, s *source, name string, change func(*unstructured.Unstructured), done func()) {
	switch r, ok := t.fresh[s.ref(name)]; {
	case !ok || r.whole == nil:
		m.read(t, s, name)
	case r.version != s.known[name].Version:
		m.fail(t, &port.Failure{Class: port.Conflict, Message: s.ref(name).String() + " changed while it was being read"})
	default:
		change(r.whole)
		m.write(t, s, port.Update{Call: m.rawCall(s, name), Object: r.whole}, func(port.Object) { done() })
	}
}

func (m *Machine) rawCall(s *source, name string) port.Call {
	call := m.box.Call(s.ref(name), s.project)
	call.Raw = true
	return call
}

// write sends a request that changes an object of the source, and gives done the result if it is known to have succeeded.
func (m *Machine) write(t *task, s *source, request port.Request, done func(port.Object)) {
	// The owner's existence is the only evidence that one write does not use up.
	maps.DeleteFunc(t.fresh, func(ref port.Ref, _ reading) bool { return ref.Resource != Resource })
	target := &place{s, request.Header().Target.Name}
	m.send(t, request, func(reply port.Reply) {
		in, _ := reply.(port.Answered)
		if f := in.Failure; f != nil {
			if f.Class != port.Refused && f.Class != port.Throttled {
				t.doubt = target
			}
			m.fail(t, f)
			return
		}
		t.recover()
		if _, deletes := request.(port.Delete); deletes {
			t.doubt = target
		} else {
			s.answered(in.Object)
		}
		done(in.Object)
	})
}

// rehearses reports whether this is a dry run, which says once what the task would do.
func (m *Machine) rehearses(t *task, what string) bool {
	if m.settings.DryRun && t.rehearsed != what {
		t.rehearsed = what
		m.box.Notef(port.Info, reasonDryRun, t.about, "would %s", what)
	}
	return m.settings.DryRun
}
