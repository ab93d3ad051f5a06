//go:build linux

package main

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/controlplane"
)

func TestCost(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "cost")
}

// atTheLimits has every figure exactly where its target still allows it.
func atTheLimits() (all results) {
	add := func(s *scene, who *subject, peak int64, cpu time.Duration) {
		all = append(all, &result{
			scene: s, subject: who, peak: peak, cpu: cpu,
			edits: phase{requests: requests{"patch": s.edits, event: s.edits, lease: 3}},
			idle:  phase{requests: requests{lease: 5}},
		})
	}
	for _, s := range []*scene{fleet, large} {
		add(s, realReloader, 500, 10*time.Second)
		add(s, davitRun, 100, time.Second)
		add(s, asReloader, 100, time.Second)
	}
	add(tiny, davitRun, 100, time.Second)
	add(field, davitRun, 120, time.Second)
	add(thousand, davitUnlimited, 100, time.Second)
	add(tenThousand, davitUnlimited, 1000, 10*time.Second)
	for who, r := range map[*subject]*result{
		realShellOperator: {peak: 300, synchronized: 5 * time.Second, delays: []time.Duration{0, 10 * time.Second, time.Hour}},
		asShellOperator:   {peak: 100, synchronized: time.Second, delays: []time.Duration{0, time.Second, time.Hour}},
	} {
		r.scene, r.subject = hooks, who
		all = append(all, r)
	}
	for who, took := range map[*subject]time.Duration{realAddonOperator: 5 * time.Second, davitWithModules: time.Second, asAddonOperator: time.Second} {
		all = append(all, &result{scene: modules, subject: who, converges: [2]converge{{took: 2 * took}, {took: took}}},
			&result{scene: parallel, subject: who, converges: [2]converge{{took: time.Second}, {took: time.Second}}})
	}
	return all
}

func misses(all results) (missed []string) {
	for _, v := range judge(all) {
		if v.missed() {
			missed = append(missed, v.what)
		}
	}
	return missed
}

var _ = DescribeTable("a target is missed just past its limit", func(s *scene, who *subject, worsen func(*result), what string) {
	all := atTheLimits()
	Expect(misses(all)).To(BeEmpty())

	worsen(all.find(s, who))

	Expect(misses(all)).To(ConsistOf(And(HavePrefix(s.name), HaveSuffix(what))))
	Expect(report(all, judge(all), nil)).To(MatchRegexp(what + ` \|.*MISSED`))
},
	Entry(nil, fleet, davitRun, func(r *result) { r.peak++ }, "peak memory"),
	Entry(nil, fleet, asReloader, func(r *result) { r.cpu += time.Millisecond }, "CPU time"),
	Entry(nil, fleet, davitRun, func(r *result) { r.edits.requests["get"]++ }, "for each restart"),
	Entry(nil, fleet, asReloader, func(r *result) { r.idle.requests["watch"]++ }, "when idle"),
	Entry(nil, large, asReloader, func(r *result) { r.peak++ }, "peak memory"),
	Entry(nil, field, davitRun, func(r *result) { r.peak++ }, "peak memory"),
	Entry(nil, tenThousand, davitUnlimited, func(r *result) { r.peak++ }, "peak memory"),
	Entry(nil, tenThousand, davitUnlimited, func(r *result) { r.cpu += time.Millisecond }, "CPU time"),
	Entry(nil, hooks, asShellOperator, func(r *result) { r.peak++ }, "peak memory"),
	Entry(nil, hooks, asShellOperator, func(r *result) { r.synchronized += time.Millisecond }, "last Synchronization"),
	Entry(nil, hooks, asShellOperator, func(r *result) { r.delays[1] += time.Millisecond }, "median delay"),
	Entry(nil, modules, davitWithModules, func(r *result) { r.converges[0].took += time.Millisecond }, "first converge"),
	Entry(nil, modules, asAddonOperator, func(r *result) { r.converges[1].took += time.Millisecond }, "after a restart"),
)

var _ = It("says what it left out, and gives no verdict on it", func() {
	all := results{atTheLimits().find(fleet, davitRun)}

	text := report(all, judge(all), binaries{davit: "bin/davit"})

	Expect(text).To(And(ContainSubstring("RELOADER="), ContainSubstring("XING="), ContainSubstring("the scene 10k")))
	Expect(text).NotTo(ContainSubstring("against Reloader"))
})

var _ = It("says so if addon-operator never finished the modules of equal order", func() {
	all, given := atTheLimits(), binaries{addonOperator: "addon-operator"}
	Expect(report(all, nil, given)).NotTo(ContainSubstring("stalled"))

	Expect(report(results{all.find(parallel, asAddonOperator)}, nil, given)).To(ContainSubstring("stalled"))
})

var _ = It("counts Events, Leases and discovery apart from other requests", func() {
	counted := requests{}
	for _, resource := range []string{"deployments", "jobs", "events", "leases", ""} {
		counted.add(controlplane.Request{Verb: "patch", Resource: resource})
	}

	Expect(counted.per(2)).To(Equal("1 patch, 0.5 discovery, 0.5 Lease, 0.5 Event"))
})
