package world

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
)

// bookmarkEvery is how often a real API server tells a quiet watch how far it has come.
const bookmarkEvery = time.Minute

// stream is one of the operator's watches. The log says which events it must get, so the world
// reads exactly those from the real watch, and then delivers them at a time of its own choosing.
type stream struct {
	operator.Stream
	request port.Watch
	kind    *kinds.Kind
	version uint64    // read up to here
	lastDue time.Time // of its latest event; no later one may overtake that
	// bookmarked is when it last got a bookmark, or was opened.
	bookmarked  time.Time
	undelivered int
	closed      bool
}

func (w *world) open(p *process, request port.Watch) port.Reply {
	opened, reply := p.driver.Open(w.ctx, request)
	if opened != nil {
		from, _ := strconv.ParseUint(request.From, 10, 64)
		p.streams = append(p.streams, &stream{Stream: opened, request: request, kind: keyOf(request.Target).Kind, version: from, bookmarked: w.now})
		p.watches = max(p.watches, len(p.streams))
	}
	return reply
}

// replay queues what happened between the version that a new stream starts from and now.
func (w *world) replay(s *stream) {
	log := w.backend.State().Log[:w.logged]
	first := len(log)
	for first > 0 && (log[first-1].Version > s.version || log[first-1].Background) {
		first--
	}
	for _, change := range log[first:] {
		w.forward(s, change)
	}
}

func (w *world) broadcast(change cluster.Change) {
	if w.process != nil {
		for _, s := range w.process.streams {
			w.forward(s, change)
		}
	}
}

func (w *world) forward(s *stream, change cluster.Change) {
	scope := s.request.Target.Namespace
	if change.Key.Kind != s.kind || scope != "" && scope != change.Key.Namespace || change.Version <= s.version {
		return
	}
	observed, err := w.read(s, change)
	if err != nil {
		w.abort(err)
		return
	}
	s.version = change.Version
	if change.Background {
		return // It would make the timeline depend on when the server gets round to its housekeeping.
	}
	if due := w.now.Add(w.lags[s.kind]); due.After(s.lastDue) {
		s.lastDue = due
	}
	if s.lastDue.After(w.now) {
		w.beginTroubleAt(w.Moment(), false)
	}
	s.undelivered++
	p := w.process
	w.WakeAt(s.lastDue, func() {
		if !s.closed {
			s.undelivered--
			w.deliver(p, observed)
		}
	})
}

// read takes the change from the watch itself. The server's own bookmarks come in real time, and are skipped.
func (w *world) read(s *stream, change cluster.Change) (port.Observed, error) {
	for {
		reply := s.Next(w.ctx)
		observed, ok := reply.(port.Observed)
		switch {
		case ok && observed.Change == port.Bookmark:
		case ok && observed.Object.Version == strconv.FormatUint(change.Version, 10):
			return observed, nil
		default:
			return observed, fmt.Errorf("the operator's watch of %s ended or skipped a change to %s; run the scenario again", s.request.Target, change.Key)
		}
	}
}

// sendBookmarks is called before the clock moves on to the given time.
func (w *world) sendBookmarks(until time.Time) {
	if w.process == nil {
		return
	}
	for _, s := range w.process.streams {
		if until.Sub(s.bookmarked) >= bookmarkEvery && s.undelivered == 0 && s.version < w.version {
			s.bookmarked = until
			w.deliver(w.process, port.Observed{ID: s.request.ID, Change: port.Bookmark, Object: port.Object{Version: strconv.FormatUint(w.version, 10)}})
		}
	}
}

// expire ends the watches of a kind as a compaction does. Events that lag behind are never delivered.
func (w *world) expire(kind *kinds.Kind) {
	p := w.process
	if p == nil {
		return
	}
	for _, s := range slices.Clone(p.streams) {
		if s.kind != kind {
			continue
		}
		if s.undelivered > 0 {
			w.reach("events lost with an expired watch")
		}
		w.beginTrouble(true)
		s.close()
		p.streams = slices.DeleteFunc(p.streams, func(other *stream) bool { return other == s })
		w.deliver(p, port.Closed{ID: s.request.ID, Failure: &port.Failure{Class: port.Expired, Message: "too old resource version"}})
	}
}

func (s *stream) close() {
	s.closed = true
	s.Close()
}

func (w *world) closeStreams() {
	if w.process != nil {
		for _, s := range w.process.streams {
			s.close()
		}
		w.process.streams = nil
	}
}
