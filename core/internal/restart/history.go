package restart

import (
	"maps"
	"slices"
)

const (
	// maxPast bounds the contents kept for one config while workload watches lag behind it.
	maxPast = 64
	// maxTombstones bounds the deleted configs that are remembered though nothing uses them.
	maxTombstones = 1024
)

// config is what is known of one ConfigMap or Secret, whether it exists or not.
type config struct {
	id      configID
	scope   string
	current *content
	since   position // the earliest at which current may have been in force
	past    []period // oldest first
	users   map[*workload]struct{}
}

type configID struct {
	namespace string
	configName
}

// period is a content that is no longer in force, and when it may have been.
type period struct {
	span
	content *content
	lost    bool // stands for several contents that were dropped
}

func (p period) overlaps(s span) bool { return p.from <= s.to && s.from <= p.to }

func (c *config) live() *content { return c.current }

// replace ends the current content and returns its period. Periods that end before needed
// are dropped: every workload event that could fall into them has been seen.
func (c *config) replace(next *content, when span, needed position) period {
	ended := period{span: span{c.since, max(when.to, 1) - 1}, content: c.current}
	c.past = slices.DeleteFunc(append(c.past, ended), func(p period) bool { return p.to < needed })
	if len(c.past) > maxPast {
		c.past = slices.Replace(c.past, 0, 2, period{span: span{c.past[0].from, c.past[1].to}, lost: true})
	}
	c.current, c.since = next, when.from
	return ended
}

func (c *config) sortedUsers() []*workload {
	return slices.SortedFunc(maps.Keys(c.users), compareWorkloads)
}

// configs holds every config in scope. An unused one is needed too: the workload that
// uses it may already exist, on a watch that lags.
type configs struct {
	byID       map[configID]*config
	tombstones []*config
}

func (cs *configs) get(id configID) *config {
	c := cs.byID[id]
	if c == nil {
		c = &config{id: id}
		cs.byID[id] = c
	}
	return c
}

func (cs *configs) link(id configID, w *workload) *config {
	c := cs.get(id)
	if c.users == nil {
		c.users, c.scope = map[*workload]struct{}{}, id.namespace+"/"+id.String()
	}
	c.users[w] = struct{}{}
	return c
}

func (cs *configs) unlink(c *config, w *workload) {
	if _, linked := c.users[w]; linked {
		delete(c.users, w)
		cs.bury(c)
	}
}

// bury queues a config for removal if it is gone and unused.
func (cs *configs) bury(c *config) {
	dead := func(c *config) bool { return c.current == nil && len(c.users) == 0 }
	if !dead(c) {
		return
	}
	cs.tombstones = append(cs.tombstones, c)
	if len(cs.tombstones) > maxTombstones {
		oldest := cs.tombstones[0]
		cs.tombstones = cs.tombstones[1:]
		if dead(oldest) && cs.byID[oldest.id] == oldest {
			delete(cs.byID, oldest.id)
		}
	}
}
