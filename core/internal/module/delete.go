package module

import (
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
)

// patience is the failures after which a release is uninstalled although its module's hooks cannot be readied.
const patience = 2

// deletion leaves the module's CRDs, and its section of the ConfigMap.
func (m *Machine) deletion(mod *module, wanted func() bool) step {
	applied, readied := mod.applied, false
	unedited := func(done func(string)) {
		if mod.touched || mod.applied != applied { // It may be meant to stay after all.
			done("its keys in the ConfigMap were edited during its deletion")
			return
		}
		done("")
	}
	uninstall := func(done func(string)) {
		if !mod.HasChart || mod.Name == m.settings.IgnoredRelease {
			done("")
			return
		}
		m.inspect(mod.Name, func(found []port.Revision, problem string) {
			switch {
			case problem != "" || len(found) == 0:
				done(problem)
			case !isModules(found[0]) || mod.revision == 0 && !m.owns(found[0]):
				m.noteKept(found[0])
				done("")
			default:
				m.chain(wanted, once(&readied, m.readyHooks(mod, wanted, patience)), hooksOf(mod, config.BeforeDeleteHelm),
					unedited, m.uninstall(mod.Name, "ReleaseUninstalled", "its module is disabled"))(done)
			}
		})
	}
	return m.chain(wanted, uninstall, once(&readied, m.readyHooks(mod, wanted, 0)), hooksOf(mod, config.AfterDeleteHelm))
}

// readyHooks gives the delete hooks their configs and snapshots, if the module never got that far in this term.
// What keeps a module from running must not keep it from being deleted, so after so many failures another is passed over.
func (m *Machine) readyHooks(mod *module, wanted func() bool, failures int) step {
	list := func(done func(string)) {
		mod.hooks.Suspend()
		mod.hooks.Synchronize(done)
	}
	return func(done func(string)) {
		m.chain(wanted, func(done func(string)) { m.register(mod, wanted, done) }, list)(func(problem string) {
			if problem != "" && mod.failures >= failures {
				m.notef(port.Warning, "DeleteHooksUnready", "module %s is deleted although its hooks lack their configs or snapshots: %s", mod.Name, problem)
				problem = ""
			}
			done(problem)
		})
	}
}
