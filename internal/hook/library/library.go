// Package library holds /shell_lib.sh, the library for hooks in bash. docs/hooks.md describes its functions.
package library

import (
	_ "embed"
	"os"
	"path/filepath"
)

// Path is where hooks look for the library.
const Path = "/shell_lib.sh"

var (
	//go:embed shell_lib.sh
	options string
	//go:embed load.sh
	loader string
	//go:embed context.sh
	contextPart string
	//go:embed hook.sh
	hookPart string
	//go:embed standin.sh
	standIn string
)

// Script is the whole library as one file.
func Script() string { return options + "\n" + contextPart + "\n" + hookPart + "\n" + loader }

// Install writes shell_lib.sh and its parts in frameworks/shell under root, and returns their paths.
func Install(root string) ([]string, error) {
	parts := filepath.Join(root, "frameworks", "shell")
	if err := os.MkdirAll(parts, 0o755); err != nil {
		return nil, err
	}
	paths := []string{filepath.Join(parts, "context.sh"), filepath.Join(parts, "hook.sh"), filepath.Join(root, Path)}
	for i, text := range []string{contextPart, hookPart, options + "\n" + loader} {
		if err := os.WriteFile(paths[i], []byte(text), 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// StandIn writes a copy to dir, and returns the variables with which bash sources that in place of [Path].
// outer is the value that BASH_ENV has had.
func StandIn(dir, outer string) (variables []string, err error) {
	env := filepath.Join(dir, "bash_env.sh")
	if err := os.WriteFile(filepath.Join(dir, Path), []byte(Script()), 0o644); err != nil {
		return nil, err
	}
	if variables = []string{"BASH_ENV=" + env}; outer != "" {
		variables = append(variables, "DAVIT_OUTER_BASH_ENV="+outer)
	}
	return variables, os.WriteFile(env, []byte(standIn), 0o644)
}
