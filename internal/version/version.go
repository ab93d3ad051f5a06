// Package version says what the running binary was built from.
package version

import (
	"cmp"
	"runtime/debug"
	"time"
)

// Build is what the Go toolchain recorded. Outside a checkout there is no commit.
type Build struct {
	Version, Commit string
	Time            time.Time // of the commit
}

// Read describes the running binary.
func Read() Build {
	build := Build{Version: "(devel)", Commit: "unknown"}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return build
	}
	build.Version = cmp.Or(info.Main.Version, build.Version)
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			build.Commit = setting.Value
		case "vcs.time":
			build.Time, _ = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return build
}
