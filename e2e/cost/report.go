//go:build linux

package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

// report is Markdown, as docs/performance.md has it.
func report(all results, verdicts []verdict, given binaries) string {
	lines := slices.Concat(restartTables(all), hookTable(all), moduleTable(all))
	lines = append(lines, row("Figure", "Measured", "At most", "Target"), "|---|--:|--:|---|")
	for _, v := range verdicts {
		limit, outcome := fmt.Sprintf("%.3g", v.limit), "met"
		switch {
		case v.informative:
			limit, outcome = "", ""
		case v.missed():
			outcome = "**MISSED**"
		}
		lines = append(lines, row(v.what, fmt.Sprintf("%.3g", v.value), limit, outcome))
	}
	for _, note := range leftOut(all, given) {
		lines = append(lines, "", "Left out: "+note+".")
	}
	return strings.Join(lines, "\n") + "\n"
}

func restartTables(all results) []string {
	all = slices.DeleteFunc(slices.Clone(all), func(r *result) bool { return r.scene == hooks || r.scene.hasModules() })
	if len(all) == 0 {
		return nil
	}
	lines := []string{
		row("Scene", "Program", "Peak memory", "CPU time", "At start", "New list", "Edits", "Idle"),
		"|---|---|--:|--:|--:|--:|--:|--:|",
	}
	for _, r := range all {
		lines = append(lines, row(r.scene.name, r.subject.name, fmt.Sprintf("%.0f MB", float64(r.peak)/1e6),
			fmt.Sprintf("%.2f s", r.cpu.Seconds()), r.start.seconds(), r.relist.seconds(), r.edits.seconds(), r.idle.seconds()))
	}
	lines = append(lines, "", row("Scene", "Program", "Requests at start", "For each restart", "When idle"), "|---|---|---|---|---|")
	for _, r := range all {
		lines = append(lines, row(r.scene.name, r.subject.name,
			r.start.requests.per(1), r.edits.requests.per(r.scene.edits), r.idle.requests.per(1)))
	}
	return append(lines, "")
}

func leftOut(all results, given binaries) (notes []string) {
	if given[reloader] == "" {
		notes = append(notes, "Reloader, and so the targets for memory and CPU time against it; pass RELOADER=/path/to/its/binary")
	}
	if given[xing] == "" {
		notes = append(notes, "xing's controller, and davit in its place; pass XING=/path/to/its/binary")
	}
	if given[shellOperator] == "" {
		notes = append(notes, "shell-operator, and so the targets for hooks; pass SHELL_OPERATOR=/path/to/its/binary")
	}
	if given[addonOperator] == "" {
		notes = append(notes, "addon-operator, and so the targets for modules; pass ADDON_OPERATOR=/path/to/its/binary")
	} else if all.find(parallel, asAddonOperator) != nil && all.find(parallel, realAddonOperator) == nil {
		notes = append(notes, fmt.Sprintf("addon-operator in the scene %s, where it stalled in each of %d tries", parallel.name, peerTries))
	}
	for _, s := range scenes {
		if !slices.ContainsFunc(all, func(r *result) bool { return r.scene == s }) {
			notes = append(notes, fmt.Sprintf("the scene %s (%s), and its targets", s.name, s.title))
		}
	}
	return notes
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// seconds is empty for a phase that the scene does not have.
func (p phase) seconds() string {
	if p.requests == nil {
		return ""
	}
	return fmt.Sprintf("%.2f s", p.cpu.Seconds())
}

// per lists the counts, each divided by n, largest first. It is empty for a phase that the scene does not have.
func (r requests) per(n int) string {
	if r == nil {
		return ""
	}
	var parts []string
	for _, word := range slices.SortedFunc(maps.Keys(r), func(a, b string) int { return cmp.Or(r[b]-r[a], cmp.Compare(b, a)) }) {
		parts = append(parts, fmt.Sprintf("%.5g %s", float64(r[word]*100/n)/100, word))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

func machine() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // The model is left out if it is unknown.
	model := runtime.GOARCH
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			model = strings.TrimSpace(value)
		}
	}
	return fmt.Sprintf("%s, %d cores (%s)", runtime.Version(), runtime.NumCPU(), model)
}
