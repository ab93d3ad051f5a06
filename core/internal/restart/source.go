package restart

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/feed"
	"github.com/davit-operator/davit/core/port"
)

func secrets() port.Resource { return port.Resource{Version: "v1", Plural: "secrets", Kind: "Secret"} }

func configResources() []port.Resource {
	return []port.Resource{{Version: "v1", Plural: "configmaps", Kind: "ConfigMap"}, secrets()}
}

func workloadResources() []port.Resource {
	return []port.Resource{
		{Group: "apps", Version: "v1", Plural: "deployments", Kind: "Deployment"},
		{Group: "apps", Version: "v1", Plural: "statefulsets", Kind: "StatefulSet"},
		{Group: "apps", Version: "v1", Plural: "daemonsets", Kind: "DaemonSet"},
	}
}

// source is one watched collection.
type source struct {
	*feed.Feed
	workloads bool
	seen      position // the collection is known up to here
	version   uint64   // the same, as a resource version
}

func (s *source) holds(namespace string) bool {
	return s.Source.Namespace == "" || s.Source.Namespace == namespace
}

func (s *source) configID(o port.Object) configID {
	return configID{o.Namespace, configName{secret: s.Source.Resource == secrets(), name: o.Name}}
}

func (m *Machine) scopes() []string {
	if len(m.settings.Namespaces) == 0 {
		return []string{""}
	}
	return m.settings.Namespaces
}

// startSources begins to watch configs or workloads. Workloads come once all configs are listed,
// so a config that is not known is missing, and each config's history covers every rollout seen.
func (m *Machine) startSources(workloads bool) {
	resources, project := configResources(), port.Projection(projectConfig)
	if workloads {
		resources, project = workloadResources(), projectWorkload
	}
	for _, namespace := range m.scopes() {
		for _, resource := range resources {
			s := &source{Feed: feed.New(m.box, port.Ref{Resource: resource, Namespace: namespace}, project), workloads: workloads}
			m.sources = append(m.sources, s)
			s.Start()
		}
	}
}

func (m *Machine) sourceReply(now time.Time, s *source, reply port.Reply) {
	first := !s.Listed()
	s.Handle(now, reply)
	switch in := reply.(type) {
	case port.Observed:
		m.observed(now, s, in)
	case port.Listed:
		if in.Failure == nil {
			m.listed(now, s, in, first)
		}
	}
}

func (m *Machine) observed(now time.Time, s *source, in port.Observed) {
	when := m.order.next(in.Object.Version)
	s.seen, s.version = when.to, number(in.Object.Version)
	switch {
	case in.Change == port.Bookmark:
	case !s.workloads && in.Change == port.Deleted:
		m.configChanged(now, s.configID(in.Object), nil, when.span)
	case !s.workloads:
		next, _ := in.Object.View.(*content)
		m.configChanged(now, s.configID(in.Object), next, when.span)
	case in.Change == port.Deleted:
		m.workloadDeleted(workloadID{s.Source.Resource.Kind, in.Object.Namespace, in.Object.Name}, in.Object.Version)
	default:
		m.workloadChanged(now, s.Source.Resource, in.Object, when, in.Change == port.Added)
	}
}

func (m *Machine) listed(now time.Time, s *source, in port.Listed, first bool) {
	rewound := number(in.Version) < s.version
	if rewound && m.order.comparable {
		m.distrustVersions("the cluster's storage has gone back to an earlier state")
	}
	if s.workloads {
		m.workloadsListed(now, s, in, first, rewound)
	} else {
		m.configsListed(now, s, in, first)
	}
	s.seen, s.version = m.order.of(in.Version), number(in.Version)
	unlisted := func(s *source) bool { return !s.Listed() }
	if first && !s.workloads && !slices.ContainsFunc(m.sources, unlisted) {
		m.startSources(true)
	}
}

func (m *Machine) configsListed(now time.Time, s *source, in port.Listed, first bool) {
	if first {
		for _, o := range in.Objects {
			m.configs.get(s.configID(o)).current, _ = o.View.(*content)
		}
		return
	}
	present := make(map[configID]bool, len(in.Objects))
	for _, o := range in.Objects {
		next, _ := o.View.(*content)
		present[s.configID(o)] = true
		m.configChanged(now, s.configID(o), next, m.order.sometime(s.seen, o.Version).span)
	}
	var gone []configID
	for id, c := range m.configs.byID {
		if c.live() != nil && !present[id] && s.holds(id.namespace) && id.secret == (s.Source.Resource == secrets()) {
			gone = append(gone, id)
		}
	}
	slices.SortFunc(gone, func(a, b configID) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	for _, id := range gone {
		m.configChanged(now, id, nil, m.order.sometime(s.seen, in.Version).span)
	}
}

func (m *Machine) workloadsListed(now time.Time, s *source, in port.Listed, first, rewound bool) {
	resource := s.Source.Resource
	if !first {
		present := make(map[workloadID]bool, len(in.Objects))
		for _, o := range in.Objects {
			present[workloadID{resource.Kind, o.Namespace, o.Name}] = true
		}
		for _, w := range slices.SortedFunc(maps.Values(m.workloads), compareWorkloads) {
			switch {
			case w.ref.Resource != resource || !s.holds(w.ref.Namespace):
			case rewound:
				m.forget(w)
			case !present[w.id()]:
				m.workloadDeleted(w.id(), in.Version)
			}
		}
	}
	for _, o := range in.Objects {
		when := m.order.sometime(s.seen, o.Version)
		if first || rewound {
			when = arrival{span: m.order.next(in.Version).span}
		}
		m.workloadChanged(now, resource, o, when, false)
	}
}

// watchedUpTo is the position up to which the workload's watch has shown every change.
func (m *Machine) watchedUpTo(ref port.Ref) position {
	i := slices.IndexFunc(m.sources, func(s *source) bool { return s.Source.Resource == ref.Resource && s.holds(ref.Namespace) })
	return m.sources[i].seen
}

// oldestWorkloadWatch is the position before which no workload event can still arrive.
func (m *Machine) oldestWorkloadWatch() position {
	oldest, found := position(0), false
	for _, s := range m.sources {
		if s.workloads && (!found || s.seen < oldest) {
			oldest, found = s.seen, true
		}
	}
	return oldest
}
