package restart

import "time"

// burst is a run of changes that begins by making a workload stale, each within the grace period of the one before.
type burst struct {
	first, last time.Time
	edits       int
	active      bool
}

func newBurst(now time.Time) burst { return burst{first: now, last: now, edits: 1, active: true} }

func (b *burst) end(s *Settings) time.Time {
	quiet, limit := b.last.Add(s.GracePeriod), b.first.Add(s.MaxDelay)
	if limit.Before(quiet) {
		return limit
	}
	return quiet
}

// deadline is when the workload's burst calls for its restart.
func (m *Machine) deadline(w *workload) time.Time { return m.nextCheck(w.burst.end(m.settings)) }

// nextCheck puts a time off to xing's next check. For any other it is the time itself.
func (m *Machine) nextCheck(at time.Time) time.Time {
	if x := m.settings.Peers.Xing; x != nil && x.CheckPeriod > 0 && at.After(m.epoch) {
		return at.Add((x.CheckPeriod - at.Sub(m.epoch)%x.CheckPeriod) % x.CheckPeriod)
	}
	return at
}
