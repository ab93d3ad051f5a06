package world

import (
	"cmp"
	"time"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/model"
	"github.com/davit-operator/davit/sim/internal/scenario"
)

// settingsOf is what the judge, which may not import the core, needs to know of a process's flags.
func settingsOf(config core.Config) *judge.Settings {
	restart := config.Restart
	s := &judge.Settings{
		Grace: restart.GracePeriod, MaxDelay: max(restart.MaxDelay, restart.GracePeriod),
		OnDelete: restart.OnDelete, CompareVersions: restart.CompareVersions, Passive: config.DryRun || !restart.Enabled,
		Namespace: config.Namespace, Namespaces: config.Namespaces, NamespaceSelector: config.NamespaceSelector,
		Ignored: config.IgnoredNamespaces, Shared: restart.SharedNamespaces,
		MaxConcurrent: restart.MaxConcurrent, MaxPerHour: restart.MaxPerHour,
		ProgressDeadline: cmp.Or(restart.ProgressDeadline, 10*time.Minute), Peers: restart.Peers,
	}
	for _, kind := range restart.Kinds {
		s.Kinds = append(s.Kinds, kind.Resource.Kind+"."+kind.Resource.Group)
	}
	if config.Leader.Enabled && !config.DryRun {
		s.Identity, s.LeaseOptional = config.Leader.Identity, config.Leader.Optional
	}
	return s
}

// witness shows the judge an entry of the cluster's log.
func (w *world) witness(change cluster.Change, at model.Moment, by model.Actor) {
	if !change.Background {
		w.run.Log = append(w.run.Log, judge.Change{Moment: at, Actor: by, Key: change.Key, Before: change.Before, After: change.After})
		w.noteUnlisted(change.Key)
	}
}

// witnessRequest shows the judge that a process has sent a write, which may land much later or never.
func (w *world) witnessRequest(c *call) {
	if isLease(c.request) {
		return
	}
	if isHooks(c.request) {
		w.witnessHook(c)
		return
	}
	if c.fault.Delay > 0 || c.fault.Error == scenario.LandsAfterCrash {
		w.beginSlowTrouble()
	}
	if isWrite(c.request) {
		w.run.Sent = append(w.run.Sent, w.sentOf(c))
	}
}

// witnessOutcome shows the judge what a process has learnt that it may not do.
func (w *world) witnessOutcome(c *call, f *port.Failure) {
	s := w.sentOf(c)
	if f != nil && f.Class == port.Refused {
		w.run.Refusals = append(w.run.Refusals, s)
	}
	if s.Key.Kind != nil && w.mayPoll(s.Key.Kind) {
		w.followPolling(c.request, s.Key, f)
	}
}

func (w *world) sentOf(c *call) judge.Sent {
	p := c.process
	s := judge.Sent{Moment: w.Moment(), Verb: c.request.Verb(), Key: w.keyOf(c.request.Header().Target), Settings: p.settings, Exiting: p.stopping}
	if s.Skipped = w.steadied; w.steady {
		s.Skipped = w.now
	}
	return s
}
