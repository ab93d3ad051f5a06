package module

import (
	"bytes"
	"slices"
	"strings"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/policy"
	"github.com/davit-operator/davit/internal/module/values"
)

const maxReason = 1000

type verdict struct {
	on  bool
	why string
}

func (m *Machine) flagOf(mod *module) (v verdict) {
	v.on, v.why = m.settings.Sources.Decide(mod.Key, policy.Flags{Static: mod.Enabled, Dynamic: mod.dynamic, ConfigMap: mod.entry.Enabled})
	return v
}

// evaluate finds which modules are to be enabled, and changes nothing.
func (m *Machine) evaluate(done func(verdicts []verdict, problem string)) {
	var verdicts []verdict
	soFar := []string{}
	take := func(mod *module, v verdict) {
		if verdicts = append(verdicts, v); v.on {
			soFar = append(soFar, mod.Name)
		}
	}
	each(m, m.modules, func(mod *module, done func(string)) {
		v := m.flagOf(mod)
		// A script that saw no config in place of an invalid one could have the module's release purged.
		if !v.on || mod.Script == "" || !mod.sound || m.dryRun() || !m.settings.Sources.Has(policy.Script) {
			take(mod, v)
			done("")
			return
		}
		m.runScript(mod, slices.Clip(soFar), func(said scriptResult) {
			if !said.on {
				v = verdict{why: strings.TrimSuffix("its enabled script says false: "+said.reason, ": ")}
			}
			take(mod, v)
			done(said.problem)
		})
	})(func(problem string) { done(verdicts, problem) })
}

type scriptResult struct {
	on              bool
	reason, problem string
}

// Projected implements [port.View].
func (scriptResult) Projected() {}

func (m *Machine) runScript(mod *module, soFar []string, done func(scriptResult)) {
	name := mod.Name + "/enabled"
	m.notef(port.Debug, "HookRun", "%s, for enabled", name)
	m.box.Add(port.Run{
		Call: call(m, port.Ref{}, nil, func(in port.Ran) {
			said, _ := in.View.(scriptResult)
			if in.Failure != nil {
				said.problem = in.Failure.Message
			} else {
				m.hooks.MeasureScript(mod.Name, in.Usage)
			}
			done(said)
		}),
		Name: name, Program: mod.Script, Timeout: m.settings.Hooks.Timeout,
		Fields: []port.Field{{Key: "module", Value: mod.Name}, {Key: "hook", Value: "enabled"}, {Key: "binding", Value: "enabled"}},
		Files: append(inputFiles(m.global.values, mod.values, soFar),
			port.File{Variables: []string{"MODULE_ENABLED_RESULT"}, Pattern: "module-enabled-result-*"},
			port.File{Variables: []string{"MODULE_ENABLED_REASON"}, Pattern: "module-enabled-reason-*"}),
		Read: func(contents [][]byte, _ bool) port.View {
			return readScript(name, contents[len(contents)-2], contents[len(contents)-1])
		},
	})
}

func readScript(name string, result, reason []byte) scriptResult {
	switch string(bytes.TrimSpace(bytes.TrimPrefix(result, []byte("\ufeff")))) {
	case "true":
		return scriptResult{on: true}
	case "false":
		reason = bytes.TrimSpace(reason)
		return scriptResult{reason: strings.Join(strings.Fields(strings.ToValidUTF8(string(reason[:min(len(reason), maxReason)]), "")), " ")}
	}
	return scriptResult{problem: name + " FAILED: it wrote neither true nor false; write one of those to $MODULE_ENABLED_RESULT"}
}

// evaluateAndSwitch is the evaluation of a converge, which alone switches modules on and off.
func (m *Machine) evaluateAndSwitch(done func(string)) {
	m.evaluation = chore{}
	m.evaluate(func(verdicts []verdict, problem string) {
		if problem == "" {
			m.enabled = []string{}
			for i, mod := range m.modules {
				if m.switchTo(mod, verdicts[i]); mod.on {
					m.enabled = append(m.enabled, mod.Name)
				}
			}
			m.judgeConfig()
		}
		done(problem)
	})
}

func (m *Machine) switchTo(mod *module, v verdict) {
	m.measureInfo(mod, v.on)
	if mod.why = v.why; mod.on == v.on {
		return
	}
	mod.on, mod.progress = v.on, progress{}
	mod.flips++
	mod.chore = chore{due: true, running: mod.running}
	if v.on {
		m.notef(port.Info, "ModuleEnabled", "module %s: %s", mod.Name, v.why)
		return
	}
	m.notef(port.Info, "ModuleDisabled", "module %s: %s", mod.Name, v.why)
	mod.ending = true
	m.unfollow(mod)
	if mod.hooks != nil {
		mod.hooks.Suspend()
	}
}

// askEvaluation follows a change that may switch a module. A converge that has yet to evaluate covers it.
func (m *Machine) askEvaluation() {
	m.dirty = true
	if m.phase > evaluating || m.phase == evaluating && m.converge.running {
		m.evaluation.hasten()
	} else if m.converge.failures > 0 {
		m.converge.hasten()
	}
}

// reevaluate starts a converge if the enabled set would change.
func (m *Machine) reevaluate(done func(string)) {
	m.evaluation.begin()
	m.evaluate(func(verdicts []verdict, problem string) {
		if m.end(&m.evaluation, "ConvergeFailed", "", problem) {
			m.compare(verdicts)
		} else {
			m.box.Measure(m.metrics.convergeErrors, 1)
		}
		if m.phase == idle {
			m.becomeReady()
		}
		done("")
	})
}

func (m *Machine) compare(verdicts []verdict) {
	for i, mod := range m.modules {
		if verdicts[i].on != mod.on {
			m.restartConverge("module " + mod.Name + " is to be switched: " + verdicts[i].why)
			return
		}
		mod.why = verdicts[i].why
	}
}

// setFlags takes those of a global hook.
func (m *Machine) setFlags(hook string, flags []values.Flag) {
	for _, flag := range flags {
		mod := m.byKey[flag.Key]
		switch {
		case mod == nil:
			m.notef(port.Warning, "UnknownModule", "%s sets %sEnabled, but no module has that key", hook, flag.Key)
		case !sameFlag(mod.dynamic, flag.Enabled):
			mod.dynamic = flag.Enabled
			m.askEvaluation()
		}
	}
}

func sameFlag(a, b *bool) bool { return a == b || a != nil && b != nil && *a == *b }
