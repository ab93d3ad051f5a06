// Package differential runs the same hooks under davit and under shell-operator, and the same modules under davit
// and under addon-operator. It compares what the hooks are given, and what comes of it in the cluster.
//
// Run it with `make differential SHELL_OPERATOR=/path ADDON_OPERATOR=/path`. Either binary may be left out.
package differential
