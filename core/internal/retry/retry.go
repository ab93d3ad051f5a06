// Package retry spaces out repeated attempts. It has no jitter, so that a retry can be replayed;
// the adapters' pools and rate limit keep many retries from arriving at once.
package retry

import (
	"time"

	"github.com/davit-operator/davit/core/port"
)

const (
	first = time.Second
	limit = 30 * time.Second
	// A server may ask for a longer pause than limit, but not for an endless one.
	longestWish = 5 * time.Minute
)

// Backoff counts consecutive failures. The zero value has seen none.
type Backoff struct {
	failures int
	delay    time.Duration
}

// Next notes a failure and returns the pause before the next attempt: 1s, 2s, 4s, up to 30s.
// A first conflict or expiry gets no pause, since reading again mends it.
func (b *Backoff) Next(f *port.Failure) time.Duration {
	b.failures++
	if b.failures == 1 && (f.Class == port.Conflict || f.Class == port.Expired) {
		return 0
	}
	b.delay = min(max(2*b.delay, first), limit)
	return max(b.delay, min(f.RetryAfter, longestWish))
}

// Failures is the number of failures since the last Reset.
func (b *Backoff) Failures() int { return b.failures }

// Reset notes a success.
func (b *Backoff) Reset() { *b = Backoff{} }

// Is reports whether there is a failure, and of that class.
func Is(f *port.Failure, class port.Class) bool { return f != nil && f.Class == class }
