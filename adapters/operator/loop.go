package operator

import (
	"context"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

// inboxSize bounds what watches can queue. A full inbox slows them down and loses nothing.
const inboxSize = 256

// loop owns the driver's core. Everything that blocks runs on other goroutines and reports to inbox.
type loop struct {
	driver     *Driver
	clock      clock.Clock
	inbox      chan delivery
	questions  chan func()
	goroutines sync.WaitGroup
	tasks      *tasks
	webhooks   webhookFeed
	configMaps configMapLog
	// stepped, unless it is nil, holds a token once the core has taken a step.
	stepped chan struct{}
	// unsent holds the answers to requests that the loop has dropped, until the core has had them.
	unsent []port.Reply
}

type delivery struct {
	reply port.Reply
	task  *task
}

func newLoop(config core.Config, ports Ports) *loop {
	l := &loop{clock: ports.Clock, inbox: make(chan delivery, inboxSize), questions: make(chan func()), tasks: newTasks()}
	ports.Cancel = l.tasks.cancel
	l.driver = NewDriver(config, ports)
	return l
}

// run returns the number of requests that were still unanswered when it gave up on them.
func (l *loop) run(stop context.Context) (unanswered int, err error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer l.goroutines.Wait()
	defer cancel()

	l.step(port.Start{})
	l.settle(ctx)
	for l.wait(stop.Done()) && stop.Err() == nil {
		l.settle(ctx)
	}

	if !l.shutDown(ctx) {
		err = ErrHookCutShort
	}
	return l.tasks.awaited, err
}

// wait blocks until there is something to do, and delivers what has arrived. It reports false once done is closed.
func (l *loop) wait(done <-chan struct{}) bool {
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
	case question := <-l.questions:
		question()
	case call := <-l.webhooks.calls:
		l.step(call)
	case d := <-l.inbox:
		l.deliver(d)
	}
	l.takeCalls()
	// What has arrived goes before the tick, but only so much: a busy watch must not starve it.
	for range len(l.inbox) {
		l.deliver(<-l.inbox)
	}
	return true
}

// settle ends a turn. Requests leave only here, after the tick, so that a leader whose term
// ran out while the process stood still has cancelled its own by then.
func (l *loop) settle(ctx context.Context) {
	if at, ok := l.driver.NextWake(); ok && !at.After(l.clock.Now()) {
		l.step(port.Tick{})
	}
	l.tasks.dispatch(func(t *task) context.CancelFunc {
		own, cancel := context.WithCancel(ctx)
		if t.endsAtDeadline() && l.tasks.runsEnded {
			cancel()
		}
		l.goroutines.Go(func() {
			defer cancel()
			report := func(reply port.Reply) {
				select {
				case l.inbox <- delivery{reply, t}:
				case <-ctx.Done():
				}
			}
			if watch, ok := t.request.(port.Watch); ok {
				l.follow(own, watch, report)
			} else {
				report(l.driver.Do(own, t.request))
			}
		})
		return cancel
	})
}

func (l *loop) deliver(d delivery) {
	if l.tasks.answered(d.task, d.reply) {
		l.configMaps.note(d.task.request, d.reply)
		l.step(d.reply)
	}
}

func (l *loop) step(in port.Input) {
	select {
	case l.stepped <- struct{}{}:
	default:
	}
	for {
		for _, request := range l.driver.Step(l.clock.Now(), in) {
			if !l.tasks.add(request) {
				l.unsent = append(l.unsent, notSent(request, "too many are waiting; check that the receiver answers"))
			}
		}
		if len(l.unsent) == 0 {
			return
		}
		in, l.unsent = l.unsent[0], l.unsent[1:]
	}
}

// notSent answers a write or a post with a class of failure after which it cannot have taken effect.
func notSent(request port.Request, cause string) port.Reply {
	id := request.Header().ID
	failure := &port.Failure{Class: port.Throttled, Message: "the request was not sent: " + cause}
	if _, ok := request.(port.Post); ok {
		return port.Posted{ID: id, Failure: failure}
	}
	return port.Answered{ID: id, Failure: failure}
}

// ask runs question on the loop, where it may look at the core.
func ask[T any](ctx context.Context, l *loop, question func() T) (T, error) {
	answer := make(chan T, 1)
	select {
	case l.questions <- func() { answer <- question() }:
		return <-answer, nil
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
