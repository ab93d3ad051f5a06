// Package differential runs the same hooks under davit and under shell-operator, on one API server,
// and compares their binding contexts byte for byte, and what their patch and metrics files bring about.
//
// Run it with `make differential SHELL_OPERATOR=/path/to/its/binary`. Without that variable it is skipped.
package differential
