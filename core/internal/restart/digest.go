package restart

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"strings"
)

const (
	digestBytes = 8
	// A hint is a short digest of one key, so that a change made while davit was down can still be
	// named. Hints decide nothing, so they may collide, and a config with many keys goes without.
	hintBytes   = 2
	maxHintKeys = 64
)

// digester makes the keyed digests that may be shown outside the process.
type digester struct {
	id  string // names the key in records
	mac hash.Hash
	// public says that anyone can make its digests. It then gives no hints, which would tell of single keys.
	public bool
}

func newDigester(key []byte) *digester {
	d := &digester{mac: hmac.New(sha256.New, key), public: len(key) == 0}
	d.id = d.sign(4, "key", "", nil)
	return d
}

// sign includes the scope, so that equal values in two places do not show as equal.
func (d *digester) sign(size int, scope, name string, value []byte) string {
	d.mac.Reset()
	_, _ = io.WriteString(d.mac, scope+"\x00"+name+"\x00")
	d.mac.Write(value)
	return hex.EncodeToString(d.mac.Sum(nil)[:size])
}

func (d *digester) digest(s *slot, c *content) string {
	value, present := c.read(s.reference)
	if !present {
		return d.sign(digestBytes, s.config.scope, s.partID, nil)
	}
	return d.sign(digestBytes, s.config.scope, s.partID, value[:])
}

func (d *digester) hint(s *slot, it item) string {
	return d.sign(hintBytes, s.config.scope, "hint:"+it.key, it.sum[:])
}

func (d *digester) hints(s *slot, c *content) string {
	items := c.seenBy(s.reference)
	if d.public || s.key != "" || len(items) > maxHintKeys {
		return ""
	}
	var b strings.Builder
	for _, it := range items {
		b.WriteString(d.hint(s, it))
	}
	return b.String()
}

// unhinted names the live keys that were not among the hints. It cannot name a removed key.
func (d *digester) unhinted(s *slot, hints string) []string {
	const width = 2 * hintBytes
	known := map[string]bool{}
	for ; len(hints) >= width; hints = hints[width:] {
		known[hints[:width]] = true
	}
	var keys []string
	for _, it := range s.content().seenBy(s.reference) {
		if len(known) > 0 && !known[d.hint(s, it)] {
			keys = append(keys, it.key)
		}
	}
	return keys
}
