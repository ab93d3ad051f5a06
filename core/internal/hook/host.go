package hook

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/internal/queue"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/config"
)

// turn is the task that keeps the main queue for the host.
const turn jobKind = "ConvergeModules"

// hosting is what a machine needs whose hooks are in sets.
type hosting struct {
	// errands are the queues of [Set.Run] and [Set.Synchronize]. Each ends with its last task, or its first failure.
	errands []*line
	turn    *task // or nil
	backlog Backlog
	// Activation is the value of that label on the series about runs.
	Activation string
}

// Hosted returns a machine that is a part of another, its host, and has no hooks yet.
// The host calls Handle in place of Step, and Flush before it drains the box.
func Hosted(settings Settings, box *outbox.Box) *Machine {
	return newMachine(settings, box, newHostedMetrics(settings.Prefix))
}

// Backlog is the host's own work, which the metrics show in the main queue, in the place of its turn.
type Backlog struct {
	Tasks int
	// Type and Module are those of the first.
	Type, Module string
}

// Flush ends a step of the host.
func (m *Machine) Flush(own Backlog) {
	m.backlog = own
	m.measureLines()
}

func (m *Machine) errand(tasks []*task, done func(problem string, left int)) {
	if len(tasks) == 0 {
		done("", 0)
		return
	}
	l := &line{name: config.MainQueue, done: done}
	l.clear()
	for _, t := range tasks {
		l.Push(t)
	}
	m.errands = append(m.errands, l)
}

func (m *Machine) endIfOver(l *line) {
	if l.done != nil && len(l.Tasks()) == 0 {
		m.endErrand(l, "")
	}
}

func (m *Machine) endErrand(l *line, problem string) {
	m.errands = slices.DeleteFunc(m.errands, func(other *line) bool { return other == l })
	left := len(l.Tasks())
	if l.clear(); !m.stopped {
		l.done(problem, left)
	}
}

// AskTurn has the main queue kept for the host: after the tasks that wait there, or before them.
func (m *Machine) AskTurn(first bool) {
	main := m.queues[0]
	if m.turn == nil {
		m.turn = &task{Lane: "/", Since: m.now, Work: &job{kind: turn, hook: &hook{Hook: &config.Hook{}}}}
		main.Push(m.turn)
	}
	if first {
		main.Advance(m.turn)
	}
}

// HasTurn reports whether that has come.
func (m *Machine) HasTurn() bool { return m.turn != nil && m.turn == m.queues[0].Running() }

// EndTurn gives the main queue back, or the place in it up.
func (m *Machine) EndTurn() {
	if main := m.queues[0]; m.HasTurn() {
		main.Finish()
	} else if m.turn != nil {
		main.Remove(func(t *task) bool { return t == m.turn })
	}
	m.turn = nil
}

// Contended reports whether a hook could run in the main queue but for the host's turn.
func (m *Machine) Contended() bool {
	main := m.queues[0]
	t, _ := main.First(m.now, func(j *job) bool { return j.kind == turn || main.holds(j) })
	return t != nil
}

func (l *line) holds(j *job) bool {
	return l.name == config.MainQueue && l.done == nil && j.hook.set != nil && j.hook.set.held
}

// Pause is that after so many failures in a row.
func (m *Machine) Pause(failures int) time.Duration {
	if m.settings.RetryDelay > 0 {
		return m.settings.RetryDelay
	}
	return queue.Delay(failures, m.Random())
}

// MeasureScript takes what a module's "enabled" has used.
func (m *Machine) MeasureScript(module string, usage port.Usage) {
	m.measureUsage(&m.metrics.moduleRuns, []string{module, "enabled", "enabled", config.MainQueue, m.Activation}, usage)
}
