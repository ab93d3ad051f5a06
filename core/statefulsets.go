package core

import (
	"cmp"
	"strings"

	"github.com/davit-operator/davit/core/internal/statefulset"
	"github.com/davit-operator/davit/internal/quarks"
)

// addStatefulSets makes the job for QuarksStatefulSets, for one term.
func (e *Engine) addStatefulSets(suffix string) {
	c, s := e.config, e.config.StatefulSets
	if !s.Enabled {
		return
	}
	e.statefulSets = statefulset.New(statefulset.Name+suffix, statefulset.Settings{
		Namespace: c.Namespace, Namespaces: sortedSet(c.Namespaces), Ignored: c.IgnoredNamespaces, NamespaceSelector: strings.TrimSpace(c.NamespaceSelector),
		MonitoredID: cmp.Or(s.MonitoredID, quarks.DefaultMonitoredID), DryRun: c.DryRun, Required: s.Required,
		MergeBursts: s.MergeBursts, RollInTurn: s.RollZonesInTurn,
		Meltdown: s.MeltdownDuration, MeltdownPause: s.MeltdownRequeueAfter, NewKey: c.Entropy,
	})
	e.jobs = append(e.jobs, &job{name: statefulset.Name, owner: statefulset.Name + suffix, Machine: e.statefulSets, problem: starting})
}

// namesQuarks reports whether a kind, as kubectl spells it, is QuarksStatefulSet.
func namesQuarks(kind string) bool {
	name, group, _ := strings.Cut(strings.ToLower(kind), ".")
	return (name == quarks.ShortName || name == quarks.Plural || strings.EqualFold(name, quarks.Kind)) &&
		(group == "" || group == quarks.Group || group == quarks.Version+"."+quarks.Group)
}
