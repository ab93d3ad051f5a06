package world

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/kinds"
)

// process is one life of the operator.
type process struct {
	driver   *operator.Driver
	settings *judge.Settings
	streams  []*stream
	stopping bool
	stopped  time.Time
	watches  int // the most streams that were open at once
}

// drainTimeout is how long `davit run` waits at its end for the answers to its writes.
const drainTimeout = 10 * time.Second

// draining reports whether a process that was stopped is still there to take an answer.
func (p *process) draining(now time.Time) bool {
	return p.stopping && now.Before(p.stopped.Add(drainTimeout))
}

func (w *world) start() {
	config, err := w.flags.Config()
	if err != nil {
		w.abort(err)
		return
	}
	w.ensureNamespace(config.Namespace)
	config.Entropy = sha256.Sum256(fmt.Appendf(nil, "%d %d", w.scenario.Seed, len(w.run.Lives)))
	w.process = &process{
		driver:   operator.NewDriver(config, operator.Ports{Client: w.backend.Client(), Server: "the simulator", Clock: w.clock, Note: w.noted}),
		settings: settingsOf(config),
	}
	if w.process.settings.Passive {
		w.beginTrouble(true)
	}
	w.run.Lives = append(w.run.Lives, judge.Life{Start: w.next(), Settings: w.process.settings})
	w.record(Entry{Kind: Up, Text: "the operator starts" + describeFlags(w.flags)})
	w.deliver(w.process, port.Start{})
}

// crash loses the operator's memory. Writes that it has sent may still land.
func (w *world) crash(how string) {
	if w.process == nil {
		return
	}
	if w.process.driver.Busy() > 0 {
		w.reach("crash with work pending")
	}
	w.end("the operator crashes" + how)
}

func (w *world) stop() {
	if w.process == nil {
		return
	}
	w.process.stopping, w.process.stopped = true, w.now
	w.deliver(w.process, port.Stop{})
	w.runDue()
	if w.process != nil {
		w.end("the operator shuts down")
	}
}

func (w *world) end(how string) {
	w.beginTrouble(true)
	w.closeStreams()
	w.process = nil
	w.record(Entry{Kind: Down, Text: how})
}

// deliver gives an input to a process, if it still lives.
func (w *world) deliver(p *process, in port.Input) {
	if _, answer := in.(port.Answered); p != w.process && (!answer || !p.draining(w.now)) {
		return
	}
	defer func() {
		if cause := recover(); cause != nil && !w.over() {
			w.result.Failure = &Failure{Pos: w.step, At: w.elapsed(), Invariant: judge.NoPanic, Title: fmt.Sprint("the operator panicked: ", cause)}
		}
	}()
	for _, request := range p.driver.Step(w.now, in) {
		w.issue(p, request)
	}
}

func (w *world) noted(n port.Note) {
	w.reach(n.Reason)
	if !w.options.Timeline {
		return
	}
	e := Entry{Kind: Decision, Object: nameOf(n.Object), Reason: n.Reason, Text: n.Message}
	if n.Until.After(w.now) {
		e.Until = n.Until.Sub(w.scenario.Start)
	}
	w.record(e)
}

func keyOf(ref port.Ref) kinds.Key {
	return kinds.Key{Kind: kinds.Served(ref.Resource.Group, ref.Resource.Plural), Namespace: ref.Namespace, Name: ref.Name}
}

// nameOf is the name as a scenario would write it.
func nameOf(ref port.Ref) string {
	if key := keyOf(ref); key.Kind != nil && key.Name != "" {
		return key.String()
	}
	return ref.String()
}

// pending describes what keeps the operator from being idle.
func (w *world) pending() []string {
	if w.process == nil {
		return []string{"the operator is down, until a step `operator: start`"}
	}
	var lines []string
	for _, work := range w.process.driver.Pending() {
		line := "the operator " + work.Message
		if work.Object != (port.Ref{}) {
			line = nameOf(work.Object) + " " + work.Message
		}
		if work.Until.After(w.now) {
			line += fmt.Sprintf(" (%s to go)", work.Until.Sub(w.now))
		}
		lines = append(lines, line)
	}
	for _, s := range w.process.streams {
		if s.undelivered > 0 {
			lines = append(lines, fmt.Sprintf("the watch of %s lags by %d event(s)", s.request.Target, s.undelivered))
		}
	}
	return lines
}

// idle reports whether the operator has nothing to do, and nothing is on its way to or from it.
func (w *world) idle() bool {
	return w.underWay() == 0 && (w.process == nil || w.process.driver.Busy() == 0)
}
