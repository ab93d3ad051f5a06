package restart

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

const recordFormat = 1

// doubtful stands in a record for pods whose content is mixed or unknown. It equals no digest.
const doubtful = "?"

// record says what the pods of a workload's present template started with.
// docs/restarts.md describes the format.
type record struct {
	Format int    `json:"v"`
	Key    string `json:"key"`
	// Trigger is the template's trigger when the record was written. A template with another one
	// is from before that restart, and so may its pods be.
	Trigger string `json:"trigger,omitempty"`
	// Replaced is the digest of a template whose stale pods someone else's rollout was replacing.
	Replaced string `json:"replaced,omitempty"`
	// Configs maps a config, then a part of it, to "digest" or "digest.hints".
	Configs map[string]map[string]string `json:"configs"`
	// Marks holds the start of each mark that another tool would read, as this write left it.
	Marks map[string]string `json:"marks,omitempty"`
	journal
}

func parseRecord(raw string) *record {
	var r record
	if raw == "" || json.Unmarshal([]byte(raw), &r) != nil || r.Format != recordFormat {
		return nil
	}
	return &r
}

func (r *record) journalOrNone() *journal {
	if r == nil {
		return &journal{}
	}
	return &r.journal
}

func (r *record) encode() string {
	encoded, _ := json.Marshal(r) // Strings and maps of them cannot fail.
	return string(encoded)
}

func (r *record) entry(s *slot) (sample, bool) {
	value, ok := r.Configs[s.configID][s.partID]
	digest, hints, _ := strings.Cut(value, ".")
	return sample{digest: digest, hints: hints}, ok
}

func (r *record) set(s *slot, entry sample) {
	if r.Configs[s.configID] == nil {
		r.Configs[s.configID] = map[string]string{}
	}
	r.Configs[s.configID][s.partID] = strings.TrimSuffix(entry.digest+"."+entry.hints, ".")
}

func (r *record) size() int {
	n := 0
	for _, parts := range r.Configs {
		n += len(parts)
	}
	return n
}

// revertedBy reports whether the template is one that the record does not vouch for.
func (r *record) revertedBy(v *view) bool {
	return r.Trigger != v.trigger || r.Replaced != "" && r.Replaced == v.template
}

// newTrigger is unlike every earlier trigger of the workload, since each restart raises the generation.
func newTrigger(now time.Time, generation int64) string {
	return now.UTC().Format(time.RFC3339) + "/" + strconv.FormatInt(generation, 10)
}

// restartedSince reports whether a davit restarted the workload between the two views.
// An undo also changes the trigger, but to one from an earlier generation.
func restartedSince(before, after *view) bool {
	_, number, _ := strings.Cut(after.trigger, "/")
	generation, err := strconv.ParseInt(number, 10, 64)
	return err == nil && after.trigger != before.trigger &&
		before.generation <= generation && generation < after.generation
}
