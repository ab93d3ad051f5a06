// Package mutants proves that the fuzzer finds bugs. Its test plants them in the core,
// one at a time, through a build overlay, so the production code holds no switch for them.
//
// Run it with `make mutants`.
package mutants
