// Command cost measures the built davit, and the tools that it replaces, on API servers that it starts.
//
// Run it with `make bench`. It prints Markdown on standard output, and exits 1 if a target is missed
// and 2 if it could not measure. docs/performance.md gives the method.
package main
