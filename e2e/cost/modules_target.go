//go:build linux

package main

import "fmt"

const convergeOfAddonOperator = 0.2

func judgeModules(all results) (verdicts []verdict) {
	for _, own := range all {
		peer := all.find(own.scene, realAddonOperator)
		if peer == nil || own == peer {
			continue
		}
		for i, name := range convergeNames {
			verdicts = append(verdicts, verdict{
				what:  fmt.Sprintf("%s: %s against %s, %s", own.scene.name, own.subject.name, peer.subject.name, name),
				value: own.converges[i].took.Seconds() / peer.converges[i].took.Seconds(),
				limit: convergeOfAddonOperator, informative: own.scene != modules,
			})
		}
	}
	return verdicts
}

func moduleTable(all results) (lines []string) {
	for _, r := range all {
		if !r.scene.hasModules() {
			continue
		}
		for i, c := range r.converges {
			lines = append(lines, row(r.scene.name, r.subject.name, convergeNames[i], fmt.Sprintf("%.2f s", c.took.Seconds()),
				c.seconds(), fmt.Sprintf("%.0f MB", float64(c.peak)/1e6), c.requests.per(1)))
		}
	}
	if lines == nil {
		return nil
	}
	head := row("Scene", "Program", "Life", "Time", "CPU time", "Peak memory", "Requests")
	return append(append([]string{head, "|---|---|---|--:|--:|--:|---|"}, lines...), "")
}
