package hook

import (
	"cmp"
	"strings"
	"time"

	"github.com/davit-operator/davit/core/port"
)

type metrics struct {
	length, waited, compactions, dropped         *port.Metric
	seconds, user, system, resident              *port.Metric
	successes, errors, allowedErrors             *port.Metric
	enablingSeconds, enabled, enablingErrors     *port.Metric
	snapshotObjects, filterSeconds, eventSeconds *port.Metric
	watchErrors                                  *port.Metric
}

func newMetrics(prefix string) metrics {
	prefix = cmp.Or(prefix, "davit_")
	perBinding := []string{"hook", "binding", "queue"}
	counter := func(name, help string, labels ...string) *port.Metric {
		return &port.Metric{Name: prefix + name, Help: help, Labels: labels}
	}
	gauge := func(name, help string, labels ...string) *port.Metric {
		return &port.Metric{Name: prefix + name, Help: help, Labels: labels, Gauge: true}
	}
	histogram := func(buckets []float64, name, help string) *port.Metric {
		return &port.Metric{Name: prefix + name, Help: help, Labels: perBinding, Buckets: buckets}
	}
	runs := []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 50, 100, 200, 500}
	objects := []float64{0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10}
	all := metrics{
		length:          gauge("tasks_queue_length", "Tasks in a queue, the running one too.", "queue"),
		waited:          counter("task_wait_in_queue_seconds_total", "Time from queueing, or the last failure, to an attempt.", perBinding...),
		compactions:     counter("tasks_queue_compaction_operations_total", "Times that a hook's backlog was folded.", "queue_name", "hook"),
		dropped:         counter("hook_contexts_dropped_total", "Times that a context found no room.", perBinding...),
		seconds:         histogram(runs, "hook_run_seconds", "Time of each attempt, with its patches."),
		user:            histogram(runs, "hook_run_user_cpu_seconds", "User CPU time of a hook's process."),
		system:          histogram(runs, "hook_run_sys_cpu_seconds", "System CPU time of a hook's process."),
		resident:        gauge("hook_run_max_rss_bytes", "Peak memory of a hook's last process.", perBinding...),
		successes:       counter("hook_run_success_total", "Runs that succeeded.", perBinding...),
		errors:          counter("hook_run_errors_total", "Runs that failed.", perBinding...),
		allowedErrors:   counter("hook_run_allowed_errors_total", "Runs that failed under allowFailure.", perBinding...),
		enablingSeconds: gauge("hook_enable_kubernetes_bindings_seconds", "Time of the last attempt to list a hook's bindings.", "hook"),
		enabled:         gauge("hook_enable_kubernetes_bindings_success", "1 once a hook's bindings are listed.", "hook"),
		enablingErrors:  counter("hook_enable_kubernetes_bindings_errors_total", "Failed attempts to list a hook's bindings.", "hook"),
		snapshotObjects: gauge("kube_snapshot_objects", "Objects in a binding's snapshot.", perBinding...),
		filterSeconds:   histogram(objects, "kube_jq_filter_duration_seconds", "Time of a binding's filter on one object."),
		eventSeconds:    histogram(objects, "kube_event_duration_seconds", "Time of all filters on one event of a binding's watch."),
		watchErrors:     counter("kubernetes_client_watch_errors_total", "Watches of bindings that ended with an error.", "error_type"),
	}
	if prefix != "davit_" {
		all.compactions.Name = "d8_telemetry_" + all.compactions.Name
	}
	return all
}

func (m *Machine) declareMetrics() {
	for _, l := range m.queues {
		m.box.Measure(m.metrics.length, 0, l.name)
	}
	for _, h := range m.hooks {
		if len(h.monitors) > 0 {
			m.box.Measure(m.metrics.enabled, 0, h.Name)
			m.box.Measure(m.metrics.enablingErrors, 0, h.Name)
		}
		for _, mon := range h.monitors {
			m.box.Measure(m.metrics.snapshotObjects, 0, mon.binding.labels()...)
		}
	}
}

// set gives a gauge a value, and notes it in have.
func (m *Machine) set(metric *port.Metric, have *float64, value float64, labels ...string) {
	m.box.Measure(metric, value-*have, labels...)
	*have = value
}

// measureLines ends each step.
func (m *Machine) measureLines() {
	for _, l := range m.queues {
		if length := len(l.Tasks()) + len(l.parked); length != l.reported {
			m.box.Measure(m.metrics.length, float64(length-l.reported), l.name)
			l.reported = length
		}
	}
}

func (m *Machine) measureSizes(g *group) {
	for _, member := range g.members {
		if mon := member.monitor; mon.reported != float64(mon.sinceStart.Count) {
			m.set(m.metrics.snapshotObjects, &mon.reported, float64(mon.sinceStart.Count), mon.binding.labels()...)
		}
	}
}

func number(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (m *Machine) measureEnabling(h *hook, took time.Duration, succeeded bool) {
	m.set(m.metrics.enablingSeconds, &h.enablingTook, took.Seconds(), h.Name)
	m.set(m.metrics.enabled, &h.enabled, number(succeeded), h.Name)
	m.box.Measure(m.metrics.enablingErrors, number(!succeeded), h.Name)
}

func (m *Machine) measureRun(r *run, failed, allowed bool) {
	labels := r.labels()
	m.box.Measure(m.metrics.seconds, m.now.Sub(r.began).Seconds(), labels...)
	m.box.Measure(m.metrics.successes, number(!failed), labels...)
	m.box.Measure(m.metrics.errors, number(failed && !allowed), labels...)
	m.box.Measure(m.metrics.allowedErrors, number(failed && allowed), labels...)
}

func (m *Machine) measureUsage(r *run, usage port.Usage) {
	labels := r.labels()
	m.box.Measure(m.metrics.user, usage.User.Seconds(), labels...)
	m.box.Measure(m.metrics.system, usage.System.Seconds(), labels...)
	if r.hook.resident == nil {
		r.hook.resident = map[string]float64{}
	}
	series := strings.Join(labels, "\x00")
	have := r.hook.resident[series]
	m.set(m.metrics.resident, &have, float64(usage.MaxResident), labels...)
	r.hook.resident[series] = have
}

// measureEvent takes an event of a watch. Lists are left out, since a measure for each object and filter would be their peak of memory.
func (m *Machine) measureEvent(g *group, p projected) {
	var total time.Duration
	for _, took := range p.took {
		total += took
	}
	for _, member := range g.members {
		labels := member.monitor.binding.labels()
		m.box.Measure(m.metrics.eventSeconds, total.Seconds(), labels...)
		if member.filter != noFilter {
			m.box.Measure(m.metrics.filterSeconds, p.took[member.filter].Seconds(), labels...)
		}
	}
}

func (m *Machine) countWatchError(f *port.Failure) {
	kind := "fail"
	if f.Class == port.Expired {
		kind = "expired"
	}
	m.box.Measure(m.metrics.watchErrors, 1, kind)
}
