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
	failed  []*workload // whose rollouts for this content have failed
	known   bool        // it exists or is used, and so is counted
}

// period is a content that is no longer in force, and when it may have been.
type period struct {
	span
	content *content
	lost    bool // stands for several contents that were dropped
}

func (p period) overlaps(s span) bool { return p.from <= s.to && s.from <= p.to }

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
	byNamespace map[string]map[configName]*config
	tombstones  []*config
	known       int
}

func (cs *configs) find(id configID) *config { return cs.byNamespace[id.namespace][id.configName] }

func (cs *configs) get(id configID) *config {
	c := cs.find(id)
	if c != nil {
		return c
	}
	if cs.byNamespace == nil {
		cs.byNamespace = map[string]map[configName]*config{}
	}
	if cs.byNamespace[id.namespace] == nil {
		cs.byNamespace[id.namespace] = map[configName]*config{}
	}
	c = &config{id: id}
	cs.byNamespace[id.namespace][id.configName] = c
	return c
}

// existing lists the configs that exist in a namespace, or in all, and that choose accepts.
func (cs *configs) existing(namespace string, choose func(configID) bool) []configID {
	var ids []configID
	collect := func(configs map[configName]*config) {
		for _, c := range configs {
			if c.current != nil && choose(c.id) {
				ids = append(ids, c.id)
			}
		}
	}
	collect(cs.byNamespace[namespace])
	if namespace == "" {
		for _, configs := range cs.byNamespace {
			collect(configs)
		}
	}
	slices.SortFunc(ids, compareIDs)
	return ids
}

// drop forgets a namespace that no workload uses any more.
func (cs *configs) drop(namespace string) {
	for _, c := range cs.byNamespace[namespace] {
		cs.known -= bit(c.known)
	}
	delete(cs.byNamespace, namespace)
}

func (cs *configs) link(id configID, w *workload) *config {
	c := cs.get(id)
	if c.users == nil {
		c.users, c.scope = map[*workload]struct{}{}, id.namespace+"/"+id.String()
	}
	c.users[w] = struct{}{}
	cs.settle(c)
	return c
}

func (cs *configs) unlink(c *config, w *workload) {
	if _, linked := c.users[w]; linked {
		delete(c.users, w)
		cs.settle(c)
	}
}

// settle follows each change to a config or its users. It queues one that is gone and unused for removal.
func (cs *configs) settle(c *config) {
	known := c.current != nil || len(c.users) > 0
	cs.known, c.known = cs.known+bit(known)-bit(c.known), known
	if known {
		return
	}
	cs.tombstones = append(cs.tombstones, c)
	if len(cs.tombstones) > maxTombstones {
		oldest := cs.tombstones[0]
		cs.tombstones = cs.tombstones[1:]
		if !oldest.known && cs.find(oldest.id) == oldest {
			delete(cs.byNamespace[oldest.id.namespace], oldest.id.configName)
		}
		if len(cs.byNamespace[oldest.id.namespace]) == 0 {
			delete(cs.byNamespace, oldest.id.namespace)
		}
	}
}
