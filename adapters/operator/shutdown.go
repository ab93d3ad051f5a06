package operator

import (
	"context"
	"errors"
	"time"

	"github.com/davit-operator/davit/adapters/internal/shell"
	"github.com/davit-operator/davit/core/port"
)

const (
	// stopBudget is a pod's default termination grace period.
	stopBudget = 30 * time.Second
	// hookPatience leaves a hook its time between TERM and KILL, and then a second for releasing the Lease.
	hookPatience = stopBudget - shell.Grace - time.Second
	// drainTimeout is for the last writes, once no hook runs.
	drainTimeout = 10 * time.Second
)

// ErrHookCutShort is what [Run] returns if a hook, its patches or a Helm call had not ended in the time that a stop allows.
var ErrHookCutShort = errors.New("a hook was cut short, since it, its patches or a Helm call had not ended " + hookPatience.String() +
	" after the request to stop; make it shorter, or safe to stop at SIGTERM. The next start repairs a release that is left pending")

// shutDown lets the hooks and Helm calls that run end, and then the last writes. The core releases the Lease after both.
// It reports false if it had to cut a hook short.
func (l *loop) shutDown(ctx context.Context) bool {
	budget, release := l.clock.WithTimeout(ctx, stopBudget)
	defer release()
	patience, release := l.clock.WithTimeout(ctx, hookPatience)
	defer release()
	// A backlog of writes would put off the hand-over, and the next process decides them again.
	for _, request := range l.tasks.stop() {
		l.unsent = append(l.unsent, notSent(request, "davit is stopping"))
	}
	// The core has forgotten the hooks of a term that it lost, and might release a later term's Lease over them.
	for l.tasks.dying > 0 && l.wait(patience.Done()) {
	}
	l.step(port.Stop{})
	l.settle(ctx)
	l.while(ctx, patience, l.driver.Finishing)

	overdue := false
	if l.driver.Finishing() {
		// A call that came now would be cut short, which denies it. Left alone, it gets 503 and its failure policy.
		overdue, l.webhooks.calls = l.tasks.endRuns(), nil
	}
	drain, release := l.clock.WithTimeout(budget, drainTimeout)
	defer release()
	l.while(ctx, drain, func() bool { return l.tasks.awaited > 0 || l.driver.Finishing() })
	return !overdue && !l.driver.Finishing()
}

func (l *loop) while(ctx, limit context.Context, busy func() bool) {
	for busy() && l.wait(limit.Done()) {
		l.settle(ctx)
	}
}

// endsAtDeadline is true of what may take longer than a stop allows.
func (t *task) endsAtDeadline() bool { return t.lingers() || t.lane == callLane }

// endRuns stops the hooks' processes and the Helm calls, and any that would start later. Unlike after a cancel, the core hears
// of each end, so it holds the Lease until then. endRuns reports whether there were any.
func (ts *tasks) endRuns() (ended bool) {
	ts.runsEnded = true
	for _, t := range ts.byID {
		if t.endsAtDeadline() && t.abort != nil {
			t.abort()
			ended = true
		}
	}
	return ended
}
