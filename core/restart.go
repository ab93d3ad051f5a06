package core

import (
	"slices"

	"github.com/davit-operator/davit/core/internal/restart"
)

// newRestart makes the restart job for one term. Owner goes into its request IDs.
func newRestart(owner string, c Config) *restart.Machine {
	return restart.New(owner, restart.Settings{
		Namespace: c.Namespace, Namespaces: slices.Compact(slices.Sorted(slices.Values(c.Namespaces))),
		DryRun: c.DryRun, NewKey: c.Entropy,
		GracePeriod: c.Restart.GracePeriod, MaxDelay: max(c.Restart.MaxDelay, c.Restart.GracePeriod),
		OnDelete: c.Restart.OnDelete, CompareVersions: c.Restart.CompareVersions,
	})
}
