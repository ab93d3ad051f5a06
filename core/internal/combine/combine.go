// Package combine merges the tasks that wait for one hook into one run.
//
// No context is lost, repeated or reordered, except that a run of contexts of one group leaves only its last.
package combine

import "slices"

// Context is what one task tells a hook.
type Context interface {
	// Group is empty if it has none.
	Group() string
}

// Work is the part of a task that can be merged.
type Work[C Context] struct {
	Hook     string
	Contexts []C
	// Monitors are the IDs of those that the task's success unlocks.
	Monitors     []int
	AllowFailure bool
}

// Absorb adds other to the work. The result may fail only if both may.
func (w *Work[C]) Absorb(other *Work[C]) {
	for _, c := range other.Contexts {
		if last := len(w.Contexts) - 1; last >= 0 && c.Group() != "" && c.Group() == w.Contexts[last].Group() {
			w.Contexts[last] = c
		} else {
			w.Contexts = append(w.Contexts, c)
		}
	}
	w.Monitors = append(w.Monitors, other.Monitors...)
	w.AllowFailure = w.AllowFailure && other.AllowFailure
}

// Following absorbs into head the tasks that directly follow it and are for its hook, and returns how many those were.
// work is nil for a task that is no run of a hook. stop, which may be nil, is asked about each task that qualifies.
func Following[T any, C Context](head *Work[C], rest []T, work func(T) *Work[C], stop func(T) bool) int {
	n := slices.IndexFunc(rest, func(task T) bool {
		w := work(task)
		return w == nil || w.Hook != head.Hook || stop != nil && stop(task)
	})
	if n < 0 {
		n = len(rest)
	}
	for _, task := range rest[:n] {
		head.Absorb(work(task))
	}
	return n
}
