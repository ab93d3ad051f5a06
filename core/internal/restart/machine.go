package restart

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/internal/event"
	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/internal/post"
	"github.com/davit-operator/davit/core/internal/timer"
	"github.com/davit-operator/davit/core/port"
)

// Name is the job's name.
const Name = "restart"

// Machine implements [port.Machine].
type Machine struct {
	settings  *Settings
	projector *projector
	box       *outbox.Box
	events    *event.Recorder
	posts     *post.Sender
	metrics   metrics
	tally     tally

	epoch, now time.Time // of the start, and of the last step
	ticked     bool
	stopped    bool
	problem    string // as last reported
	startup    startup
	digester   *digester

	scopes  map[string]*scope
	sources sources
	peeks   map[port.ID]*peek
	order   order

	configs    configs
	workloads  map[workloadID]*workload
	matchers   index[string] // that have patterns, by namespace
	complained map[types.UID]complaints
	timers     timer.Queue[*workload]
	requests   map[port.ID]*request

	followers index[workloadID]
	deadlines timer.Queue[*workload] // for progress
	placed    int                    // workloads that count against the limit on rollouts
	queue     timer.Queue[*workload] // for a place, by rank
	entrants  []*workload            // of the queue, in this tick

	replacements      map[port.Ref]*replacement
	replacing         map[port.ID]*replacement
	replacementTimers timer.Queue[*replacement]
}

// New returns a machine that waits for [port.Start]. Owner goes into its request IDs.
func New(owner string, settings Settings) *Machine {
	box := outbox.New(owner)
	m := &Machine{
		settings: &settings, projector: newProjector(&settings),
		box: box, events: event.New(box), posts: post.New(box), metrics: newMetrics(), problem: "starting",
		scopes: map[string]*scope{}, sources: newSources(), peeks: map[port.ID]*peek{},
		workloads: map[workloadID]*workload{}, matchers: index[string]{}, complained: map[types.UID]complaints{},
		requests: map[port.ID]*request{}, followers: index[workloadID]{},
		replacements: map[port.Ref]*replacement{}, replacing: map[port.ID]*replacement{},
	}
	m.tally = newTally(m)
	return m
}

// Step implements [port.Machine].
func (m *Machine) Step(now time.Time, in port.Input) []port.Effect {
	m.now = now
	switch in := in.(type) {
	case port.Start:
		m.start(now)
	case port.Stop:
		m.stop(now)
	case port.Tick:
		m.tick(now)
	case port.Reply:
		m.route(now, in)
	}
	m.tally.settle(now)
	if problem := m.currentProblem(); problem != m.problem {
		m.problem = problem
		m.box.Add(port.Readiness{Problem: problem})
	}
	return m.box.Drain()
}

func (m *Machine) start(now time.Time) {
	m.epoch = now
	m.declareMetrics()
	if m.settings.notifyOnly() {
		m.startStage(started)
		return
	}
	m.startStage(readingKey)
}

// stop leaves what is due to the next process, since it follows from the records.
func (m *Machine) stop(now time.Time) {
	if !m.stopped {
		m.stopped = true
		m.flush(now)
	}
	m.timers, m.deadlines, m.queue = timer.Queue[*workload]{}, timer.Queue[*workload]{}, timer.Queue[*workload]{}
	m.replacementTimers = timer.Queue[*replacement]{}
}

func (m *Machine) route(now time.Time, reply port.Reply) {
	id := reply.ReplyTo()
	if r := m.requests[id]; r != nil {
		delete(m.requests, id)
		m.answered(now, r, reply)
		return
	}
	switch in := reply.(type) {
	case port.Posted:
		m.posts.Handle(now, in)
	case port.Answered:
		if r := m.replacing[id]; r != nil {
			delete(m.replacing, id)
			m.stepAnswered(now, r, in)
		}
		m.events.Handle(now, in)
	case port.Listed:
		if p := m.peeks[id]; p != nil {
			delete(m.peeks, id)
			m.peeked(now, p, in)
		}
	}
	if m.stopped {
		return
	}
	if id == m.startup.id {
		m.startupReply(now, reply)
	} else if s, ok := m.sources.For(id); ok {
		m.sourceReply(now, s, reply)
	}
}

func (m *Machine) tick(now time.Time) {
	if m.ticked = true; m.stopped {
		return
	}
	if s := &m.startup; s.paused && !now.Before(s.pause.until) {
		m.startStage(s.stage)
	}
	m.sources.Tick(now)
	for w := range m.deadlines.Due(now) {
		m.fail(now, w)
	}
	for w := range m.timers.Due(now) {
		m.act(now, w)
	}
	m.admit(now)
	for r := range m.replacementTimers.Due(now) {
		m.takeStep(r, readSpare)
	}
	m.events.Tick(now)
	m.posts.Tick(now)
}

func (m *Machine) currentProblem() string {
	switch {
	case m.startup.stage != started:
		return m.startup.problem()
	case len(m.sources.failing) > 0:
		return m.sources.problem()
	case m.problem != "" && m.sources.Busy() > 0:
		return "starting"
	}
	return ""
}

// NextWake implements [port.Machine].
func (m *Machine) NextWake() (time.Time, bool) {
	var first timer.Earliest
	first.Add(m.startup.pause.until, m.startup.paused)
	first.Add(m.sources.NextWake())
	first.Add(m.timers.Next())
	first.Add(m.deadlines.Next())
	first.Add(m.now, m.queue.Len() > 0 && m.hasRoom())
	first.Add(m.replacementTimers.Next())
	first.Add(m.events.NextWake())
	first.Add(m.posts.NextWake())
	first.Add(m.tally.nextWake())
	return first.At, first.OK && !m.stopped
}

// Busy implements [port.Machine].
func (m *Machine) Busy() int {
	return bit(m.startup.stage != started) + m.sources.Busy() + len(m.peeks) +
		m.timers.Len() + len(m.requests) + m.deadlines.Len() + m.queue.Len() +
		len(m.replacing) + m.replacementTimers.Len() + m.events.Busy() + m.posts.Busy()
}

func (m *Machine) sortedWorkloads() []*workload {
	return slices.SortedFunc(maps.Values(m.workloads), compareWorkloads)
}
