//go:build !linux

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "this benchmark needs /proc and network namespaces; run it on Linux")
	os.Exit(2)
}
