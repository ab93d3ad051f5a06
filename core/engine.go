// Package core makes all of davit's decisions, as a pure function of its inputs and the time.
//
// An [Engine] is a [port.Machine] that routes inputs to one machine for each job. It does no I/O,
// starts no goroutine and reads no clock, so production and the simulator run the same code.
package core

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/restart"
	"github.com/davit-operator/davit/core/internal/timer"
	"github.com/davit-operator/davit/core/port"
)

// Engine runs the jobs that a [Config] switches on.
type Engine struct {
	jobs []job
	// restarts is the running restart job. It is nil if that is switched off, and while standing by.
	restarts *restart.Machine
}

type job struct {
	name string
	port.Machine
	problem string
}

// New returns an engine that waits for [port.Start].
func New(c Config) *Engine {
	e := &Engine{}
	if c.Restart.Enabled {
		e.restarts = newRestart(restart.Name, c)
		e.jobs = append(e.jobs, job{name: restart.Name, problem: "starting", Machine: e.restarts})
	}
	return e
}

// Step gives a reply to the job that asked, and any other input to every job.
// The jobs' readiness comes out as one [port.Readiness] for the whole engine.
func (e *Engine) Step(now time.Time, in port.Input) []port.Effect {
	reply, isReply := in.(port.Reply)
	_, changed := in.(port.Start)
	var out []port.Effect
	for i := range e.jobs {
		j := &e.jobs[i]
		if isReply && reply.ReplyTo().Owner != j.name {
			continue
		}
		effects := j.Step(now, in)
		out = slices.Grow(out, len(effects))
		for _, effect := range effects {
			if r, ok := effect.(port.Readiness); ok {
				j.problem, changed = r.Problem, true
				continue
			}
			out = append(out, effect)
		}
	}
	if changed {
		out = append(out, e.readiness())
	}
	return out
}

func (e *Engine) readiness() port.Readiness {
	for _, j := range e.jobs {
		if j.problem != "" {
			return port.Readiness{Problem: j.name + ": " + j.problem}
		}
	}
	return port.Readiness{}
}

// NextWake implements [port.Machine].
func (e *Engine) NextWake() (time.Time, bool) {
	var first timer.Earliest
	for _, j := range e.jobs {
		first.Add(j.NextWake())
	}
	return first.At, first.OK
}

// Busy implements [port.Machine].
func (e *Engine) Busy() int {
	n := 0
	for _, j := range e.jobs {
		n += j.Busy()
	}
	return n
}

// Pending implements [port.Machine].
func (e *Engine) Pending() []port.Work {
	var work []port.Work
	for _, j := range e.jobs {
		work = append(work, j.Pending()...)
	}
	return work
}
