package main

import (
	"os"
	"runtime"
)

// tuneForOperating fits Go's runtime to a process that mostly waits, and decides on one goroutine.
// With more processors, each message would also wake threads that find nothing to do.
func tuneForOperating() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	releaseStartupPages()
}
