package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	maxOperations = 10_000
	// maxPatchDepth bounds a path and its value together, so that a patched section can be read again.
	maxPatchDepth = 100
	patchExample  = `{"op": "add", "path": "/%s/name", "value": 1}`
)

// Flag is a global hook's opinion on whether a module is on.
type Flag struct {
	// Key is the module's, without "Enabled".
	Key string
	// Enabled is nil to withdraw the opinion.
	Enabled *bool
}

// ParsePatch reads what a hook of the section with this key has written to either patch file. Only "global" may set flags.
func ParsePatch(data []byte, key string) (ops []Operation, flags []Flag, err error) {
	if len(data) > maxSection {
		return nil, nil, fmt.Errorf("the patch is larger than %d MiB: keep bulky data in objects of its own", maxSection>>20)
	}
	p := patchFile{key: key}
	for raw, err := range document.JSON(data) {
		if err != nil {
			return nil, nil, err
		}
		if err := p.read(raw); err != nil {
			return nil, nil, err
		}
	}
	return p.ops, p.flags, nil
}

type patchFile struct {
	key   string
	ops   []Operation
	flags []Flag
}

// read takes in an operation or an array of them.
func (p *patchFile) read(raw document.Raw) error {
	decoder := json.NewDecoder(bytes.NewReader(raw.Text))
	if raw.Text[0] == '[' {
		_, _ = decoder.Token()
	}
	for decoder.More() {
		var text json.RawMessage
		err := decoder.Decode(&text)
		if err == nil {
			err = p.add(text)
		}
		if err != nil {
			before := raw.Text[:int(decoder.InputOffset())-len(text)]
			return fmt.Errorf("line %d: %w", raw.Line+bytes.Count(before, []byte("\n")), err)
		}
	}
	return nil
}

func (p *patchFile) add(text []byte) error {
	if len(p.ops)+len(p.flags) == maxOperations {
		return fmt.Errorf("more than %d operations: add a whole map or list in one", maxOperations)
	}
	op, err := p.decode(text)
	if err != nil {
		return err
	}
	path := segments(op.Path)
	module, isFlag := strings.CutSuffix(path[0], enabledSuffix)
	switch {
	case path[0] == p.key:
		if !walk(op.Value, len(path), func(depth int) bool { return depth <= maxPatchDepth }) {
			return op.fault("nested deeper than %d: flatten it", maxPatchDepth)
		}
		p.ops = append(p.ops, op)
	case p.key != GlobalKey:
		return op.fault("a module's hook may patch only its own values: start the path with /%s/", p.key)
	case !isFlag || module == "" || len(path) > 1:
		return op.fault("a global hook may patch only global values and flags: start the path with /global/, or write one such as /webEnabled")
	case op.Op == opRemove:
		p.flags = append(p.flags, Flag{Key: module})
	default:
		enabled, ok := op.Value.(bool)
		if !ok || op.Op != opAdd {
			return op.fault("that is a flag: add true or false, without quotes, or remove it")
		}
		p.flags = append(p.flags, Flag{Key: module, Enabled: &enabled})
	}
	return nil
}

func (p *patchFile) decode(text []byte) (Operation, error) {
	var fields struct {
		Op, Path string
		Value    json.RawMessage
	}
	if json.Unmarshal(text, &fields) != nil || fields.Op == "" {
		return Operation{}, fmt.Errorf("not an operation: write one such as "+patchExample, p.key)
	}
	op := Operation{Op: fields.Op, Path: fields.Path}
	switch {
	case op.Op == "replace":
		return op, op.fault("replace is not supported: use add, which overwrites a key")
	case op.Op != opAdd && op.Op != opRemove && op.Op != opTest:
		return op, errors.New(`"op" is not supported: use add, remove or test`)
	case !strings.HasPrefix(op.Path, "/"):
		return op, fmt.Errorf(`"path" does not start with a slash: write an operation such as `+patchExample, p.key)
	case strings.Count(op.Path, "~") != strings.Count(op.Path, "~0")+strings.Count(op.Path, "~1"):
		return op, op.fault("the path has a bare ~: write ~0 for a ~ in a key, and ~1 for a slash")
	case op.Op == opRemove:
	case fields.Value == nil:
		return op, op.fault(`it has no "value": give one`)
	case json.Unmarshal(fields.Value, &op.Value) != nil:
		return op, op.fault("its value has a number that is out of range: write that as a string")
	}
	return op, nil
}
