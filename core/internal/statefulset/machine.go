package statefulset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/event"
	"github.com/davit-operator/davit/core/internal/feed"
	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/internal/timer"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// Name is the job's name.
const Name = "statefulsets"

// Resource is that of QuarksStatefulSets.
var Resource = port.Resource{Group: quarks.Group, Version: quarks.Version, Plural: quarks.Plural, Kind: quarks.Kind}

var (
	statefulSets = port.Resource{Group: "apps", Version: "v1", Plural: "statefulsets", Kind: "StatefulSet"}
	pods         = port.Resource{Version: "v1", Plural: "pods", Kind: "Pod"}
	configMaps   = port.Resource{Version: "v1", Plural: "configmaps", Kind: "ConfigMap"}
	secrets      = port.Resource{Version: "v1", Plural: "secrets", Kind: "Secret"}
	namespaces   = port.Resource{Version: "v1", Plural: "namespaces", Kind: "Namespace"}
	definitions  = port.Resource{Group: "apiextensions.k8s.io", Version: "v1", Plural: "customresourcedefinitions", Kind: "CustomResourceDefinition"}
)

// Settings are the parts of the engine's configuration that bear on this job, with their defaults applied.
type Settings struct {
	// Namespace is the operator's own, which holds the digest key.
	Namespace string
	// Namespaces, NamespaceSelector and Ignored narrow the monitored namespaces.
	Namespaces, Ignored []string
	NamespaceSelector   string
	MonitoredID         string

	DryRun, Required        bool
	MergeBursts, RollInTurn bool
	// Meltdown is how long a last-reconcile annotation is young, and MeltdownPause how long that puts a rollout off.
	Meltdown, MeltdownPause time.Duration
	// NewKey becomes the digest key if there is none.
	NewKey [32]byte
}

// Machine implements [port.Machine].
type Machine struct {
	settings Settings
	box      *outbox.Box
	events   *event.Recorder
	metrics  metrics

	now     time.Time // of the step
	stopped bool
	problem string // as last reported

	discovery discovery
	key       key
	sources   feed.Set[*source]
	failing   map[*source]struct{}
	scopes    map[string]*scope

	due      timer.Queue[*task]
	tasks    map[*task]struct{} // that are due or have a request in flight
	requests map[port.ID]func(port.Reply)
	rounds   timer.Queue[*probe]
	running  map[port.ID]*probe
}

// New returns a machine that waits for [port.Start]. Owner goes into its request IDs.
func New(owner string, settings Settings) *Machine {
	box := outbox.New(owner)
	m := &Machine{
		settings: settings, box: box, events: event.New(box), metrics: newMetrics(), problem: starting,
		failing: map[*source]struct{}{}, scopes: map[string]*scope{}, tasks: map[*task]struct{}{},
		requests: map[port.ID]func(port.Reply){}, running: map[port.ID]*probe{},
	}
	m.discovery.task = task{about: port.Ref{Resource: Resource}, act: m.look}
	m.key.task = task{about: m.keyRef(), act: m.readKey}
	return m
}

// Step implements [port.Machine].
func (m *Machine) Step(now time.Time, in port.Input) []port.Effect {
	m.now = now
	switch in := in.(type) {
	case port.Start:
		m.look()
	case port.Stop:
		m.stop()
	case port.Tick:
		m.tick()
	case port.Reply:
		m.route(in)
	}
	if problem := m.currentProblem(); problem != m.problem {
		m.problem = problem
		m.box.Add(port.Readiness{Problem: problem})
	}
	return m.box.Drain()
}

// stop gives the probes up, since a hung one would hold the Lease back.
func (m *Machine) stop() {
	m.stopped = true
	for _, id := range slices.SortedFunc(maps.Keys(m.running), func(a, b port.ID) int { return cmp.Compare(a.Seq, b.Seq) }) {
		m.box.Add(port.Cancel{ID: id})
	}
	clear(m.running)
	m.due, m.rounds = timer.Queue[*task]{}, timer.Queue[*probe]{}
}

func (m *Machine) tick() {
	if m.stopped {
		return
	}
	m.sources.Tick(m.now)
	for t := range m.due.Due(m.now) {
		m.run(t)
	}
	for p := range m.rounds.Due(m.now) {
		m.execute(p)
	}
	m.events.Tick(m.now)
}

func (m *Machine) route(reply port.Reply) {
	id := reply.ReplyTo()
	if handle := m.requests[id]; handle != nil {
		delete(m.requests, id)
		handle(reply)
	} else if p := m.running[id]; p != nil {
		delete(m.running, id)
		m.probed(p, reply.Failed())
	} else if s, ok := m.sources.For(id); ok && !m.stopped {
		m.sourceReply(s, reply)
	} else if in, ok := reply.(port.Answered); ok {
		m.events.Handle(m.now, in)
	}
}

const starting = "starting"

func (m *Machine) currentProblem() string {
	switch d := &m.discovery; {
	case len(m.failing) > 0:
		return slices.MinFunc(slices.Collect(maps.Keys(m.failing)), func(a, b *source) int {
			return cmp.Compare(a.Source.String(), b.Source.String())
		}).Problem()
	case !m.settings.Required:
		return ""
	case d.namespaces == nil:
		return cmp.Or(d.problem, starting)
	case m.problem != "" && m.sources.Busy() > 0:
		return starting
	}
	return ""
}

// NextWake implements [port.Machine].
func (m *Machine) NextWake() (time.Time, bool) {
	var first timer.Earliest
	first.Add(m.sources.NextWake())
	first.Add(m.due.Next())
	first.Add(m.rounds.Next())
	first.Add(m.events.NextWake())
	return first.At, first.OK && !m.stopped
}

// Busy implements [port.Machine]. Probes never end, so they do not count.
func (m *Machine) Busy() int {
	return m.sources.Busy() + m.due.Len() + len(m.requests) + m.events.Busy()
}

// Pending implements [port.Machine].
func (m *Machine) Pending() []port.Work {
	var work []port.Work
	for t := range m.tasks {
		work = append(work, port.Work{Object: t.about, Message: t.waitsFor(), Until: m.due.At(t)})
	}
	slices.SortFunc(work, func(a, b port.Work) int {
		return cmp.Or(cmp.Compare(a.Object.String(), b.Object.String()), cmp.Compare(a.Message, b.Message), a.Until.Compare(b.Until))
	})
	return append(m.sources.Pending(), work...)
}
