// Package port is the vocabulary that davit's core shares with the code around it.
//
// A [Machine] takes one [Input] at a time and returns [Effect] values that describe work.
// Whoever drives it carries each [Request] out and answers it exactly once, in any order
// and after any delay. Inputs and effects are immutable once handed over.
package port
