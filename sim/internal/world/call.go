package world

import (
	"time"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
	"github.com/davit-operator/davit/sim/internal/scenario"
)

// call is a request of the operator on its way.
type call struct {
	process *process
	request port.Request
	fault   scenario.Fault // zero if none has hit it
	// denied says that the fault is a gap in the RBAC rules.
	denied    bool
	cancelled bool
	stream    *stream // that it has opened
	hook      string  // whose run it is part of
	hangs     bool    // as a probe
}

func isWrite(request port.Request) bool {
	switch request.(type) {
	case port.Get, port.List, port.Watch, port.Resolve, port.Run, port.Exec, port.Helm:
		return false
	}
	return true
}

func (w *world) issue(p *process, request port.Request) {
	c := &call{process: p, request: request, denied: w.denied(verbOf(request), w.keyOf(request.Header().Target).Kind)}
	if isHooks(request) {
		c.hook = p.hookBehind(request)
	}
	served := w.hooks.serving
	switch {
	case c.denied:
		c.fault.Error = scenario.Forbidden
	case served == nil:
		c.fault = w.matchFault(p, request)
	}
	if served != nil && c.hook != "" {
		served.calls = append(served.calls, c)
		return
	}
	w.witnessRequest(c)
	if c.fault.Error == scenario.LandsAfterCrash {
		w.WakeAt(w.now, func() {
			w.late = append(w.late, c)
			w.crash(p, ", with that request still on its way")
		})
		return
	}
	p.calls[request.Header().ID] = c
	w.schedule(c)
}

func (w *world) schedule(c *call) {
	count := &w.inFlight
	if isLease(c.request) {
		count = &w.leaseCalls
	}
	*count++
	w.WakeAt(w.now.Add(c.fault.Delay), func() {
		*count--
		delete(c.process.calls, c.request.Header().ID)
		w.carryOut(c)
	})
}

// cancel closes watches, and drops the requests that are not on the wire. A write that a fault delays is, and still lands.
func (w *world) cancel(p *process, id port.ID) {
	meant := func(other port.ID) bool { return other == id || id == port.ID{Owner: other.Owner} }
	for other, c := range p.calls {
		c.cancelled = c.cancelled || meant(other)
	}
	before := len(p.streams)
	p.dropStreams(func(s *stream) bool { return meant(s.request.ID) })
	p.watches = max(p.watches-(before-len(p.streams)), 0)
}

// landLateWrites lets a crashed process's writes through once its successor has listed everything,
// which is when they are hardest to cope with. It reports whether there were any.
func (w *world) landLateWrites() bool {
	if len(w.late) == 0 || w.process == nil || w.process.driver.NotReady() != "" {
		return false
	}
	for _, c := range w.late {
		w.schedule(c)
	}
	w.late = nil
	return true
}

func (w *world) carryOut(c *call) {
	p, write := c.process, isWrite(c.request)
	alive := !p.ended || p.draining(w.now) && (write || isLease(c.request) || c.hook != "")
	switch {
	case c.fault.Error == scenario.CrashBefore:
		w.crash(p, " before that request is sent")
		return
	case !alive && !write, c.cancelled && (!write || c.fault.Delay == 0):
		return
	case !alive:
		w.record(Entry{Kind: Fault, Object: w.subjectOf(c.request), Text: aRequest(c.request) + " of the ended process reaches the API server"})
	case c.cancelled && !isLease(c.request):
		w.reach("write landed after it was given up")
		w.record(Entry{Kind: Fault, Object: w.subjectOf(c.request), Text: aRequest(c.request) + " that " + p.title() + " has given up reaches the API server"})
	}
	var reply port.Reply
	var takes time.Duration
	if probe, ok := c.request.(port.Exec); ok {
		reply, takes = w.probe(c, probe)
	} else if isHooks(c.request) {
		reply, takes = w.sendForHook(c)
	} else {
		reply = w.send(c)
	}
	if !alive && reply.Failed() == nil {
		w.reach("write landed after a crash")
	}
	if c.fault.Error == scenario.CrashAfter {
		w.crash(p, " before it sees the answer")
	}
	// The seed decides whether an answer or its echo on the watch arrives first.
	// Renewals draw nothing, so that skipping them changes nothing.
	answer := func() {
		w.WakeAt(w.now.Add(takes), func() { w.answer(c, reply) })
	}
	if write && !isLease(c.request) && w.random.IntN(2) == 0 {
		defer answer()
	} else {
		answer()
	}
	if c.stream != nil && !c.stream.closed {
		w.replay(c.stream)
	}
	w.absorbWrites(p)
}

func (w *world) answer(c *call, reply port.Reply) {
	if _, ran := reply.(port.Ran); ran && c.process.stopping && w.now.After(c.process.stopped.Add(hookGrace)) {
		return
	}
	c.process.answering = c.hook
	w.deliver(c.process, reply)
	c.process.answering = ""
}

// send runs the production adapter against the backend.
func (w *world) send(c *call) port.Reply {
	w.sending = c
	if w.hooks.writes != nil {
		w.clock.Now() // A look-up of a kind reads it, and so sets it, which would end a time-out that began earlier.
	}
	w.backend.Inject(injection(c))
	defer w.backend.Inject(nil)
	var reply port.Reply
	if watch, ok := c.request.(port.Watch); ok {
		c.stream, reply = w.open(c.process, watch)
	} else {
		w.hooks.errands.During(func() { reply = c.process.driver.Do(w.ctx, c.request) })
	}
	if w.sending = c; !isHooks(c.request) {
		w.noteOutcome(c, reply.Failed())
		w.witnessOutcome(c, reply.Failed())
	}
	w.abort(w.backend.Sync())
	return reply
}

func (w *world) noteOutcome(c *call, f *port.Failure) {
	_, watches := c.request.(port.Watch)
	_, evicts := c.request.(port.Evict)
	_, posts := c.request.(port.Post)
	switch {
	case isLease(c.request) && f != nil:
		w.stir()
	case isLease(c.request) && isWrite(c.request):
		w.renewals++
	case f == nil || watches || posts || f.Class == port.NotFound && !isWrite(c.request):
	case c.denied, evicts && f.Class == port.Throttled && c.fault.Error == "":
		w.refused = true // The operator is in step, and no healing will help it.
	default:
		w.beginTrouble(false)
		w.retrying, w.refused = true, w.refused || f.Class == port.Refused && c.fault.Error == ""
	}
}

func (w *world) absorbWrites(p *process) {
	seq := w.seq
	for _, change := range w.backend.State().Log[w.logged:] {
		if seq++; !change.Background && change.Hook == "" && change.Key.Kind != kinds.Lease {
			w.run.Writes = append(w.run.Writes, judge.Write{Moment: model.Moment{Seq: seq, Time: w.now}, Key: change.Key, Settings: p.settings})
		}
	}
	w.absorb(model.Operator)
}
