// Package judge checks the invariants of a finished run. docs/invariants.md states each one,
// with its exemptions and their reasons.
//
// It works from the model's history and the log of the operator's writes. It shares no code
// with the core, and never reads a digest, so a fault in a decision cannot hide itself here.
package judge

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
)

// Invariant is the name of a rule that every run must keep.
type Invariant string

// The invariants.
const (
	NoStalePods   Invariant = "no-stale-pods"
	OwnCause      Invariant = "restart-has-a-cause"
	NotEarly      Invariant = "restart-not-early"
	NotLate       Invariant = "restart-not-late"
	NotNeedless   Invariant = "restart-not-needless"
	OnlyOptedIn   Invariant = "writes-only-opted-in"
	SettledIsIdle Invariant = "settled-writes-nothing"
	NoPanic       Invariant = "no-panic"
)

// The names that users see on objects.
const (
	OptInAnnotation = "davit.dev/restart"
	// RecordAnnotation is on a workload, and TriggerAnnotation on its pod template.
	RecordAnnotation  = "davit.dev/restart-record"
	TriggerAnnotation = "davit.dev/restart-trigger"
	// KeySecret is in the operator's namespace.
	KeySecret = "davit-digest-key"
)

// Run is what happened, from the start until the operator had settled with every fault healed.
type Run struct {
	*model.History
	Lives    []Life
	Troubles []Trouble // in order, and none overlaps another
	Writes   []Write
	Sent     []Sent
	Log      []Change
	// Settled is when the operator had nothing left to do. Renewed is when it was then started anew.
	Settled, Renewed model.Moment
	// Stuck says that it never settled, because the cluster itself refuses what it needs.
	Stuck bool
	// Reach is told of each rare situation that the checks come across.
	Reach func(situation string)
}

// Life is one process of the operator.
type Life struct {
	Start    model.Moment
	Settings *Settings
}

// Trouble runs from a fault, a delay or a crash until the operator has caught up.
// Outside troubles the operator has seen and handled every write before the next is made.
type Trouble struct {
	From, To model.Moment
	// Blind says that the operator lost its memory, or events that it will never get.
	Blind bool
}

// Write is one that the operator made.
type Write struct {
	model.Moment
	Key      kinds.Key
	Settings *Settings
}

// Sent is a write at the moment at which a process sent it. Those to Leases are left out.
type Sent struct {
	model.Moment
	Verb     string
	Key      kinds.Key // its Kind is nil if it is not built in
	Settings *Settings
}

// Change is a write by anyone. Before is nil for a creation, After for a removal.
type Change struct {
	model.Moment
	Actor         model.Actor
	Key           kinds.Key
	Before, After cluster.Object
}

// Violation is a broken invariant.
type Violation struct {
	Invariant        Invariant
	Object           kinds.Key
	At               model.Moment
	Expected, Actual string
}

type judge struct {
	*Run
	found []Violation
}

// Check returns the violations, earliest first.
func Check(run *Run) []Violation {
	j := &judge{Run: run}
	j.checkWrites()
	for _, w := range run.Workloads {
		j.checkOptIn(w)
		if j.judged(w) {
			j.checkRestarts(w)
			j.checkLateness(w)
			j.checkPods(w)
		}
	}
	sort.SliceStable(j.found, func(a, b int) bool { return j.found[a].At.Seq < j.found[b].At.Seq })
	return j.found
}

// CheckPods checks for stale pods in the middle of a run, at a moment when the operator is idle and
// in no trouble. A later rollout would hide them from [Check].
func CheckPods(run Run, now model.Moment) []Violation {
	run.Settled = now
	j := &judge{Run: &run}
	for _, w := range run.Workloads {
		if j.judged(w) {
			j.checkPods(w)
		}
	}
	return j.found
}

// judged leaves out a workload whose forged status misleads the operator, or that a scope has hidden from it.
func (j *judge) judged(w *model.Workload) bool {
	return !w.StatusForged && !slices.ContainsFunc(j.Lives, func(l Life) bool { return !l.Settings.Watches(w.Key.Namespace) })
}

func (j *judge) report(invariant Invariant, object kinds.Key, at model.Moment, expected, actual string, args ...any) {
	j.found = append(j.found, Violation{invariant, object, at, expected, fmt.Sprintf(actual, args...)})
}

// OptedIn reports whether the workload asked for restarts in that version.
func OptedIn(v *model.Version) bool {
	return strings.EqualFold(v.Annotations[OptInAnnotation], "true") && !v.Deleting
}

const forever = math.MaxInt

// troubleAt returns the trouble that seq falls into, or nil.
func (j *judge) troubleAt(seq int) *Trouble {
	if in := j.troublesIn(seq, seq); len(in) > 0 {
		return &in[0]
	}
	return nil
}

func (j *judge) troublesIn(from, to int) []Trouble {
	first := sort.Search(len(j.Troubles), func(i int) bool { return j.Troubles[i].To.Seq >= from })
	end := sort.Search(len(j.Troubles), func(i int) bool { return j.Troubles[i].From.Seq > to })
	return j.Troubles[first:max(first, end)]
}

func (j *judge) calm(from, to int) bool { return len(j.troublesIn(from, to)) == 0 }

func (j *judge) blind(from, to int) bool {
	return slices.ContainsFunc(j.troublesIn(from, to), func(t Trouble) bool { return t.Blind })
}

func (j *judge) settingsAt(seq int) *Settings {
	i := sort.Search(len(j.Lives), func(i int) bool { return j.Lives[i].Start.Seq > seq })
	return j.Lives[max(i-1, 0)].Settings
}

func (j *judge) value(in model.Input, seq int) model.Value {
	return in.Read(j.ContentAt(in.Config, seq))
}

// firstUsable is the first value from one seq to another with which a pod can start, if there is one.
func (j *judge) firstUsable(in model.Input, from, to int) model.Value {
	value := j.value(in, from)
	for _, c := range j.Configs[in.Config] {
		if value.Blocks && from < c.Since.Seq && c.Since.Seq <= to {
			value = in.Read(c)
		}
	}
	return value
}

// anyValue reports whether the input had a value that satisfies match at some point from one seq to another.
func (j *judge) anyValue(in model.Input, from, to int, match func(model.Value) bool) bool {
	if match(j.value(in, from)) {
		return true
	}
	return slices.ContainsFunc(j.Configs[in.Config], func(c *model.Content) bool {
		return from < c.Since.Seq && c.Since.Seq <= to && match(in.Read(c))
	})
}

// edits lists the writes after one seq, and up to another, that changed what the revision reads.
func (j *judge) edits(r *model.Revision, after, upTo int) []model.Moment {
	var moments []model.Moment
	for _, in := range r.Inputs {
		last := j.value(in, after)
		for _, c := range j.Configs[in.Config] {
			if c.Since.Seq <= after || c.Since.Seq > upTo {
				continue
			}
			if value := in.Read(c); value != last {
				moments, last = append(moments, c.Since), value
			}
		}
	}
	return inOrder(moments)
}

func inOrder(moments []model.Moment) []model.Moment {
	slices.SortFunc(moments, func(a, b model.Moment) int { return a.Seq - b.Seq })
	return slices.CompactFunc(moments, func(a, b model.Moment) bool { return a.Seq == b.Seq })
}

func (j *judge) blocked(r *model.Revision, seq int) bool {
	return slices.ContainsFunc(r.Inputs, func(in model.Input) bool { return j.value(in, seq).Blocks })
}
