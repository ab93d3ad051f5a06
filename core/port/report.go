package port

import "time"

// Note records a decision and its reason, for logs and timelines. It never holds config values.
type Note struct {
	Level   Level
	Reason  string // a constant in CamelCase, such as "Restarted"
	Object  Ref    // zero if it concerns no single object
	Message string
	Until   time.Time // the end of a wait that the decision begins, or zero
}

// Level says who should care about a [Note].
type Level int

// The levels, from least to most urgent.
const (
	Debug Level = iota
	Info
	Warning
	Error
)

// Readiness says whether a machine can do its job. It is sent when that changes.
// A machine is not ready until it has said so.
type Readiness struct {
	Problem string // empty when ready
}

// Metric declares a family of series, which its name identifies.
type Metric struct {
	Name, Help string
	Labels     []string
	Gauge      bool // otherwise a counter
	// Buckets makes it a histogram, for which each [Measure] is one observation.
	Buckets []float64
}

// Measure adds to one series, creating it if need be.
type Measure struct {
	Metric *Metric
	Labels []string // one value for each of Metric.Labels
	Add    float64
}

func (Note) effect()      {}
func (Readiness) effect() {}
func (Measure) effect()   {}

// Publish replaces a group of the series that users' programs report. They are served apart from davit's own.
type Publish struct {
	Group   string
	Samples []Sample // applied in order
	// Keep applies the samples to the series that the group has, in place of replacing them.
	Keep bool
}

// Sample is one operation on a series.
type Sample struct {
	Name    string
	Labels  map[string]string
	Action  Action
	Value   float64
	Buckets []float64 // for Observe; empty for the usual ones
}

// Action is what a [Sample] does, and so which type its series has.
type Action string

// The actions, for a counter, a gauge and a histogram.
const (
	Add     Action = "add"
	Set     Action = "set"
	Observe Action = "observe"
)

func (Publish) effect() {}
