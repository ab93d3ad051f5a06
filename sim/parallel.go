package sim

import (
	"context"
	"iter"
	"sync"
)

// inOrder runs do(0) to do(n-1) on several goroutines and yields the results by index, so what
// the caller sees does not depend on their number. It ends early when ctx does, and leaves none running.
func inOrder[T any](ctx context.Context, n, jobs int, do func(context.Context, int) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		type task struct {
			index  int
			result chan T
		}
		var workers sync.WaitGroup
		defer workers.Wait()
		// Work in progress gets the caller's context, so what it starts lives as long as that.
		feeding, stop := context.WithCancel(ctx)
		defer stop()

		window := 16 * jobs
		tasks, waiting := make(chan task, window), make(chan task, window)
		workers.Go(func() {
			defer close(tasks)
			defer close(waiting)
			for i := range n {
				t := task{i, make(chan T, 1)}
				for _, queue := range []chan task{waiting, tasks} {
					select {
					case queue <- t:
					case <-feeding.Done():
						return
					}
				}
			}
		})
		for range jobs {
			workers.Go(func() {
				for t := range tasks {
					if feeding.Err() == nil {
						t.result <- do(ctx, t.index)
					}
				}
			})
		}
		for t := range waiting {
			select {
			case result := <-t.result:
				if ctx.Err() != nil || !yield(result) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}
