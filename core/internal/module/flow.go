package module

import (
	"bytes"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
)

// startFlow runs an enabled module, or deletes a disabled one.
func (m *Machine) startFlow(mod *module) {
	mod.begin()
	mod.beside, m.dirty = mod.troubled(), true
	flips, began := mod.flips, m.now
	wanted := func() bool { return mod.flips == flips }
	again := false
	flow := m.deletion(mod, wanted)
	if mod.on {
		flow = m.run(mod, wanted, &again)
	}
	m.hold(mod, true)
	flow(func(problem string) {
		m.hold(mod, false)
		switch {
		case !wanted():
			mod.running, mod.progress, m.dirty = false, progress{}, true
		case !mod.on && m.endFlow(mod, problem):
			m.forget(mod)
			m.notef(port.Info, "ModuleDeleted", "module %s", mod.Name)
		case mod.on:
			m.box.Measure(m.metrics.runSeconds, m.now.Sub(began).Seconds(), mod.Name, m.hooks.Activation)
			if recovered := mod.failures > 0; m.endFlow(mod, problem) {
				m.ran(mod, again, recovered)
			}
		}
	})
}

// hold keeps a module's own hooks in the main queue from running beside its flow.
func (m *Machine) hold(mod *module, held bool) {
	if mod.hooks != nil {
		mod.hooks.Hold(held)
	}
}

func (m *Machine) endFlow(mod *module, problem string) bool {
	if problem != "" {
		errors := m.metrics.runErrors
		if !mod.on {
			errors = m.metrics.deleteErrors
		}
		m.box.Measure(errors, 1, mod.Name)
	}
	return m.end(&mod.chore, "ModuleFailed", "module "+mod.Name+": ", problem)
}

func (m *Machine) ran(mod *module, again, recovered bool) {
	if !mod.ranOnce || recovered {
		m.notef(port.Info, "ModuleReady", "module %s", mod.Name)
	}
	mod.ranOnce = true
	m.repeat(&mod.chore, again, "the afterHelm hooks of module "+mod.Name)
	m.auditAll(mod)
	if mod.straggles {
		m.catchUp(mod)
	}
}

// run goes on from what is done for this enabling. It sets again if afterHelm has changed the values.
func (m *Machine) run(mod *module, wanted func() bool, again *bool) step {
	if mod.ending { // It is on again before its deletion was done.
		m.forget(mod)
	}
	var before []byte
	applied := m.global.applied + mod.applied
	return m.chain(wanted,
		m.installCRDs(mod),
		func(done func(string)) { m.register(mod, wanted, done) },
		once(&mod.startedUp, hooksOf(mod, config.OnStartup)),
		once(&mod.synchronized, func(done func(string)) { mod.hooks.Synchronize(done) }),
		func(done func(string)) { m.schedule(mod); done("") },
		hooksOf(mod, config.BeforeHelm),
		func(done func(string)) {
			// Only a run beside the main queue can meet an edit. Its hooks have not seen that, and it may switch the module off.
			if applied != m.global.applied+mod.applied {
				done("the ConfigMap was edited during its run")
				return
			}
			m.release(mod, wanted, done)
		},
		func(done func(string)) { before = mod.values.JSON(); done("") },
		hooksOf(mod, config.AfterHelm),
		func(done func(string)) { *again = !bytes.Equal(before, mod.values.JSON()); done("") },
	)
}

// hooksOf does nothing for a module that never got as far as registering its hooks.
func hooksOf(mod *module, moment config.Type) step {
	return func(done func(string)) {
		if mod.hooks == nil {
			done("")
			return
		}
		mod.hooks.Run(moment, done)
	}
}

// forget ends a module's watches, and drops its hooks and their patches.
func (m *Machine) forget(mod *module) {
	if mod.hooks != nil {
		mod.hooks.Remove()
	}
	mod.hooks, mod.values, mod.ending, mod.revision = nil, mod.values.WithoutPatch(), false, 0
	if !mod.on {
		mod.chore = chore{}
	}
}
