package values

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	opAdd    = "add"
	opRemove = "remove"
	opTest   = "test"
)

// Operation is one of a JSON Patch. Its path starts with the key of a section.
type Operation struct {
	Op, Path string
	Value    any
}

// MarshalJSON gives a value to every operation but a remove, even if that is null.
func (op Operation) MarshalJSON() ([]byte, error) {
	fields := Map{"op": op.Op, "path": op.Path}
	if op.Op != opRemove {
		fields["value"] = op.Value
	}
	return encode(fields), nil
}

func (op Operation) fault(format string, args ...any) error {
	return fmt.Errorf("%s %s: %s", op.Op, document.Short(op.Path), fmt.Sprintf(format, args...))
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

// segments splits a JSON Pointer.
func segments(pointer string) []string {
	parts := strings.Split(pointer, "/")[1:]
	for i, part := range parts {
		parts[i] = unescape.Replace(part)
	}
	return parts
}

// index reads a position in a list, which must be below limit.
func index(segment string, limit int) (int, bool) {
	i, err := strconv.Atoi(segment)
	return i, err == nil && 0 <= i && i < limit && strconv.Itoa(i) == segment
}

// draft is a private copy of a section, which operations change in place. One that fails leaves it as it was.
type draft struct{ section Map }

func newDraft(section Map) *draft { return &draft{section: clone(section).(Map)} }

func applyStrictly(section Map, ops []Operation) (Map, error) {
	d := newDraft(section)
	for _, op := range ops {
		if err := d.apply(op); err != nil {
			return nil, op.fault("%v", err)
		}
	}
	return d.section, nil
}

var (
	errNoParent = errors.New("its parent is not a map or a list that exists: add the parent first")
	errAbsent   = errors.New("there is nothing at that path: look before you write the operation")
	errNoIndex  = errors.New("the list has no such position: count from 0, or append with -")
	errDiffers  = errors.New("the value there is another")
	errWhole    = errors.New("a section must stay a map: add {} to empty it")
)

func (d *draft) apply(op Operation) error {
	path := segments(op.Path)
	if len(path) == 0 {
		return errWhole
	}
	if _, isMap := op.Value.(Map); len(path) == 1 && op.Op != opTest && (op.Op == opRemove || !isMap) {
		return errWhole
	}
	root := Map{path[0]: d.section}
	if _, err := edit(root, path, op); err != nil {
		return err
	}
	d.section = root[path[0]].(Map)
	return nil
}

// edit carries an operation out below parent, and gives what is to stand in the parent's place.
func edit(parent any, path []string, op Operation) (_ any, err error) {
	last := len(path) == 1
	missing := errAbsent
	if op.Op == opAdd {
		missing = errNoParent
	}
	switch parent := parent.(type) {
	case Map:
		child, found := parent[path[0]]
		switch {
		case last && op.Op == opAdd:
			parent[path[0]] = clone(op.Value)
		case !found:
			err = missing
		case last && op.Op == opRemove:
			delete(parent, path[0])
		default:
			parent[path[0]], err = editChild(child, path[1:], op)
		}
		return parent, err
	case []any:
		i, found := index(path[0], len(parent))
		switch {
		case last && op.Op == opAdd:
			if path[0] == "-" {
				return append(parent, clone(op.Value)), nil
			}
			if i, found = index(path[0], len(parent)+1); !found {
				return parent, errNoIndex
			}
			parent = slices.Insert(parent, i, clone(op.Value))
		case !found:
			err = missing
		case last && op.Op == opRemove:
			parent = slices.Delete(parent, i, i+1)
		default:
			parent[i], err = editChild(parent[i], path[1:], op)
		}
		return parent, err
	}
	return parent, missing
}

// editChild goes on along the path. Only a test gets to its end.
func editChild(child any, rest []string, op Operation) (any, error) {
	switch {
	case len(rest) > 0:
		return edit(child, rest, op)
	case string(encode(child)) != string(encode(op.Value)):
		return child, errDiffers
	}
	return child, nil
}

// join gives the stored patch that follows new operations. Each write displaces the earlier ones at and below its path.
func join(stored, ops []Operation) []Operation {
	var joined []Operation
	later := map[string]bool{}
	for _, op := range slices.Backward(slices.Concat(stored, ops)) {
		displaced := false
		for path := op.Path; path != "" && !displaced; path = path[:max(strings.LastIndexByte(path, '/'), 0)] {
			displaced = later[path]
		}
		if !displaced && op.Op != opTest {
			later[op.Path] = true
			joined = append(joined, op)
		}
	}
	slices.SortFunc(joined, func(a, b Operation) int { return strings.Compare(a.Path, b.Path) })
	return joined
}
