package operator

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/davit-operator/davit/core/port"
)

// A dead connection is noticed by client-go's HTTP/2 pings, within 45s. These limits are for a stream that has
// died behind a proxy that still answers them. A healthy watch reaches neither, so it costs no request.
const (
	// silenceAfterBookmark holds once a bookmark has come, since the server then sends one every minute.
	silenceAfterBookmark = 3 * time.Minute
	// silenceAtFirst is longer than the 10 minutes that etcd may take to give the server cause for the first.
	silenceAtFirst = 20 * time.Minute
)

// follow reports each reply to a watch, up to its [port.Closed].
func (l *loop) follow(ctx context.Context, request port.Watch, report func(port.Reply)) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	limit := spread(silenceAtFirst)
	silence := l.clock.AfterFunc(limit, end)
	defer silence.Stop()
	stream, reply := l.driver.Open(ctx, request)
	report(reply)
	if stream == nil {
		return
	}
	defer stream.Close()
	for {
		reply = stream.Next(ctx)
		observed, ok := reply.(port.Observed)
		if !ok {
			break
		}
		if observed.Change == port.Bookmark {
			limit = spread(silenceAfterBookmark)
		}
		silence.Reset(limit)
		report(reply)
	}
	if ctx.Err() != nil { // Whatever error the cut caused is davit's own doing.
		reply = port.Closed{ID: request.ID}
	}
	report(reply)
}

// spread adds up to a half, so that watches that fell silent together are not renewed together.
func spread(d time.Duration) time.Duration { return d + rand.N(d/2) }
