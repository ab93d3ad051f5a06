// Package queue orders tasks: one runs at a time, and one that fails stays where it is until it succeeds.
package queue

import (
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/timer"
)

// Task is an entry of a queue.
type Task[T any] struct {
	// Lane is what it holds up while it waits: the later tasks with the same one.
	Lane string
	Work T
	// Since is when it was queued, or last failed.
	Since     time.Time
	NotBefore time.Time
	Failures  int
	Problem   string // of its last failure
}

// Queue is first in, first out within each lane. The zero value is empty.
type Queue[T any] struct {
	tasks   []*Task[T]
	running *Task[T]
}

// Tasks is valid until the queue changes.
func (q *Queue[T]) Tasks() []*Task[T] { return q.tasks }

// Running is nil between tasks.
func (q *Queue[T]) Running() *Task[T] { return q.running }

// Push adds a task at the tail.
func (q *Queue[T]) Push(t *Task[T]) { q.tasks = append(q.tasks, t) }

// Advance moves a waiting task before all others that wait.
func (q *Queue[T]) Advance(t *Task[T]) {
	if t == q.running {
		return
	}
	i := slices.Index(q.tasks, t)
	q.tasks = slices.Delete(q.tasks, i, i+1)
	place := 0
	if len(q.tasks) > 0 && q.tasks[0] == q.running {
		place = 1
	}
	q.tasks = slices.Insert(q.tasks, place, t)
}

// Next is the first task that may run now. If there is none, wake says when there will be.
// Those for which skip is true are passed over. It may be nil.
func (q *Queue[T]) Next(now time.Time, skip func(T) bool) (next *Task[T], wake timer.Earliest) {
	if q.running != nil {
		return nil, wake
	}
	return q.First(now, skip)
}

// First is what Next would be if no task ran.
func (q *Queue[T]) First(now time.Time, skip func(T) bool) (next *Task[T], wake timer.Earliest) {
	var held []string
	for _, t := range q.tasks {
		switch {
		case slices.Contains(held, t.Lane), skip != nil && skip(t.Work):
		case !t.NotBefore.After(now):
			return t, timer.Earliest{}
		default:
			held = append(held, t.Lane)
			wake.Add(t.NotBefore, true)
		}
	}
	return nil, wake
}

// Start takes the result of Next.
func (q *Queue[T]) Start(t *Task[T]) { q.running = t }

// Behind lists the tasks after t. The slice is valid until the queue changes.
func (q *Queue[T]) Behind(t *Task[T]) []*Task[T] { return q.tasks[slices.Index(q.tasks, t)+1:] }

// DropBehind removes the n tasks after t, once it has absorbed them.
func (q *Queue[T]) DropBehind(t *Task[T], n int) {
	i := slices.Index(q.tasks, t) + 1
	q.tasks = slices.Delete(q.tasks, i, i+n)
}

// Remove takes out each task but the running one for which gone is true. It asks in order.
func (q *Queue[T]) Remove(gone func(*Task[T]) bool) {
	kept := q.tasks[:0]
	for _, t := range q.tasks {
		if t == q.running || !gone(t) {
			kept = append(kept, t)
		}
	}
	clear(q.tasks[len(kept):])
	q.tasks = kept
}

// Finish ends the running task, and puts others in its place.
func (q *Queue[T]) Finish(next ...*Task[T]) {
	i := slices.Index(q.tasks, q.running)
	q.tasks, q.running = slices.Replace(q.tasks, i, i+1, next...), nil
}

// Fail keeps the running task for another attempt, after the pause.
func (q *Queue[T]) Fail(now time.Time, problem string, pause time.Duration) {
	t := q.running
	t.Failures++
	t.Since, t.NotBefore, t.Problem, q.running = now, now.Add(pause), problem, nil
}

// Delay is the pause after that many failures in a row: 5s; then 6s, 7s, 9s, 13s and 21s, each with up to 0.9s more; then 32s.
func Delay(failures int, random uint64) time.Duration {
	const base, limit, jittered = 5 * time.Second, 32 * time.Second, 6
	switch {
	case failures <= 1:
		return base
	case failures > jittered:
		return limit
	}
	return base + time.Second<<(failures-2) + time.Duration(random%10)*100*time.Millisecond
}

// Bucket limits a rate. It starts full. The zero value is no limit.
type Bucket struct {
	Interval time.Duration
	Burst    int
	full     time.Time // when it is, if nothing more is taken
}

// Take reserves a token, and returns when it may be used.
func (b *Bucket) Take(now time.Time) time.Time {
	if b.Interval <= 0 {
		return now
	}
	if b.full.Before(now) {
		b.full = now
	}
	b.full = b.full.Add(b.Interval)
	ahead := b.full.Sub(now)
	if ahead/b.Interval < time.Duration(b.Burst) {
		return now
	}
	return now.Add(ahead - time.Duration(b.Burst)*b.Interval)
}

// Return gives back a token that was not used.
func (b *Bucket) Return() { b.full = b.full.Add(-b.Interval) }
