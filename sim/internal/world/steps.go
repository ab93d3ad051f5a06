package world

import (
	"fmt"
	"strings"

	"github.com/davit-operator/davit/sim/internal/model"
	"github.com/davit-operator/davit/sim/internal/scenario"
)

func (w *world) perform(step *scenario.Step) {
	w.step = step.Pos
	switch a := step.Action.(type) {
	case scenario.Apply, scenario.Patch, scenario.Delete, scenario.Undo:
		w.write(step)
	case scenario.Wait:
		w.runUntil(w.now.Add(a.Duration), never)
	case scenario.Settle:
		w.settle(step, a)
	case scenario.Operator:
		w.command(a)
	case scenario.Fault:
		f := &fault{Fault: a, until: w.now.Add(a.For), line: step.Pos.Line}
		w.faults, w.allFaults = append(w.faults, f), append(w.allFaults, f)
		w.recordAction("", func() string { return describeFault(a) })
	case scenario.Watch:
		w.disturbWatch(a)
	case scenario.Pods:
		w.setPods(a)
	case scenario.Expect:
		w.expect(step, a)
	}
	w.runDue()
	w.checkAlways()
}

func (w *world) settle(step *scenario.Step, s scenario.Settle) {
	if w.runUntil(w.now.Add(s.Limit), w.idle); w.over() || w.idle() {
		return
	}
	w.fail(&Failure{Pos: step.Pos, Title: titled(fmt.Sprintf("the operator did not settle within %s", s.Limit), step)}, w.idle)
}

func (w *world) command(o scenario.Operator) {
	switch o.Do {
	case scenario.Crash:
		w.crash("")
	case scenario.Stop:
		w.stop()
	case scenario.Reconfigure:
		w.flags = o.Flags
		fallthrough
	case scenario.Start:
		w.stop()
		w.start()
	}
}

func (w *world) disturbWatch(a scenario.Watch) {
	if a.Lag != nil {
		w.lags[a.Resource] = *a.Lag
		w.recordAction(a.Resource.Plural, func() string { return fmt.Sprintf("the operator's watch lags by %s from now on", *a.Lag) })
	}
	if a.Expire {
		w.record(Entry{Kind: Fault, Object: a.Resource.Plural, Text: "the operator's watch expires", Line: w.step.Line})
		w.expire(a.Resource)
	}
}

func (w *world) setPods(a scenario.Pods) {
	behaviour := w.model.Behaviour(a.Workload)
	if a.Ready != nil {
		behaviour.Failing = !*a.Ready
	}
	if a.Startup != nil {
		behaviour.Startup = *a.Startup
	}
	w.recordAction(a.Workload.String(), func() string {
		if behaviour.Failing {
			return "pods that start from now on never become ready"
		}
		return fmt.Sprintf("pods take %s to become ready from now on", behaviour.Startup)
	})
	w.model.SetBehaviour(a.Workload, behaviour)
	w.flush(model.Controller)
}

func describeFlags(flags scenario.Flags) string {
	var b strings.Builder
	for i, flag := range flags {
		if i == 0 {
			b.WriteString(" with")
		}
		fmt.Fprintf(&b, " --%s=%s", flag.Name, flag.Value)
	}
	return b.String()
}

func titled(title string, step *scenario.Step) string {
	if step.Name == "" {
		return title
	}
	return fmt.Sprintf("%s, in step %q", title, step.Name)
}
