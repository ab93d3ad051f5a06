//go:build linux

package main

import (
	"fmt"
	"slices"
)

// verdict is one figure, and the most that it may be.
type verdict struct {
	what         string
	value, limit float64
	// informative figures have no limit.
	informative bool
}

func (v verdict) missed() bool {
	if v.informative {
		return false
	}
	met := v.value <= v.limit // which a value that is not a number is not
	return !met
}

const (
	memoryOfReloader = 0.2
	cpuOfReloader    = 0.1
	// sizeAllowance is what "memory follows the number of configs, not their size" leaves for noise.
	// Holding the field scene's data would take about five times the memory.
	sizeAllowance = 1.2
)

// judge gives a verdict for each target whose figures were measured.
func judge(all results) (verdicts []verdict) {
	for _, r := range all {
		if r.subject.program == davit && r.subject.role == nil && (r.scene == fleet || r.scene == tenThousand) {
			verdicts = append(verdicts, judgeRequests(r)...)
		}
	}
	for _, s := range []*scene{fleet, large} {
		for _, who := range []*subject{davitRun, asReloader, inReloaderRole} {
			if own, peer := all.find(s, who), all.find(s, realReloader); own != nil && peer != nil {
				memory, cpu := ratios(own, peer, fmt.Sprintf("%s: %s against Reloader", s.name, who.name))
				memory.limit, cpu.limit = memoryOfReloader, cpuOfReloader
				cpu.informative = s != fleet || who.role != nil
				verdicts = append(verdicts, memory, cpu)
			}
		}
	}
	if own, peer := all.find(fleet, asXing), all.find(fleet, realXing); own != nil && peer != nil {
		memory, cpu := ratios(own, peer, fmt.Sprintf("%s: %s against %s", fleet.name, asXing.name, realXing.name))
		memory.informative, cpu.informative = true, true
		verdicts = append(verdicts, memory, cpu)
	}
	if big, small := all.find(field, davitRun), all.find(tiny, davitRun); big != nil && small != nil {
		memory, _ := ratios(big, small, "field against tiny")
		memory.limit = sizeAllowance
		verdicts = append(verdicts, memory)
	}
	if many, few := all.find(tenThousand, davitUnlimited), all.find(thousand, davitUnlimited); many != nil && few != nil {
		memory, cpu := ratios(many, few, "10k against 1k")
		growth := float64(tenThousand.workloads) / float64(thousand.workloads)
		memory.limit, cpu.limit = growth, growth
		// This one is mostly the API server's time.
		start := verdict{what: "10k against 1k, time until all have records", informative: true,
			value: many.start.elapsed.Seconds() / few.start.elapsed.Seconds()}
		verdicts = append(verdicts, memory, cpu, start)
	}
	return slices.Concat(verdicts, judgeHooks(all), judgeModules(all))
}

func judgeRequests(r *result) []verdict {
	who := r.scene.name + ": " + r.subject.name
	each := float64(r.edits.requests.besides(event, lease)) / float64(r.scene.edits)
	verdicts := []verdict{{what: who + ", requests for each restart", value: each, limit: 1}}
	if r.scene.idle > 0 {
		verdicts = append(verdicts, verdict{what: who + ", requests when idle", value: float64(r.idle.requests.besides(lease))})
	}
	return verdicts
}

func ratios(a, b *result, what string) (memory, cpu verdict) {
	return verdict{what: what + ", peak memory", value: float64(a.peak) / float64(b.peak)},
		verdict{what: what + ", CPU time", value: a.cpu.Seconds() / b.cpu.Seconds()}
}
