// Package cachedir keeps a program that links envtest from panicking on a read-only file system.
//
// envtest makes a folder while it initializes, in the user's cache or else in the temporary folder, and panics
// if it can write to neither. That would end `davit run` in a pod with readOnlyRootFilesystem, where
// only /dev/shm is writable. Go initializes this package first, since its path sorts before envtest's
// and it imports nothing that envtest does not.
package cachedir

import (
	"os"
	"path/filepath"
)

func init() {
	usable := func(base string) bool { return os.MkdirAll(filepath.Join(base, "kubebuilder-envtest"), 0o750) == nil }
	if cache, err := os.UserCacheDir(); err == nil && usable(cache) || usable(os.TempDir()) {
		return
	}
	_ = os.Setenv("XDG_CACHE_HOME", "/dev/shm") // It fails only for a malformed name.
}
