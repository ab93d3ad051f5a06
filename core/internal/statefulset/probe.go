package statefulset

import (
	"cmp"
	"time"

	"github.com/davit-operator/davit/core/port"
)

const defaultPeriod = 30 * time.Second

// probe is one entry of activePassiveProbes in one pod. Each keeps its own time, so that none waits for another.
type probe struct {
	pod             *pod
	container       string
	command         []string
	period, timeout time.Duration

	id      port.ID // of the last run
	ran     bool
	failure string // of the last run that ended
}

// startProbes runs the object's probes in place of any others. Without an object it runs none.
func (m *Machine) startProbes(p *pod, o *object) {
	if o == nil || m.settings.DryRun {
		m.stopProbes(p)
		return
	}
	if p.probing == o.view.probes {
		return
	}
	m.stopProbes(p)
	p.probing = o.view.probes
	for _, container := range sorted(o.view.spec.ActivePassiveProbes) {
		spec := o.view.spec.ActivePassiveProbes[container]
		next := &probe{pod: p, container: container, command: spec.Exec.Command}
		next.period = cmp.Or(time.Duration(spec.PeriodSeconds)*time.Second, defaultPeriod)
		next.timeout = cmp.Or(time.Duration(spec.TimeoutSeconds)*time.Second, next.period)
		p.probes = append(p.probes, next)
		m.rounds.Set(next, m.now)
	}
}

func (m *Machine) stopProbes(p *pod) {
	for _, old := range p.probes {
		m.rounds.Clear(old)
		if m.running[old.id] != nil {
			delete(m.running, old.id)
			m.box.Add(port.Cancel{ID: old.id})
		}
	}
	p.probing, p.probes = "", nil
}

func (m *Machine) execute(p *probe) {
	call := m.box.Call(p.pod.ref, nil)
	p.id, m.running[call.ID] = call.ID, p
	m.box.Add(port.Exec{Call: call, Container: p.container, Command: p.command, Timeout: p.timeout})
}

func (m *Machine) probed(p *probe, f *port.Failure) {
	m.rounds.Set(p, m.now.Add(p.period))
	result, failure := "passed", ""
	if f != nil {
		result, failure = "failed", cmp.Or(f.Message, string(f.Class))
	}
	m.box.Measure(m.metrics.probes, 1, result)
	if o := p.pod.prober(); o != nil && f != nil && f.Denied && o.said[reasonActive] == "" {
		m.complain(o, reasonActive, port.Warning, reasonActive, "no pod can be active: "+f.Message)
	}
	news := !p.ran || (failure == "") != (p.failure == "")
	if p.ran, p.failure = true, failure; news {
		m.wake(&p.pod.task)
	}
}
