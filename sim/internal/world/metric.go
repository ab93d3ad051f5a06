package world

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/davit-operator/davit/sim/internal/scenario"
	"github.com/davit-operator/davit/sim/internal/suggest"
)

// openEnded is the metric whose series appear only as they count, so that one that is missing is 0.
const openEnded = "davit_api_requests_total"

// testMetric adds up the series that have the given labels.
func (w *world) testMetric(c scenario.Metric) []Mismatch {
	m := Mismatch{Subject: "metric " + c.Series, Expected: fmt.Sprint(c.Min)}
	switch {
	case math.IsInf(c.Max, 1):
		m.Expected = fmt.Sprintf("at least %v", c.Min)
	case math.IsInf(c.Min, -1):
		m.Expected = fmt.Sprintf("at most %v", c.Max)
	case c.Min != c.Max:
		m.Expected = fmt.Sprintf("%v to %v", c.Min, c.Max)
	}
	if w.process == nil {
		m.Actual = "none, since the operator is down"
		return []Mismatch{m}
	}
	registry := prometheus.NewRegistry()
	w.abort(registry.Register(w.process.driver.Metrics()))
	families, err := registry.Gather()
	w.abort(err)
	var names []string
	for _, family := range families {
		names = append(names, family.GetName())
	}
	i := slices.Index(names, c.Name)
	if i < 0 {
		m.Actual, m.Hint = "the operator has no such metric", "it has "+some(names, strings.Clone)
		if nearest, ok := suggest.Nearest(c.Name, names); ok {
			m.Hint = "did you mean " + nearest + "?"
		}
		return []Mismatch{m}
	}
	total, matched, known := sumOf(families[i], c.Labels)
	switch {
	case !known:
		m.Actual = "the metric does not have those labels"
		m.Hint = "it has " + some(families[i].GetMetric()[0].GetLabel(), (*dto.LabelPair).GetName)
	case matched == 0 && c.Name != openEnded:
		m.Actual = "the metric has no series with those values"
		m.Hint = "it has " + nearestSeries(families[i], c.Labels)
	case total < c.Min || total > c.Max:
		m.Actual = fmt.Sprint(total)
		if len(w.run.Lives) > 1 {
			m.Hint = "counters begin at 0 with each start of the operator"
		}
	default:
		return nil
	}
	return []Mismatch{m}
}

func sumOf(family *dto.MetricFamily, labels map[string]string) (total float64, matched int, known bool) {
	for _, series := range family.GetMetric() {
		named, equal := 0, 0
		for _, pair := range series.GetLabel() {
			if value, ok := labels[pair.GetName()]; ok {
				named++
				if value == pair.GetValue() {
					equal++
				}
			}
		}
		if known = named == len(labels); equal == len(labels) {
			matched++
			total += series.GetCounter().GetValue() + series.GetGauge().GetValue()
		}
	}
	return total, matched, known
}

// nearestSeries names the values that a label has, or only the likely one.
func nearestSeries(family *dto.MetricFamily, labels map[string]string) string {
	var all []string
	for _, series := range family.GetMetric() {
		for _, pair := range series.GetLabel() {
			text := fmt.Sprintf("%s=%q", pair.GetName(), pair.GetValue())
			if _, near := suggest.Nearest(labels[pair.GetName()], []string{pair.GetValue()}); near {
				return text
			}
			all = append(all, text)
		}
	}
	return some(all, strings.Clone)
}
