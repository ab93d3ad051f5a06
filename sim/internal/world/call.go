package world

import (
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/model"
	"github.com/davit-operator/davit/sim/internal/scenario"
)

// call is a request of the operator on its way.
type call struct {
	process *process
	request port.Request
	fault   scenario.Fault // zero if none has hit it
}

func isWrite(request port.Request) bool {
	switch request.(type) {
	case port.Get, port.List, port.Watch:
		return false
	}
	return true
}

func (w *world) issue(p *process, request port.Request) {
	c := &call{process: p, request: request, fault: w.matchFault(request)}
	w.witnessRequest(p, request)
	if c.fault.Error == scenario.LandsAfterCrash {
		w.WakeAt(w.now, func() {
			w.late = append(w.late, c)
			w.crashOf(c, ", with that request still on its way")
		})
		return
	}
	w.schedule(c)
}

func (w *world) schedule(c *call) {
	w.inFlight++
	w.WakeAt(w.now.Add(c.fault.Delay), func() {
		w.inFlight--
		w.carryOut(c)
	})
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

func (w *world) crashOf(c *call, how string) {
	c.process.stopping = false // Even one that is draining takes no more answers.
	if c.process == w.process {
		w.crash(how)
	}
}

func (w *world) carryOut(c *call) {
	alive := c.process == w.process || c.process.draining(w.now) && isWrite(c.request)
	switch {
	case c.fault.Error == scenario.CrashBefore:
		w.crashOf(c, " before that request is sent")
		return
	case !alive && !isWrite(c.request):
		return
	case !alive:
		w.record(Entry{Kind: Fault, Object: subjectOf(c.request), Text: "a " + c.request.Verb() + " of the ended process reaches the API server"})
	}
	reply := w.send(c)
	if !alive && reply.Failed() == nil {
		w.reach("write landed after a crash")
	}
	if c.fault.Error == scenario.CrashAfter {
		w.crashOf(c, " before it sees the answer")
	}
	// The seed decides whether an answer or its echo on the watch arrives first.
	answer := func() {
		w.WakeAt(w.now, func() { w.deliver(c.process, reply) })
	}
	if isWrite(c.request) && w.random.IntN(2) == 0 {
		defer answer()
	} else {
		answer()
	}
	if _, opened := reply.(port.Opened); opened && c.process == w.process {
		w.replay(c.process.streams[len(c.process.streams)-1])
	}
	w.absorbWrites(c.process)
}

// send runs the production adapter against the backend.
func (w *world) send(c *call) port.Reply {
	w.backend.Inject(injection(c))
	defer w.backend.Inject(nil)
	var reply port.Reply
	if watch, ok := c.request.(port.Watch); ok {
		reply = w.open(c.process, watch)
	} else {
		reply = c.process.driver.Do(w.ctx, c.request)
		if f := reply.Failed(); f != nil && (f.Class != port.NotFound || isWrite(c.request)) {
			w.beginTrouble(false)
			w.retrying, w.refused = true, w.refused || f.Class == port.Refused && c.fault.Error == ""
		}
	}
	w.abort(w.backend.Sync())
	return reply
}

func (w *world) absorbWrites(p *process) {
	seq := w.seq
	for _, change := range w.backend.State().Log[w.logged:] {
		if seq++; !change.Background {
			w.run.Writes = append(w.run.Writes, judge.Write{Moment: model.Moment{Seq: seq, Time: w.now}, Key: change.Key, Settings: p.settings})
		}
	}
	w.absorb(model.Operator)
}
