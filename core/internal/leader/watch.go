package leader

import (
	"time"

	"github.com/davit-operator/davit/core/port"
)

// watched takes a reply to a standby's watch. The watch only spares polls and hastens a hand-over:
// if it lags or goes silent, a claim conflicts, and the read after that opens a new one.
func (m *Machine) watched(now time.Time, reply port.Reply) {
	switch in := reply.(type) {
	case port.Opened:
		m.watching = true
		m.plan()
	case port.Observed:
		view, ok := in.Object.View.(lease)
		if !ok || in.Change == port.Bookmark {
			return
		}
		if in.Change == port.Deleted {
			view.Lease = nil
		}
		m.see(now, view.Lease)
		m.decide(now)
	case port.Closed:
		m.watch, m.watching = port.ID{}, false
		if in.Failure != nil && in.Failure.Denied {
			m.mustPoll = true
			m.box.Notef(port.Info, "PollingLease", m.ref, "may not be watched, so a hand-over takes up to %s", retryPeriod)
		}
		m.plan()
	}
}

func (m *Machine) closeWatch() {
	if m.watch != (port.ID{}) {
		m.box.Add(port.Cancel{ID: m.watch})
		m.watch, m.watching = port.ID{}, false
	}
}
