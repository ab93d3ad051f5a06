package restart

import (
	"cmp"
	"fmt"

	"github.com/davit-operator/davit/core/port"
)

// Pending implements [port.Machine].
func (m *Machine) Pending() []port.Work {
	var work []port.Work
	if s := &m.startup; s.stage != started {
		work = append(work, port.Work{Message: "has not started: " + cmp.Or(s.pause.problem, "it waits for an answer"), Until: s.pause.until})
	}
	work = append(work, m.sources.Pending()...)
	for _, w := range m.sortedWorkloads() {
		if message := m.waitOf(w); message != "" {
			work = append(work, port.Work{Object: w.ref, Message: message, Until: latest(m.timers.At(w), m.deadlines.At(w))})
		}
	}
	for _, other := range []struct {
		n    int
		what string
	}{
		{m.events.Busy(), "Event(s) to write"}, {m.posts.Busy(), "notification(s) to send"},
		{len(m.replacements), "Job(s) to replace"}, {len(m.peeks), "list(s) of workloads under way"},
	} {
		if other.n > 0 {
			work = append(work, port.Work{Message: fmt.Sprintf("has %d %s", other.n, other.what)})
		}
	}
	return work
}

// waitOf is what keeps the machine busy with a workload, or empty.
func (m *Machine) waitOf(w *workload) string {
	_, hasChore := m.choreAt(w)
	switch timed := m.timers.Has(w); {
	case w.inFlight != nil:
		return "waits for the API server's answer"
	case timed && w.pause.problem != "":
		return "waits to try again: " + w.pause.problem
	case (timed || m.queue.Has(w)) && w.gate.reason != "":
		return "waits " + w.gate.message
	case (timed || m.queue.Has(w)) && w.state == waiting:
		return "waits to restart: " + m.staleReason(w)
	case timed && m.evicting(w):
		return "has pods to evict, and waits for " + cmp.Or(w.eviction.awaits, "a list of them")
	case timed && hasChore:
		return "waits for its pause to end"
	case m.deadlines.Has(w):
		return "waits for its rollout: " + w.view.progress.String()
	case timed:
		return "waits to have its record written"
	}
	return ""
}
