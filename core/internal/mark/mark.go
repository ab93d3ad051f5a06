// Package mark computes what other tools write on workloads, byte for byte as they do:
// xing's checksums and record, and Reloader's hashes, markers and messages.
package mark

import (
	"hash"
	"time"
)

// chunk is the most that is copied at a time on the way into a hash.
const chunk = 4096

// WriteText hashes text without a copy of all of it.
func WriteText(h hash.Hash, text string) {
	buffer := make([]byte, min(len(text), chunk))
	for text != "" {
		n := copy(buffer, text)
		h.Write(buffer[:n])
		text = text[n:]
	}
}

// Stamp formats now, or the second after it if that would repeat the present value.
func Stamp(now time.Time, layout, present string) string {
	if stamp := now.UTC().Format(layout); stamp != present {
		return stamp
	}
	return now.Add(time.Second).UTC().Format(layout)
}
