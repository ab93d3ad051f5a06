//go:build linux

package main

import (
	"fmt"
	"time"
)

const (
	memoryOfShellOperator = 1.0 / 3
	startOfShellOperator  = 0.2
	delayOfShellOperator  = 0.1
)

func judgeHooks(all results) (verdicts []verdict) {
	peer := all.find(hooks, realShellOperator)
	for _, own := range all {
		if peer == nil || own.scene != hooks || own == peer {
			continue
		}
		what := fmt.Sprintf("%s: %s against %s", hooks.name, own.subject.name, peer.subject.name)
		memory, _ := ratios(own, peer, what)
		memory.limit = memoryOfShellOperator
		verdicts = append(verdicts, memory,
			verdict{what: what + ", last Synchronization", value: own.synchronized.Seconds() / peer.synchronized.Seconds(), limit: startOfShellOperator},
			verdict{what: what + ", median delay", value: percentile(own.delays, 50).Seconds() / percentile(peer.delays, 50).Seconds(), limit: delayOfShellOperator})
	}
	return verdicts
}

func percentile(sorted []time.Duration, p int) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[len(sorted)*p/100]
}

func hookTable(all results) (lines []string) {
	milliseconds := func(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
	for _, r := range all {
		if r.scene == hooks {
			lines = append(lines, row(r.scene.name, r.subject.name, fmt.Sprintf("%.0f MB", float64(r.peak)/1e6), fmt.Sprintf("%.2f s", r.cpu.Seconds()),
				fmt.Sprintf("%.2f s", r.synchronized.Seconds()),
				milliseconds(percentile(r.delays, 50)), milliseconds(percentile(r.delays, 10))+" to "+milliseconds(percentile(r.delays, 90)), milliseconds(percentile(r.writes, 50))))
		}
	}
	if lines == nil {
		return nil
	}
	head := row("Scene", "Program", "Peak memory", "CPU time", "Last Synchronization", "Median delay", "10th to 90th percentile", "The write alone")
	return append(append([]string{head, "|---|---|--:|--:|--:|--:|--:|--:|"}, lines...), "")
}
