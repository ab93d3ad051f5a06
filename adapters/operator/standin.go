package operator

import "github.com/davit-operator/davit/core"

// A process that stands in for a tool has that tool's job and no other, so the job tells which tool it is.

func standsInForReloader(config core.Config) bool {
	return config.Restart.Peers.StandIn && config.Restart.Peers.Reloader != nil
}

func standsInForShellOperator(config core.Config) bool {
	return config.Restart.Peers.StandIn && config.Hooks.Dir != ""
}

func standsInForAddonOperator(config core.Config) bool {
	return config.Restart.Peers.StandIn && hasModules(config)
}

func standsInForQuarks(config core.Config) bool {
	return config.Restart.Peers.StandIn && config.StatefulSets.Enabled
}

func hasModules(config core.Config) bool { return len(config.Modules.Dirs) > 0 }

// fieldManager is that of the replaced tool, whose fields GitOps tools are told to ignore. Empty means davit's own.
func fieldManager(config core.Config) string {
	switch {
	case standsInForReloader(config):
		return "Reloader"
	case standsInForShellOperator(config):
		return "shell-operator"
	case standsInForAddonOperator(config):
		return "addon-operator"
	case standsInForQuarks(config):
		return "quarks-statefulset"
	}
	return ""
}

// listenSetting is how the user sets Options.Listen.
func listenSetting(config core.Config) string {
	switch {
	case standsInForShellOperator(config):
		return "--listen-address and --listen-port"
	case standsInForAddonOperator(config):
		return "--prometheus-listen-address and --prometheus-listen-port"
	case config.Restart.Peers.StandIn:
		return "DAVIT_LISTEN"
	}
	return "--listen"
}
