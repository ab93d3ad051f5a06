package restart

import (
	"time"

	"github.com/davit-operator/davit/core/port"
)

const (
	freeRewrites   = 2
	longestRewrite = 10 * time.Minute
	rivalForgotten = time.Hour
)

// rival is something else that removes or replaces a workload's record. Each of our writes
// succeeds, so no back-off for failures would keep the two from writing by turns without end.
type rival struct {
	writes int
	last   time.Time
	until  time.Time // no record is written before this, unless with a restart
}

func (m *Machine) recordOverwritten(now time.Time, w *workload) {
	r := &w.rival
	if now.Sub(r.last) >= rivalForgotten {
		r.writes = 0
	}
	r.writes, r.last = r.writes+1, now
	if r.writes <= freeRewrites {
		return
	}
	r.until = now.Add(min(time.Second<<min(r.writes-freeRewrites-1, 16), longestRewrite))
	if r.writes == freeRewrites+1 {
		m.announce(now, port.Warning, reasonOverwritten, w, "something else keeps removing or rewriting the annotation "+
			recordAnnotation+"; let its owner keep it, and give every davit that watches it the same --operator-namespace")
	}
}
