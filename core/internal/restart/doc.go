// Package restart decides when a workload rolls after its ConfigMaps or Secrets change.
//
// For each part of a config that a workload reads, the machine keeps the contents that running
// pods may have started with. The workload is stale while one of them differs from the live
// content. Two histories feed that set, both in positions (resource versions): when each content
// was in force (history.go), and when pods may have started (rollout.go). They are matched
// whenever either grows, so the order in which the watches deliver does not matter.
//
// The record on the workload (record.go) carries the verdict across a crash. Every write is
// conditional on the version that was judged, so a repeated or late one fails and does no harm.
//
// The machine reads no clock and does no I/O: equal calls to [Machine.Step] give equal effects.
package restart
