package operator

import (
	"context"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/davit-operator/davit/core/port"
)

const (
	// drainTimeout is well inside a pod's default termination grace period.
	drainTimeout = 10 * time.Second
	// watchLifetime bounds how long a connection that has gone silent is trusted. Resuming costs no list.
	watchLifetime = 5 * time.Minute
	// inboxSize bounds what watches can queue. A full inbox slows them down and loses nothing.
	inboxSize = 256
)

// loop owns the driver's core. Everything that blocks runs on other goroutines and reports to inbox.
type loop struct {
	driver *Driver
	clock  clock.Clock
	inbox  chan delivery
	tasks  sync.WaitGroup
	// Separate pools keep a long list or a backlog of Events from holding up a restart.
	reads, writes, events pool
}

type delivery struct {
	reply port.Reply
	from  *pool // nil for a watch
}

// pool bounds the requests in flight. Machines bound its queue, to one request for each object.
type pool struct {
	limit, running int
	queue          []port.Request
}

func newLoop(driver *Driver, c clock.Clock) *loop {
	return &loop{
		driver: driver, clock: c, inbox: make(chan delivery, inboxSize),
		reads: pool{limit: 4}, writes: pool{limit: 8}, events: pool{limit: 4},
	}
}

// run returns the number of writes that were still unanswered when it gave up on them.
func (l *loop) run(stop context.Context) int {
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer l.tasks.Wait()
	defer cancel()

	l.step(ctx, port.Start{})
	for l.turn(ctx, stop.Done()) {
		l.tickIfDue(ctx)
	}

	l.writes.queue, l.reads.queue = nil, nil // The next start decides these again.
	l.step(ctx, port.Stop{})
	deadline, release := l.clock.WithTimeout(ctx, drainTimeout)
	defer release()
	unanswered := func() int { return l.writes.running + l.events.running + len(l.events.queue) }
	for unanswered() > 0 {
		if !l.turn(ctx, deadline.Done()) {
			break
		}
	}
	return unanswered()
}

// turn waits for something to do, and reports false once done is closed.
func (l *loop) turn(ctx context.Context, done <-chan struct{}) bool {
	var wake <-chan time.Time
	if at, ok := l.driver.NextWake(); ok {
		timer := l.clock.Timer(l.clock.Until(at))
		defer timer.Stop()
		wake = timer.C
	}
	select {
	case <-done:
		return false
	case <-wake:
	case d := <-l.inbox:
		l.deliver(ctx, d)
	}
	// What has arrived goes before the tick, but only so much: a busy watch must not starve it.
	for range len(l.inbox) {
		l.deliver(ctx, <-l.inbox)
	}
	return true
}

func (l *loop) tickIfDue(ctx context.Context) {
	if at, ok := l.driver.NextWake(); ok && !at.After(l.clock.Now()) {
		l.step(ctx, port.Tick{})
	}
}

func (l *loop) deliver(ctx context.Context, d delivery) {
	if d.from != nil {
		d.from.running--
	}
	l.step(ctx, d.reply)
}

func (l *loop) step(ctx context.Context, in port.Input) {
	for _, request := range l.driver.Step(l.clock.Now(), in) {
		if watch, ok := request.(port.Watch); ok {
			l.tasks.Go(func() { l.follow(ctx, watch) })
			continue
		}
		p := l.poolFor(request)
		p.queue = append(p.queue, request)
	}
	for _, p := range []*pool{&l.reads, &l.writes, &l.events} {
		for ; p.running < p.limit && len(p.queue) > 0; p.running++ {
			request := p.queue[0]
			p.queue[0], p.queue = nil, p.queue[1:]
			l.tasks.Go(func() { l.post(ctx, delivery{l.driver.Do(ctx, request), p}) })
		}
	}
}

func (l *loop) poolFor(request port.Request) *pool {
	switch request.(type) {
	case port.List, port.Get:
		return &l.reads
	}
	if request.Header().Target.Resource.Plural == "events" {
		return &l.events
	}
	return &l.writes
}

func (l *loop) follow(ctx context.Context, request port.Watch) {
	life, end := l.clock.WithTimeout(ctx, watchLifetime)
	defer end()
	stream, reply := l.driver.Open(ctx, request)
	if stream != nil {
		defer stream.Close()
	}
	for l.post(ctx, delivery{reply: reply}) {
		if _, closed := reply.(port.Closed); closed {
			return
		}
		reply = stream.Next(life)
	}
}

func (l *loop) post(ctx context.Context, d delivery) bool {
	select {
	case l.inbox <- d:
		return true
	case <-ctx.Done():
		return false
	}
}
