package world

import (
	"cmp"
	"time"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/model"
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
	}
}

// witnessRequest shows the judge that a process has sent a write, which may land much later or never.
func (w *world) witnessRequest(p *process, request port.Request) {
	if target := request.Header().Target; isWrite(request) && target.Resource.Plural != "leases" {
		w.run.Sent = append(w.run.Sent, judge.Sent{Moment: w.Moment(), Verb: request.Verb(), Key: w.keyOf(target), Settings: p.settings})
	}
}
