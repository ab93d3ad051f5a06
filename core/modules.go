package core

import (
	"cmp"

	"github.com/davit-operator/davit/core/internal/module"
	"github.com/davit-operator/davit/internal/module/catalog"
	"github.com/davit-operator/davit/internal/module/policy"
	"github.com/davit-operator/davit/internal/module/status"
)

// addModules makes the module job for one term.
func (e *Engine) addModules(suffix string) {
	c := e.config.Modules
	if c.Loaded == nil {
		return
	}
	hooks := e.config.hookSettings()
	hooks.Prefix, hooks.RetryDelay = c.MetricsPrefix, c.RetryDelay
	e.modules = module.New(module.Name+suffix, module.Settings{
		Catalog: c.Loaded, Namespace: e.config.Namespace, ConfigMap: cmp.Or(c.ConfigMap, "addon-operator"), Labels: policy.ObjectLabels(c.Labels, false),
		Sources: c.Extenders, IgnoredRelease: c.IgnoredRelease, Drift: catalog.Drift(c.Drift), Hooks: hooks,
	})
	e.jobs = append(e.jobs, &job{name: "modules", owner: module.Name + suffix, Machine: e.modules, problem: starting})
}

// ModuleStatus is for davit's status routes and debug socket, and its result is not for other programs. It is nil without modules.
// Snapshots, objects and requests are left out unless it is to be full, since they cost as much as they hold.
func (e *Engine) ModuleStatus(full bool) *status.Status {
	if e.modules != nil {
		return e.modules.Status(full)
	}
	if e.config.Modules.Loaded == nil {
		return nil
	}
	holder, _ := e.holder()
	return &status.Status{StandingBy: true, Leader: holder}
}
