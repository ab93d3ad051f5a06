package scenario

import (
	"fmt"
	"math"

	"github.com/itchyny/gojq"

	"github.com/davit-operator/davit/sim/internal/kinds"
)

// Check is one entry of an expectation, in the order written.
type Check struct {
	Pos   Pos
	Claim Claim
}

// Claim is what a check demands: one of the value types in this file.
type Claim interface{ claim() }

// Matches demands that the object exist and that Fields be a subset of it.
// For a Secret, stringData is already folded into data.
type Matches struct {
	Object kinds.Key
	Fields Fields
}

// Absent demands that the object not exist.
type Absent struct{ Object kinds.Key }

// Restarts counts the operator's rollouts of a workload.
type Restarts struct {
	Workload kinds.Key
	Count    Count
}

// Rollouts counts the changes of a workload's pod template, whoever made them.
type Rollouts struct {
	Workload kinds.Key
	Count    Count
}

// Writes counts the operator's writes since the previous expect step.
type Writes struct{ Count Count }

// Current demands that every pod of the workload started with today's config content.
type Current struct{ Workload kinds.Key }

// Emitted counts the Events that match. Zero fields match any. Count defaults to one or more.
type Emitted struct {
	Object          kinds.Key
	Reason, Message string
	Count           Count
}

// Metric demands a value of one series.
type Metric struct {
	Series   string // as written
	Name     string
	Labels   map[string]string
	Min, Max float64
}

// Query demands a result of a jq query on an object. Several results are compared as a list.
type Query struct {
	Object kinds.Key
	Text   string
	Code   *gojq.Code
	Equals any
}

func (Matches) claim()  {}
func (Absent) claim()   {}
func (Restarts) claim() {}
func (Rollouts) claim() {}
func (Writes) claim()   {}
func (Current) claim()  {}
func (Emitted) claim()  {}
func (Metric) claim()   {}
func (Query) claim()    {}

// Count is a range, both ends included.
type Count struct{ Min, Max int }

// Unbounded is the Max of a range that has none.
const Unbounded = math.MaxInt

// Holds reports whether n is in the range.
func (c Count) Holds(n int) bool { return c.Min <= n && n <= c.Max }

func (c Count) String() string {
	switch {
	case c.Min == c.Max:
		return fmt.Sprint(c.Min)
	case c.Max == Unbounded:
		return fmt.Sprintf("at least %d", c.Min)
	case c.Min == 0:
		return fmt.Sprintf("at most %d", c.Max)
	}
	return fmt.Sprintf("%d to %d", c.Min, c.Max)
}
