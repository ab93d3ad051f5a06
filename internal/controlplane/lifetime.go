package controlplane

import (
	"context"
	"errors"
	"sync"
)

// ErrStopped is returned for work that is asked of a stopped [Plane] or [Server].
var ErrStopped = errors.New("the control plane has stopped")

// lifetime orders shutdown: what runs on a process ends before that process does.
type lifetime struct {
	ctx    context.Context
	cancel context.CancelFunc
	ended  chan struct{}

	release  func()     // Tells the parent, if any, that this one has ended.
	mu       sync.Mutex // Keeps a child from being added while children is waited for.
	children sync.WaitGroup
}

// newLifetime returns a lifetime that ends with ctx. The caller must call atEnd once.
func newLifetime(ctx context.Context) *lifetime {
	ctx, cancel := context.WithCancel(ctx)
	return &lifetime{ctx: ctx, cancel: cancel, ended: make(chan struct{}), release: func() {}}
}

// child returns a lifetime that ends with ctx or with l, which waits for it.
func (l *lifetime) child(ctx context.Context) (*lifetime, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if l.ctx.Err() != nil {
		return nil, ErrStopped
	}
	l.children.Add(1)
	child := newLifetime(ctx)
	unlink := context.AfterFunc(l.ctx, child.cancel)
	child.release = func() {
		unlink()
		l.children.Done()
	}
	return child, nil
}

// atEnd sets what runs once the lifetime is over and its children have ended.
func (l *lifetime) atEnd(cleanUp func()) {
	context.AfterFunc(l.ctx, func() {
		l.mu.Lock()
		l.children.Wait()
		l.mu.Unlock()
		cleanUp()
		l.release()
		close(l.ended)
	})
}

// end ends the lifetime and waits for its clean-up.
func (l *lifetime) end() {
	l.cancel()
	<-l.ended
}
