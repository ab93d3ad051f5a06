package restart

import "time"

// burst is a run of changes, each within the grace period of the one before.
type burst struct {
	first, last time.Time
	active      bool
}

func (b *burst) deadline(s *Settings) time.Time {
	quiet, limit := b.last.Add(s.GracePeriod), b.first.Add(s.MaxDelay)
	if limit.Before(quiet) {
		return limit
	}
	return quiet
}

func (b *burst) running(now time.Time, s *Settings) bool {
	return b.active && now.Before(b.deadline(s))
}

// extend notes a change. A burst whose restart is overdue goes on, so that the maximum delay holds.
func (b *burst) extend(now time.Time, s *Settings, owed bool) {
	if !b.running(now, s) && !(b.active && owed) {
		b.first = now
	}
	b.last, b.active = now, true
}
