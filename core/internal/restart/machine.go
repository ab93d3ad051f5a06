package restart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/event"
	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/internal/timer"
	"github.com/davit-operator/davit/core/port"
)

// Name is the job's name.
const Name = "restart"

// Settings are the parts of core.Config that bear on restarts.
type Settings struct {
	Namespace       string
	Namespaces      []string // without repeats
	DryRun          bool
	NewKey          [32]byte // becomes the digest key if the cluster has none
	GracePeriod     time.Duration
	MaxDelay        time.Duration
	OnDelete        bool
	CompareVersions bool
}

// Machine implements [port.Machine].
type Machine struct {
	settings Settings
	box      *outbox.Box
	events   *event.Recorder
	metrics  metrics

	startup  startup
	digester *digester
	sources  []*source
	order    order
	problem  string // as last reported
	stopped  bool

	configs   configs
	workloads map[workloadID]*workload
	timers    timer.Queue[*workload]
	requests  map[port.ID]*request
}

// New returns a machine that waits for [port.Start]. Owner goes into its request IDs.
func New(owner string, settings Settings) *Machine {
	box := outbox.New(owner)
	return &Machine{
		settings: settings, box: box, events: event.New(box), metrics: newMetrics(), problem: "starting",
		configs:   configs{byID: map[configID]*config{}},
		workloads: map[workloadID]*workload{},
		requests:  map[port.ID]*request{},
	}
}

// Step implements [port.Machine].
func (m *Machine) Step(now time.Time, in port.Input) []port.Effect {
	switch in := in.(type) {
	case port.Start:
		m.declareMetrics()
		m.startStage(readingKey)
	case port.Stop:
		// Nothing needs flushing: whatever is due follows from the records.
		m.stopped, m.timers = true, timer.Queue[*workload]{}
	case port.Tick:
		m.tick(now)
	case port.Reply:
		m.route(now, in)
	}
	if problem := m.currentProblem(); problem != m.problem {
		m.problem = problem
		m.box.Add(port.Readiness{Problem: problem})
	}
	return m.box.Drain()
}

func (m *Machine) route(now time.Time, reply port.Reply) {
	id := reply.ReplyTo()
	if in, ok := reply.(port.Answered); ok {
		if r := m.requests[id]; r != nil {
			delete(m.requests, id)
			m.answered(now, r, in)
			return
		}
		if m.events.Handle(now, in) {
			return
		}
	}
	if m.stopped {
		return
	}
	if id == m.startup.id {
		m.startupReply(now, reply)
	} else if i := slices.IndexFunc(m.sources, func(s *source) bool { return s.Owns(id) }); i >= 0 {
		m.sourceReply(now, m.sources[i], reply)
	}
}

func (m *Machine) tick(now time.Time) {
	if m.stopped {
		return
	}
	if s := &m.startup; s.paused && !now.Before(s.pause.until) {
		m.startStage(s.stage)
	}
	for _, s := range m.sources {
		s.Tick(now)
	}
	for w, ok := m.timers.PopDue(now); ok; w, ok = m.timers.PopDue(now) {
		m.act(now, w)
	}
	m.events.Tick(now)
}

func (m *Machine) currentProblem() string {
	if m.startup.stage != started {
		return m.startup.problem()
	}
	problem := ""
	for _, s := range m.sources {
		if s.Problem() != "" {
			return s.Problem()
		}
		if !s.Listed() || !m.sources[len(m.sources)-1].workloads || m.problem != "" && !s.Watching() {
			problem = "starting"
		}
	}
	return problem
}

// NextWake implements [port.Machine].
func (m *Machine) NextWake() (time.Time, bool) {
	var first timer.Earliest
	first.Add(m.startup.pause.until, m.startup.paused)
	for _, s := range m.sources {
		first.Add(s.NextWake())
	}
	first.Add(m.timers.Next())
	first.Add(m.events.NextWake())
	return first.At, first.OK && !m.stopped
}

// Busy implements [port.Machine].
func (m *Machine) Busy() int {
	n := bit(m.startup.stage != started) + m.timers.Len() + len(m.requests) + m.events.Busy()
	for _, s := range m.sources {
		n += bit(!s.Watching())
	}
	return n
}

// Pending implements [port.Machine].
func (m *Machine) Pending() []port.Work {
	var work []port.Work
	if s := &m.startup; s.stage != started {
		work = append(work, port.Work{Message: "has not started: " + cmp.Or(s.pause.problem, "it waits for an answer"), Until: s.pause.until})
	}
	for _, s := range m.sources {
		if !s.Watching() {
			work = append(work, s.Pending())
		}
	}
	for _, w := range slices.SortedFunc(maps.Values(m.workloads), compareWorkloads) {
		at := m.timers.At(w)
		switch {
		case w.inFlight != nil:
			work = append(work, port.Work{Object: w.ref, Message: "waits for the API server's answer"})
		case at.IsZero():
		case w.pause.problem != "":
			work = append(work, port.Work{Object: w.ref, Message: "waits to try again: " + w.pause.problem, Until: at})
		case w.state != waiting:
			work = append(work, port.Work{Object: w.ref, Message: "waits to have its record written", Until: at})
		default:
			work = append(work, port.Work{Object: w.ref, Message: "waits to restart: " + m.staleReason(w), Until: at})
		}
	}
	if n := m.events.Busy(); n > 0 {
		work = append(work, port.Work{Message: fmt.Sprintf("has %d Event(s) to write", n)})
	}
	return work
}
