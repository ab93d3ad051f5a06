// Package peer holds the settings of the tools that davit can stand in for, as plain data.
// docs/compat.md says what each does.
package peer

import "time"

// Settings say whose annotations count. The zero value is davit on its own.
type Settings struct {
	Reloader *Reloader
	Xing     *Xing
	Wave     bool
	// StandIn says that the process takes the place of the one tool that is set. It then has that
	// tool's kinds, Events and metrics, makes do with its permissions, and passes over davit's own opt-in.
	StandIn bool
}

// Xing holds the settings of xing's kubernetes-deployment-restart-controller.
type Xing struct {
	// CheckPeriod puts each restart off to a multiple of it since the start. Zero does not.
	CheckPeriod time.Duration
	// IgnoredErrors are substrings. A refused patch that has one is no error.
	IgnoredErrors []string
}

// Reloader holds the settings of Stakater's Reloader. Its reload-on-delete is davit's own.
type Reloader struct {
	Keys    ReloaderKeys
	AutoAll bool
	// Annotate is the strategy "annotations", in place of "env-vars".
	Annotate bool
	OnCreate bool

	Rollouts, CSI                   bool
	IgnoreConfigMaps, IgnoreSecrets bool
	IgnoreJobs, IgnoreCronJobs      bool
	// Selector is a label selector, in Kubernetes' syntax, for the configs that count.
	Selector string

	// Webhook posts each change of any config, and touches no workload.
	Webhook bool
	// Alerts posts each reload. Sink is in lower case, and Info goes before the text.
	Alerts     bool
	Sink, Info string

	CountByNamespace bool
}

// ReloaderKeys are the annotation keys that Reloader's flags can replace.
type ReloaderKeys struct {
	Auto, ConfigMapAuto, SecretAuto string
	ConfigMapNames, SecretNames     string
	Search, Match, Ignore           string
	PausePeriod, PausedAt           string
}

// NewReloader returns Reloader's defaults.
func NewReloader() *Reloader {
	return &Reloader{Keys: ReloaderKeys{
		Auto:           "reloader.stakater.com/auto",
		ConfigMapAuto:  "configmap.reloader.stakater.com/auto",
		SecretAuto:     "secret.reloader.stakater.com/auto",
		ConfigMapNames: "configmap.reloader.stakater.com/reload",
		SecretNames:    "secret.reloader.stakater.com/reload",
		Search:         "reloader.stakater.com/search",
		Match:          "reloader.stakater.com/match",
		Ignore:         "reloader.stakater.com/ignore",
		PausePeriod:    "deployment.reloader.stakater.com/pause-period",
		PausedAt:       "deployment.reloader.stakater.com/paused-at",
	}}
}
