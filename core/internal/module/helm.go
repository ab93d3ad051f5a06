package module

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/policy"
	"github.com/davit-operator/davit/internal/module/values"
)

// The labels of a revision. The first two are addon-operator's.
const (
	checksumLabel      = "moduleChecksum"
	maintenanceLabel   = policy.MaintenanceLabel
	hooksChecksumLabel = "davit.dev/hooks-checksum"
	ownerLabel         = "davit.dev/owner"
	// freezeLabel has the number of the revision that begins a maintenance.
	freezeLabel = "davit.dev/maintenance-revision"
)

const deployed = "deployed"

// isModules is the proof that a release was made for a module.
func isModules(r port.Revision) bool { return r.Labels[checksumLabel] != "" }

// owns reports whether nothing says that the release is that of an operator with another ConfigMap.
func (m *Machine) owns(r port.Revision) bool {
	return r.Labels[ownerLabel] == "" || r.Labels[ownerLabel] == m.ownerName()
}

func (m *Machine) ownerName() string {
	name := m.settings.ConfigMap
	return strings.TrimRight(name[:min(len(name), validation.LabelValueMaxLength)], "-.")
}

func (m *Machine) noteKept(r port.Revision) {
	if isModules(r) {
		m.notef(port.Info, "ReleaseKept", "release %s stays: it belongs to the operator whose ConfigMap is %s", r.Release, r.Labels[ownerLabel])
	} else {
		m.notef(port.Info, "ReleaseKept", "release %s stays: it has no label %s, so it is not known to be a module's", r.Release, checksumLabel)
	}
}

func (m *Machine) helm(request port.Helm, project port.Projection, then func(port.Released)) {
	request.Namespace = m.settings.Namespace
	request.Call = call(m, port.Ref{}, project, then)
	m.box.Add(request)
}

// inspect takes no name for all releases.
func (m *Machine) inspect(name string, done func(found []port.Revision, problem string)) {
	m.helm(port.Helm{Action: port.Inspect, Release: name}, nil, func(in port.Released) { done(in.Revisions, problemOf(in.Failure)) })
}

func (m *Machine) uninstall(name, reason, why string) step {
	return func(done func(string)) {
		if m.dryRun() {
			m.notef(port.Info, "WouldUninstall", "release %s: %s", name, why)
			done("")
			return
		}
		m.helm(port.Helm{Action: port.Uninstall, Release: name}, nil, func(in port.Released) {
			if m.kindsChanged = true; in.Failure == nil {
				m.notef(port.Info, reason, "release %s: %s", name, why)
			}
			done(problemOf(in.Failure))
		})
	}
}

// renderRequest has the module's values as they are now.
func (m *Machine) renderRequest(mod *module) port.Helm {
	return port.Helm{
		Action: port.Render, Namespace: m.settings.Namespace, Release: mod.Name, Chart: mod.Dir,
		Values: values.Document(m.global.values, mod.values, nil), ObjectLabels: policy.ObjectLabels(m.settings.Labels, mod.entry.Maintenance),
	}
}
