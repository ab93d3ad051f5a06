package statefulset

import (
	"slices"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// establishing is how many looks a new CRD gets to be served: about a minute's worth.
const establishing = 7

// discovery finds out whether there is a job to do. Most clusters have no such CRD, and most roles
// may not see it, so unless the job is required neither is a problem, and neither leads to polling.
type discovery struct {
	task
	definition *source // watches for the CRD, while that is missing
	namespaces *source // is set while the job runs
	resting    string  // why it does not
	outdated   bool    // the CRD has been found to prune the status
}

func (m *Machine) look() {
	d := &m.discovery
	ref := port.Ref{Resource: Resource}
	if len(m.settings.Namespaces) > 0 {
		ref.Namespace = m.settings.Namespaces[0]
	}
	call := m.box.Call(ref, nil)
	call.Raw = true
	m.await(&d.task, port.List{Call: call, VersionOnly: true}, func(reply port.Reply) {
		switch f := reply.Failed(); {
		case f == nil:
			m.begin()
		case f.Class == port.NotFound && m.settings.Required:
			m.fail(&d.task, &port.Failure{Class: port.Refused, Message: missingDefinition + "; install it, or let davit apply it"})
		case m.settings.Required:
			m.fail(&d.task, f)
		case f.Denied:
			m.rest("RBAC does not let davit list them, which is as it should be if you have none")
		case f.Class == port.NotFound:
			m.awaitDefinition(f)
		default:
			m.lookAgain(f)
		}
	})
}

const missingDefinition = "the CRD " + quarks.CRDName + " is not installed"

func (m *Machine) lookAgain(f *port.Failure) {
	d := &m.discovery
	m.wakeAt(&d.task, m.now.Add(d.backoff.Next(f)), "will look for the CRD again: "+f.Message)
}

func (m *Machine) awaitDefinition(f *port.Failure) {
	d := &m.discovery
	if d.definition != nil {
		if len(d.definition.known) > 0 && d.backoff.Failures() < establishing {
			m.lookAgain(f)
		}
		return
	}
	d.resting = missingDefinition
	m.box.Notef(port.Debug, reasonResting, port.Ref{}, "%s", d.resting)
	d.definition = m.newSource(nil, definitions, nil, func(_ string, _, after port.Object) {
		if after.Name != "" {
			m.hasten(&d.task)
		}
	})
	d.definition.Raw, d.definition.Fields = true, "metadata.name="+quarks.CRDName
	m.sources.Start(d.definition)
}

// rest ends the job until the next start.
func (m *Machine) rest(why string) {
	m.closeAll()
	m.discovery.resting = why + "; davit looks again when it next starts"
	m.box.Notef(port.Info, reasonResting, port.Ref{}, "QuarksStatefulSets are not served: %s", m.discovery.resting)
}

func (m *Machine) closeAll() {
	d := &m.discovery
	for _, s := range []*source{d.definition, d.namespaces} {
		if s != nil {
			m.closeSource(s)
		}
	}
	d.definition, d.namespaces = nil, nil
}

func (m *Machine) begin() {
	d, s := &m.discovery, &m.settings
	m.closeAll()
	d.resting, d.problem = "", ""
	d.namespaces = m.newSource(nil, namespaces, nil, m.namespaceChanged)
	d.namespaces.Selector = quarks.LabelMonitored + "=" + s.MonitoredID
	if s.NamespaceSelector != "" {
		d.namespaces.Selector += "," + s.NamespaceSelector
	}
	m.box.Notef(port.Info, reasonStarted, port.Ref{}, "serving QuarksStatefulSets in namespaces with %s", d.namespaces.Selector)
	m.declareMetrics()
	m.sources.Start(d.namespaces)
}

// losesSight takes the failures of a source that say that there is no job to do, and reports whether this was one.
func (m *Machine) losesSight(s *source, f *port.Failure) bool {
	switch {
	case f.Denied && s == m.discovery.definition:
		m.rest(missingDefinition + ", and RBAC does not let davit watch for it")
	case f.Denied && s == m.discovery.namespaces && !s.Listed() && !m.settings.Required:
		m.rest(f.Message)
	case f.Class == port.NotFound && s.Source.Resource == Resource:
		m.closeAll()
		m.lookAgain(f)
	default:
		return false
	}
	return true
}

func (m *Machine) namespaceChanged(name string, before, after port.Object) {
	s, ref := &m.settings, port.Ref{Resource: namespaces, Name: name}
	switch {
	case slices.Contains(s.Ignored, name) || len(s.Namespaces) > 0 && !slices.Contains(s.Namespaces, name):
	case before.Name == "":
		m.box.Notef(port.Info, reasonMonitored, ref, "its QuarksStatefulSets are served from now on")
		m.openScope(name)
	case after.Name == "":
		m.box.Notef(port.Info, reasonUnmonitored, ref, "its QuarksStatefulSets are no longer served, and all that they made stays as it is")
		m.closeScope(m.scopes[name])
	}
}
