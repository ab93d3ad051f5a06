package hook

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/internal/hook/config"
)

// clock is the timer of all enabled bindings with one crontab.
type clock struct {
	crontab  *config.Crontab
	bindings []*binding
}

func (m *Machine) enableSchedules(h *hook) {
	for _, b := range h.bindings {
		if b.Crontab == nil {
			continue
		}
		i := slices.IndexFunc(m.clocks, func(c *clock) bool { return c.crontab.Text == b.Crontab.Text })
		if i < 0 {
			i, m.clocks = len(m.clocks), append(m.clocks, &clock{crontab: b.Crontab})
			m.wind(m.clocks[i])
		}
		m.clocks[i].bindings = append(m.clocks[i].bindings, b)
	}
}

func (m *Machine) disableSchedules(s *Set) {
	m.clocks = slices.DeleteFunc(m.clocks, func(c *clock) bool {
		c.bindings = slices.DeleteFunc(c.bindings, func(b *binding) bool { return b.hook.set == s })
		if len(c.bindings) == 0 {
			m.ticks.Clear(c)
		}
		return len(c.bindings) == 0
	})
}

// wind goes by the present, so that ticks that a process has slept through are not made up.
func (m *Machine) wind(c *clock) {
	zone := m.settings.Zone
	if zone == nil {
		zone = time.UTC
	}
	if next := c.crontab.Next(m.now.In(zone)); next.After(m.now) {
		m.ticks.Set(c, next)
	}
}

// fireSchedules queues the ticks that are due, in hook order.
func (m *Machine) fireSchedules() {
	var due []*binding
	for c := range m.ticks.Due(m.now) {
		due = append(due, c.bindings...)
		m.wind(c)
	}
	if len(due) == 0 {
		return
	}
	for _, h := range m.hooks {
		for _, b := range h.bindings {
			if slices.Contains(due, b) {
				m.enqueue(trigger{binding: b})
			}
		}
	}
}
