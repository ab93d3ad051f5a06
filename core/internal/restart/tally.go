package restart

import (
	"time"

	"github.com/davit-operator/davit/core/port"
)

// tally keeps the metrics of the tool that davit stands in for.
type tally interface {
	declare()
	// received is told of each event on a watch, and found of each new version in a list.
	received(s *source, change port.Change, inScope bool)
	found(s *source)
	// firstSeen is told of a config in a first list, and of a workload that is new or tracks other configs.
	firstSeen(now time.Time, object port.Ref)
	gone(object port.Ref)
	// changed is told of each version of a config, before it is taken in.
	changed(now time.Time, c *config, next *content, countsForReloader bool)
	examined(w *workload, edited bool)
	waiting(more int)
	recordSent()
	restarted(now time.Time, w *workload, a *attempt)
	restartFailed(now time.Time, w *workload, f *port.Failure)
	// settle ends each step.
	settle(now time.Time)
	nextWake() (time.Time, bool)
}

func newTally(m *Machine) tally {
	switch {
	case m.settings.asReloader():
		return newReloaderTally(m)
	case m.settings.asXing():
		return newXingTally(m)
	}
	return noTally{}
}

type noTally struct{}

func (noTally) declare()                                          {}
func (noTally) received(*source, port.Change, bool)               {}
func (noTally) found(*source)                                     {}
func (noTally) firstSeen(time.Time, port.Ref)                     {}
func (noTally) gone(port.Ref)                                     {}
func (noTally) changed(time.Time, *config, *content, bool)        {}
func (noTally) examined(*workload, bool)                          {}
func (noTally) waiting(int)                                       {}
func (noTally) recordSent()                                       {}
func (noTally) restarted(time.Time, *workload, *attempt)          {}
func (noTally) restartFailed(time.Time, *workload, *port.Failure) {}
func (noTally) settle(time.Time)                                  {}
func (noTally) nextWake() (time.Time, bool)                       { return time.Time{}, false }
