package shell

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/library"
)

// maxScriptBytes keeps binaries from being searched for the library's name.
const maxScriptBytes = 1 << 20

func libraryAbsent() bool {
	_, err := os.Stat(library.Path)
	return errors.Is(err, fs.ErrNotExist)
}

// mentionsLibrary keeps the stand-in out of the environment of hooks that have no use for it.
func mentionsLibrary(root string) (found bool) {
	if root == "" {
		return false
	}
	files := os.DirFS(root)
	_ = fs.WalkDir(files, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if e.IsDir() && name != "." && hidden(e.Name()) {
			return fs.SkipDir
		}
		if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() && info.Size() <= maxScriptBytes {
			text, _ := fs.ReadFile(files, name)
			if found = bytes.Contains(text, []byte(library.Path)); found {
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

// lendLibrary returns the variables that let a hook source the library from its run's folder.
func (r *Runner) lendLibrary(f *folder) ([]string, error) {
	outer := ""
	for _, variable := range r.env {
		if value, ok := strings.CutPrefix(variable, "BASH_ENV="); ok {
			outer = value
		}
	}
	variables, err := library.StandIn(f.path, outer)
	if err != nil {
		return nil, noRoom(err)
	}
	return variables, nil
}

// withLibraryFix is for a hook that reaches for the library in a way that the stand-in does not see.
func withLibraryFix(err error) error {
	missed := func(line string) bool {
		return strings.Contains(line, "No such file") && (strings.Contains(line, " "+library.Path) || strings.Contains(line, " /frameworks/shell"))
	}
	if err == nil || !slices.ContainsFunc(strings.Split(err.Error(), "\n"), missed) || !libraryAbsent() {
		return err
	}
	return fmt.Errorf("%w; this machine has no %s: run `davit hook-library --install /` as root, "+
		"or write `source %[2]s` at the top level of a bash script, where davit supplies it", err, library.Path)
}
