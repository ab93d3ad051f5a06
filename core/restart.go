package core

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/davit-operator/davit/core/internal/restart"
	"github.com/davit-operator/davit/core/internal/statefulset"
	"github.com/davit-operator/davit/core/port"
)

const defaultProgressDeadline = 10 * time.Minute

// newRestart makes the restart job for one term. Owner goes into its request IDs.
func newRestart(owner string, c Config) *restart.Machine {
	return restart.New(owner, *c.restartSettings())
}

func (c Config) restartSettings() *restart.Settings {
	r := c.Restart
	s := &restart.Settings{
		Namespace: c.Namespace, Namespaces: sortedSet(c.Namespaces),
		Ignored: sortedSet(c.IgnoredNamespaces), Shared: sortedSet(r.SharedNamespaces),
		DryRun: c.DryRun, NewKey: c.Entropy,
		GracePeriod: r.GracePeriod, MaxDelay: max(r.MaxDelay, r.GracePeriod),
		OnDelete: r.OnDelete, CompareVersions: r.CompareVersions,
		MaxConcurrent: max(r.MaxConcurrent, 0), MaxPerHour: max(r.MaxPerHour, 0),
		ProgressDeadline: cmp.Or(max(r.ProgressDeadline, 0), defaultProgressDeadline),
		Peers:            r.Peers,
	}
	if c.NamespaceSelector != "" {
		var err error
		if s.NamespaceSelector, err = labels.Parse(c.NamespaceSelector); err != nil {
			s.NamespaceSelector = labels.Nothing()
		}
	}
	for _, kind := range r.Kinds {
		if len(kind.Template) > 0 {
			s.Custom = append(s.Custom, restart.Kind(kind))
		}
	}
	return s
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// WorkloadKind resolves a kind as kubectl spells it, among those that are watched for restarts, and QuarksStatefulSet.
func (c Config) WorkloadKind(name string) (port.Resource, bool) {
	if namesQuarks(name) {
		return statefulset.Resource, true
	}
	return c.restartSettings().FindKind(name)
}
