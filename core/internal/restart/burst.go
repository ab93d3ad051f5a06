package restart

import "time"

// burst is a run of changes that begins by making a workload stale, each within the grace period of the one before.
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
