package restart

import (
	"time"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// webhookAttempts is how often Reloader tries to reach its webhook.
const webhookAttempts = 6

// configChanged takes a config's content, which is nil if it is gone.
func (m *Machine) configChanged(now time.Time, id configID, next *content, when span) {
	c := m.configs.get(id)
	defer m.configs.settle(c)
	counts := m.settings.countsForReloader(c.current, next)
	m.tally.changed(now, c, next, counts)
	if c.current.equal(next) {
		return
	}
	if counts && m.settings.notifyOnly() {
		m.box.Notef(port.Info, "Notifying", id.ref(), "has changed; calling the webhook")
		if !m.settings.DryRun {
			m.posts.Send(id.ref(), mark.Webhook(), webhookAttempts)
		}
	}
	if c.current == nil {
		for _, w := range m.matchers.sorted(id.namespace) {
			if w.view.matches(id.configName) {
				m.linkMatch(now, w, id.configName, 0)
			}
		}
	}
	ended := c.replace(next, when, m.oldestWorkloadWatch(id.namespace))
	for _, w := range c.sortedUsers() {
		edited := m.slotsChanged(w, c, ended)
		if len(edited) > 0 {
			w.reverts = 0
		}
		m.tally.examined(w, len(edited) > 0)
		m.review(now, w, cause{edit: &edit{config: c, before: ended.content, slots: edited}})
	}
	if m.settings.asReloader() {
		m.peekAround(id.namespace)
	}
}

// slotsChanged returns those of the workload's slots that read something different now.
func (m *Machine) slotsChanged(w *workload, c *config, ended period) []*slot {
	var edited []*slot
	for _, s := range w.slots {
		if s.config != c {
			continue
		}
		if s.muted {
			s.startAnew()
		}
		s.periodEnded(m.digester, ended, &w.rollout)
		if !s.refresh(m.digester) || s.retired {
			continue
		}
		if edited = append(edited, s); s.via != direct {
			w.latest = c
		}
	}
	return edited
}

// countsForReloader reports whether Reloader would have looked for workloads to reload.
func (s *Settings) countsForReloader(before, after *content) bool {
	r := reference{via: viaReloader}
	switch before, after = before.as(r), after.as(r); {
	case !s.asReloader() || before == nil && after == nil:
		return false
	case before == nil:
		return s.Peers.Reloader.OnCreate
	case after == nil:
		return s.OnDelete
	}
	return before.All != after.All
}
