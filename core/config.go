package core

import "time"

// Config holds every setting that bears on a decision.
type Config struct {
	// Namespace is the operator's own, where it keeps its digest key.
	Namespace string
	// Namespaces limits what is watched. Empty means the whole cluster.
	Namespaces []string
	// DryRun makes every decision and writes nothing.
	DryRun bool
	// Entropy is the engine's only source of randomness. It must differ at each start.
	Entropy [32]byte
	Restart RestartConfig
}

// RestartConfig holds the settings for restarts on config change.
type RestartConfig struct {
	Enabled bool
	// GracePeriod is how long a workload's configs must be quiet before it restarts.
	GracePeriod time.Duration
	// MaxDelay is how long configs that keep changing can put a restart off.
	// A value below GracePeriod counts as GracePeriod.
	MaxDelay time.Duration
	// OnDelete restarts a workload even though a config or key that it requires is missing.
	OnDelete bool
	// CompareVersions lets resource versions prove that someone else's rollout covers a change.
	CompareVersions bool
}
