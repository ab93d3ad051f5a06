package restart

import "github.com/davit-operator/davit/core/port"

type metrics struct {
	restarts, decisions, workloads *port.Metric
}

func newMetrics() metrics {
	return metrics{
		restarts: &port.Metric{Name: "davit_restarts_total", Labels: []string{"kind"},
			Help: "Restarts that this process has made."},
		decisions: &port.Metric{Name: "davit_restart_decisions_total", Labels: []string{"reason"},
			Help: "Decisions about workloads, by the reason that the log gives."},
		workloads: &port.Metric{Name: "davit_restart_workloads", Labels: []string{"state"}, Gauge: true,
			Help: "Workloads that have opted in, by state."},
	}
}

// declareMetrics creates the series that alerts need to find at zero.
func (m *Machine) declareMetrics() {
	for _, resource := range workloadResources() {
		m.box.Measure(m.metrics.restarts, 0, resource.Kind)
	}
	for _, reason := range []string{
		reasonTracking, reasonAdopted, reasonStale, reasonIgnored, reasonUndone, reasonCovered, reasonNotCovered,
		reasonMissing, reasonContested, reasonOverwritten, reasonRestarting, reasonRestarted, reasonRestartSeen,
		reasonWouldRestart, reasonConflict, reasonWriteFailed, reasonWriteRefused, reasonReleased,
	} {
		m.box.Measure(m.metrics.decisions, 0, reason)
	}
	for _, s := range []state{current, waiting, blocked, contested} {
		m.box.Measure(m.metrics.workloads, 0, string(s))
	}
}
