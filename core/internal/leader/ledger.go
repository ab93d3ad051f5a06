package leader

import (
	"maps"
	"slices"
	"strings"

	"github.com/davit-operator/davit/core/port"
)

// Ledger follows what the jobs of a term leave behind: writes that a release must wait for,
// and gauges that must go back to zero. The zero value is empty.
type Ledger struct {
	writes  map[port.ID]struct{}
	gauges  map[string]port.Measure // the sum for each series
	metrics map[string]*port.Metric // as the first term declared them
}

// Enter takes a job's effect, and returns the one to pass on.
func (l *Ledger) Enter(effect port.Effect) port.Effect {
	if l.metrics == nil {
		l.writes, l.gauges, l.metrics = map[port.ID]struct{}{}, map[string]port.Measure{}, map[string]*port.Metric{}
	}
	switch e := effect.(type) {
	case port.Measure:
		return l.measure(e)
	case port.Get, port.List, port.Watch, port.Post:
	case port.Request:
		if call := e.Header(); call.Target.Resource.Plural != "events" {
			l.writes[call.ID] = struct{}{}
		}
	case port.Cancel:
		if delete(l.writes, e.ID); e.ID.Seq == 0 {
			maps.DeleteFunc(l.writes, func(id port.ID, _ struct{}) bool { return id.Owner == e.ID.Owner })
		}
	}
	return effect
}

// measure makes every term add to the same series.
func (l *Ledger) measure(m port.Measure) port.Measure {
	if l.metrics[m.Metric.Name] == nil {
		l.metrics[m.Metric.Name] = m.Metric
	}
	if m.Metric = l.metrics[m.Metric.Name]; m.Metric.Gauge {
		series := m.Metric.Name + "\xff" + strings.Join(m.Labels, "\xff")
		l.gauges[series] = port.Measure{Metric: m.Metric, Labels: m.Labels, Add: l.gauges[series].Add + m.Add}
	}
	return m
}

// Answer notes that a request has had its reply.
func (l *Ledger) Answer(id port.ID) { delete(l.writes, id) }

// Unanswered counts the writes in flight, Events aside.
func (l *Ledger) Unanswered() int { return len(l.writes) }

// Close ends a term, and returns the measures that take its gauges back to zero.
func (l *Ledger) Close() []port.Effect {
	var out []port.Effect
	for _, series := range slices.Sorted(maps.Keys(l.gauges)) {
		if m := l.gauges[series]; m.Add != 0 {
			m.Add = -m.Add
			out = append(out, m)
		}
	}
	clear(l.gauges)
	clear(l.writes)
	return out
}
