// Package metrics holds the series that machines measure, and serves them to Prometheus.
package metrics

import (
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/davit-operator/davit/core/port"
)

// Store is a [prometheus.Collector]. The zero value is empty. It is safe for concurrent use.
type Store struct {
	mu     sync.Mutex
	series map[key]*series
}

type key struct {
	metric *port.Metric
	labels string
}

type series struct {
	labels []string
	value  float64
}

// Apply carries out a measurement.
func (s *Store) Apply(m port.Measure) {
	k := key{m.Metric, strings.Join(m.Labels, "\xff")}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.series == nil {
		s.series = map[key]*series{}
	}
	if s.series[k] == nil {
		s.series[k] = &series{labels: slices.Clone(m.Labels)}
	}
	s.series[k].value += m.Add
}

// Describe sends nothing, since machines declare their metrics as they measure.
func (*Store) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (s *Store) Collect(out chan<- prometheus.Metric) {
	for _, m := range s.snapshot() {
		out <- m
	}
}

func (s *Store) snapshot() []prometheus.Metric {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]prometheus.Metric, 0, len(s.series))
	for k, one := range s.series {
		kind := prometheus.CounterValue
		if k.metric.Gauge {
			kind = prometheus.GaugeValue
		}
		desc := prometheus.NewDesc(k.metric.Name, k.metric.Help, k.metric.Labels, nil)
		m, err := prometheus.NewConstMetric(desc, kind, one.value, one.labels...)
		if err != nil {
			m = prometheus.NewInvalidMetric(desc, err)
		}
		all = append(all, m)
	}
	return all
}
