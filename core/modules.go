package core

import "github.com/davit-operator/davit/internal/module/status"

// ModuleStatus is for davit's status routes and debug socket, and its result is not for other programs. It is nil without modules.
// Snapshots are left out unless they are asked for, since they cost as much as they hold.
func (e *Engine) ModuleStatus(snapshots bool) *status.Status {
	return nil
}

// moduleJob is the module job of one term.
type moduleJob struct{}

// addModules gives the job's requests an owner with that suffix.
func (e *Engine) addModules(string) {}
