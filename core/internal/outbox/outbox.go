// Package outbox collects the effects of one step, and numbers a machine's requests.
package outbox

import (
	"fmt"

	"github.com/davit-operator/davit/core/port"
)

// Box is shared by the parts of one machine.
type Box struct {
	owner   string
	seq     uint64
	effects []port.Effect
}

// New returns the box of the machine with that name.
func New(owner string) *Box { return &Box{owner: owner} }

// Call gives the header of a new request.
func (b *Box) Call(target port.Ref, project port.Projection) port.Call {
	b.seq++
	return port.Call{ID: port.ID{Owner: b.owner, Seq: b.seq}, Target: target, Project: project}
}

// Add queues an effect.
func (b *Box) Add(e port.Effect) { b.effects = append(b.effects, e) }

// Notef queues a note.
func (b *Box) Notef(level port.Level, reason string, object port.Ref, format string, args ...any) {
	b.Add(port.Note{Level: level, Reason: reason, Object: object, Message: fmt.Sprintf(format, args...)})
}

// Measure queues a change to one series.
func (b *Box) Measure(metric *port.Metric, add float64, labels ...string) {
	b.Add(port.Measure{Metric: metric, Labels: labels, Add: add})
}

// Drain returns what was queued. The slice is valid until the next Add.
func (b *Box) Drain() []port.Effect {
	effects := b.effects
	b.effects = effects[:0]
	if cap(effects) > 1024 {
		b.effects = nil // A start on a large cluster must not pin its effects for good.
	}
	return effects
}
