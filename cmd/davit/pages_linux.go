package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// releaseStartupPages unmaps the pages of the binary that are resident so far. Packages that an operator never
// uses, such as the simulator's, have touched many of them to initialize. Those in use come back from the page cache.
// Nothing depends on it, so errors are passed over.
func releaseStartupPages() {
	binary, _ := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, s := range cleanSpans(string(smaps), binary) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, s.from, s.to-s.from, syscall.MADV_DONTNEED)
	}
}

type span struct{ from, to uintptr }

// cleanSpans finds the read-only mappings of a file that still equal it. One that the loader has
// relocated, or that a debugger has written to, has anonymous pages, which could not come back.
func cleanSpans(smaps, file string) (clean []span) {
	var current span
	candidate := false
	for line := range strings.Lines(smaps) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &current.from, &current.to)
			candidate = err == nil && len(fields) == 6 && fields[5] == file && strings.HasPrefix(fields[1], "r-")
		case (fields[0] == "Anonymous:" || fields[0] == "Swap:") && fields[1] != "0":
			candidate = false
		case fields[0] == "VmFlags:" && candidate: // the last line of each mapping
			clean = append(clean, current)
		}
	}
	return clean
}
