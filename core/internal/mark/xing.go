package mark

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"hash"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The annotations of xing's controller.
const (
	XingOptIn   = "com.xing.deployment-restart"
	XingRecord  = XingOptIn + ".applied-config-checksums"
	XingTrigger = XingOptIn + ".timestamp" // on the pod template
)

// Checksum is xing's digest of a config's data. Go's JSON encoder has changed how it spells
// backspace and form feed, so a record may hold either of two.
type Checksum struct{ written, other [8]byte }

// String is the checksum of xing's published build.
func (c Checksum) String() string { return hex.EncodeToString(c.written[:]) }

// Matches reports whether an entry of xing's record stands for this content.
func (c Checksum) Matches(entry string) bool {
	return entry == c.String() || entry == hex.EncodeToString(c.other[:])
}

// ConfigMapChecksum takes a ConfigMap's data.
func ConfigMapChecksum(data map[string]string) Checksum {
	spelled := func(short bool) [8]byte {
		return checksum(data, func(h hash.Hash, value string) { writeEscaped(h, value, short) })
	}
	c := Checksum{written: spelled(false)}
	c.other = c.written
	for _, value := range data {
		if strings.ContainsAny(value, "\b\f") {
			c.other = spelled(true)
			break
		}
	}
	return c
}

// SecretChecksum takes a Secret's data.
func SecretChecksum(data map[string][]byte) Checksum {
	sum := checksum(data, writeBase64)
	return Checksum{sum, sum}
}

func checksum[V any](data map[string]V, write func(hash.Hash, V)) [8]byte {
	h := sha256.New()
	opening, closing := `{"`, "null"
	for _, key := range slices.Sorted(maps.Keys(data)) {
		WriteText(h, opening+key+`":"`)
		write(h, data[key])
		opening, closing = `","`, `"}`
	}
	WriteText(h, closing)
	return [8]byte(h.Sum(nil))
}

func writeBase64(h hash.Hash, value []byte) {
	encoder := base64.NewEncoder(base64.StdEncoding, h)
	_, _ = encoder.Write(value) // A hash takes everything.
	_ = encoder.Close()
}

func writeEscaped(h hash.Hash, value string, short bool) {
	const digits = "0123456789abcdef"
	buffer := make([]byte, 0, min(len(value), chunk)+utf8.UTFMax)
	for _, r := range value {
		switch letter := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case letter >= 0 && (short || r != '\b' && r != '\f'):
			buffer = append(buffer, '\\', `"\nrtbf`[letter])
		case r < ' ', r == '<', r == '>', r == '&', r == '\u2028', r == '\u2029':
			buffer = append(buffer, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
		default:
			buffer = utf8.AppendRune(buffer, r)
		}
		if len(buffer) >= chunk {
			h.Write(buffer)
			buffer = buffer[:0]
		}
	}
	h.Write(buffer)
}

// ParseXingRecord reads anything but a JSON object of strings as empty.
func ParseXingRecord(raw string) map[string]string {
	var entries map[string]string
	if raw == "" || json.Unmarshal([]byte(raw), &entries) != nil {
		return nil
	}
	return entries
}

// EncodeXingRecord is the reverse of [ParseXingRecord], for a map that is not nil.
func EncodeXingRecord(entries map[string]string) string {
	encoded, _ := json.Marshal(entries) // A map of strings cannot fail.
	return string(encoded)
}

// XingTimestamp is a value for the trigger that differs from the present one.
func XingTimestamp(now time.Time, present string) string { return Stamp(now, time.Stamp, present) }
