// Package status is what the core tells the debug socket about hooks. Its values are immutable.
package status

import "io"

// Status is the state of the hooks at one moment.
type Status struct {
	// Queues has main first, and then the others by name.
	Queues []Queue
	Hooks  []Hook // in hook order
}

// Queue is one queue.
type Queue struct {
	Name string
	// Status is such as "run first task" or "sleep after fail for 5s".
	Status string
	// Tasks holds a description of each.
	Tasks []string
}

// Hook is one hook, with its kubernetes bindings.
type Hook struct {
	Name     string
	Monitors []Monitor
}

// Monitor is what one kubernetes binding has seen.
type Monitor struct {
	Binding string
	// Snapshot writes a JSON array.
	Snapshot                 io.WriterTo
	SinceStart, SinceLastRun Operations
}

// Operations counts the changes to a snapshot. Count is its size.
type Operations struct{ Count, Added, Modified, Deleted, Cleaned int }
