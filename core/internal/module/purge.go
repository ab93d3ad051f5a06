package module

import (
	"slices"
	"strings"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/values"
)

// purgeObstacle is why the enabled set is no evidence that a release is unwanted, or empty.
func (m *Machine) purgeObstacle() string {
	c := &m.config
	switch {
	case len(m.modules) == 0:
		return "no module was found; check the folder of the modules"
	case c.missing:
		return m.configRef().String() + " does not exist; create it"
	case c.malformed != "" || m.global.invalid != "":
		return m.configRef().String() + " is malformed or invalid; mend it"
	case !m.global.hooks.Synchronized():
		return "a global hook, which may enable modules, has yet to have its Synchronization"
	case c.placeholder && !hasFlag(c.parsed):
		return m.configRef().String() + " was made by davit; give it a flag, or remove its annotation " + placeholderAnnotation
	}
	return ""
}

func hasFlag(c *values.ConfigMap) bool {
	for _, entry := range c.Modules {
		if entry.Enabled != nil {
			return true
		}
	}
	return false
}

// mayPurge also waits while the enabled set may be about to change.
func (m *Machine) mayPurge() bool {
	obstacle := m.purgeObstacle()
	if obstacle != m.purgeHeld && obstacle != "" {
		m.notef(port.Warning, "PurgeHeld", "no release is purged, since %s", obstacle)
	}
	m.purgeHeld = obstacle
	return obstacle == "" && !m.config.unapplied && !m.evaluation.due && m.phase > evaluating
}

// isSurplus reports whether a release is provably that of a module which is off, or has gone.
func (m *Machine) isSurplus(r port.Revision) bool {
	mod := m.byName[r.Release]
	return (mod == nil || !mod.on && !mod.ending) && isModules(r) && m.owns(r) && r.Release != m.settings.IgnoredRelease
}

// unrun is an enabled module that has not had its first run, or nil.
func (m *Machine) unrun() *module {
	if i := slices.IndexFunc(m.modules, func(mod *module) bool { return mod.on && !mod.ranOnce }); i >= 0 {
		return m.modules[i]
	}
	return nil
}

// defers reports whether a release has to wait until every module has run. One of them may be its module under
// a new name, which takes its objects over; or a script may have judged without it. Only a flag is a plain wish.
func (m *Machine) defers(r port.Revision) bool {
	awaited := m.unrun()
	if mod := m.byName[r.Release]; awaited == nil || mod != nil && !m.flagOf(mod).on {
		return false
	}
	m.purgeDeferred = true
	m.notef(port.Warning, "PurgeHeld", "release %s is not purged before the module %s has had its first run", r.Release, awaited.Name)
	return true
}

func (m *Machine) resumePurge() {
	if m.purgeDeferred && m.unrun() == nil {
		m.purgeDeferred = false
		m.purge.queue()
	}
}

// purgeReleases runs no hooks. A release that cannot be uninstalled holds no other up.
func (m *Machine) purgeReleases(done func(string)) {
	m.purge.begin()
	var problems []string
	end := func(string) {
		m.end(&m.purge, "PurgeFailed", "", strings.Join(problems, "; "))
		done("")
	}
	m.inspect("", func(found []port.Revision, problem string) {
		if problem != "" {
			problems = append(problems, problem)
		}
		found = slices.Clone(found)
		slices.Reverse(found)
		each(m, found, func(r port.Revision, done func(string)) {
			if mod := m.byName[r.Release]; !m.isSurplus(r) {
				if mod != nil && !mod.on && !mod.ending && r.Release != m.settings.IgnoredRelease {
					m.noteKept(r)
				}
				done("")
				return
			}
			held := !m.mayPurge()
			if m.purge.due = m.purge.due || held; held || m.defers(r) {
				done("")
				return
			}
			m.uninstall(r.Release, "ReleasePurged", "no enabled module has that name")(func(problem string) {
				if problem != "" {
					problems = append(problems, problem)
				} else if !m.dryRun() {
					m.box.Measure(m.metrics.purged, 1)
				}
				done("")
			})
		})(end)
	})
}
