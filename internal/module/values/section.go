// Package values computes the layered values of modules. docs/modules.md describes the layers.
package values

// Section is the layers of one key. It is immutable.
type Section struct{}
