package fuzz

import (
	"fmt"
	"strings"

	"github.com/davit-operator/davit/sim/internal/world"
)

// situation is something that a search should come across. Its key is one in [world.Result.Reached]:
// the reason of a decision, or the world's or the judge's own words.
type situation struct{ key, text string }

func situations() []situation {
	own := func(text string) situation { return situation{text, text} }
	return []situation{
		{"Restarted", "restart"},
		own("restart at the maximum delay"),
		own("restart for a change that was undone while pods started"),
		{"Ignored", "edit of keys that a workload does not read"},
		{"Undone", "change undone in time"},
		{"Covered", "change covered by someone else's rollout"},
		{"NotCovered", "someone else's rollout, with no proof that it covers"},
		own("rollout reverted half way"),
		{"RestartReverted", "restarts put back until the operator gave up"},
		{"ConfigMissing", "required config or key missing"},
		{"WriteConflict", "patch met a conflict"},
		{"WriteRefused", "write refused"},
		{"fault: throttled", "request throttled"},
		{"fault: lost-response", "response lost"},
		{"WatchExpired", "watch expired"},
		own("events lost with an expired watch"),
		own("crash with work pending"),
		own("write landed after a crash"),
		{"RestartSeen", "restart of a crashed process seen by its successor"},
		{"AwaitingTurn", "restart waited for its turn"},
		{"RolloutFailed", "rollout failed"},
		{"RestartHeld", "restart held by a failed rollout"},
		{"RestartDamped", "restart put off by the hourly limit"},
		{"AwaitingWindow", "restart waited for its window"},
		{"AwaitingWorkload", "restart waited for a workload that it follows"},
		{"RestartCycle", "workloads that follow each other"},
		{"InvalidAnnotation", "malformed annotation"},
		{"Evicted", "pod evicted"},
		{"EvictionBlocked", "eviction forbidden by a budget"},
		own("restart of a custom kind"),
		own("restart for xing's annotation"),
		own("restart for Wave's annotation"),
		own("restart for Reloader's annotations"),
		own("restart for a SecretProviderClass"),
		own("restart at a clean exit"),
		own("take-over with a stale mark"),
		{"Resumed", "Reloader's pause ended"},
		own("Job made for a CronJob"),
		{"AwaitingJob", "CronJob waited for a running Job"},
		own("Job replaced"),
		own("workload changed with no watch on it"),
		{"Deposed", "leader deposed"},
		own("write landed after it was given up"),
		own("stale pod excused: adopted without a record"),
		own("stale pod excused: changed back unseen"),
		own("stale pod excused: held by a malformed annotation"),
		own("stale pod excused: held by another workload"),
		own("workload exempt: out of scope, or read in several ways"),
	}
}

// Tally counts the runs that reached each situation. The zero value is not usable; make one.
type Tally map[string]int

// Add counts one run.
func (t Tally) Add(r *world.Result) {
	for key := range r.Reached {
		t[key]++
	}
}

// String is a table with a row for every situation, reached or not.
func (t Tally) String() string {
	var b strings.Builder
	for _, s := range situations() {
		count := "never"
		if t[s.key] > 0 {
			count = fmt.Sprint(t[s.key])
		}
		fmt.Fprintf(&b, "%10s  %s\n", count, s.text)
	}
	return b.String()
}
