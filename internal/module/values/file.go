package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
	"github.com/davit-operator/davit/internal/suggest"
)

const (
	// MaxFile bounds a values file or a schema, in bytes.
	MaxFile = 4 << 20
	// maxStrays bounds the keys that [File.Strays] looks at.
	maxStrays = 2000
)

// readYAML gives the first document that is not empty, or null, and the line of another such, or 0.
func readYAML(reader *document.Reader, data []byte, dialect document.Dialect) (first *document.Value, extra int, err error) {
	if len(data) > MaxFile {
		return nil, 0, fmt.Errorf("larger than %d MiB: keep bulky data in files that the chart reads", MaxFile>>20)
	}
	first = &document.Value{Kind: document.Null, Line: 1}
	for value, err := range reader.YAML(data, dialect) {
		switch {
		case err != nil:
			return nil, 0, err
		case first.Kind == document.Null:
			first = value
		case value.Kind != document.Null:
			return first, value.Line, nil
		}
	}
	return first, 0, nil
}

// readFile reads a file that holds a map or nothing. Its error and its warnings start with the file's name.
func readFile(name string, data []byte) (root *document.Value, warnings []string, err error) {
	root, extra, err := readYAML(new(document.Reader), data, document.Helm)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	if root.Kind != document.Map && root.Kind != document.Null {
		return nil, nil, fmt.Errorf("%s: line %d: the file holds %s: write a map, with a space after each colon", name, root.Line, root.Kind)
	}
	var doubts document.Faults
	if extra > 0 {
		doubts.Add(fmt.Errorf("line %d: a second document is ignored: remove the --- before it", extra))
	}
	findDoubts(root, &doubts)
	for _, doubt := range doubts.List() {
		warnings = append(warnings, fmt.Sprintf("%s: %v", name, doubt))
	}
	return root, warnings, nil
}

func findDoubts(v *document.Value, doubts *document.Faults) {
	for _, item := range v.Items {
		findDoubts(item, doubts)
	}
	for _, m := range v.Members {
		if m.Written != "" {
			doubts.Add(fmt.Errorf("line %d: the key %s is read as %q, as Helm reads it: put quotes around it", m.Line, document.Short(m.Written), m.Key))
		}
		if m.Repeated {
			doubts.Add(fmt.Errorf("line %d: %s is given twice, and only the last counts: keep one", m.Line, document.Short(m.Key)))
		}
		findDoubts(m.Value, doubts)
	}
}

func member(v *document.Value, key string) (document.Member, bool) {
	i := slices.IndexFunc(v.Members, func(m document.Member) bool { return m.Key == key })
	if i < 0 {
		return document.Member{}, false
	}
	return v.Members[i], true
}

// File is a values.yaml, of a module or common to a folder of them. Nil stands for one that does not exist.
type File struct {
	name string
	root *document.Value
}

// ParseFile reads a values.yaml. Every error and warning about it starts with the given name.
func ParseFile(name string, data []byte) (f *File, warnings []string, err error) {
	root, warnings, err := readFile(name, data)
	if err != nil {
		return nil, nil, err
	}
	return &File{name: name, root: root}, warnings, nil
}

func (f *File) member(key string) (document.Member, bool) {
	if f == nil {
		return document.Member{}, false
	}
	return member(f.root, key)
}

// Section gives what stands under a key, or nil.
func (f *File) Section(key string) (Map, error) {
	m, ok := f.member(key)
	if !ok {
		return nil, nil
	}
	if m.Value.Kind != document.Map {
		return nil, fmt.Errorf("%s: line %d: %s is %s: indent its values under it, or write {}", f.name, m.Line, key, m.Value.Kind)
	}
	return plain(m.Value).(Map), nil
}

// Enabled gives the flag of the module with this key, or nil.
func (f *File) Enabled(key string) (*bool, error) {
	m, ok := f.member(key + enabledSuffix)
	if !ok {
		return nil, nil
	}
	enabled, ok := m.Value.Scalar.(bool)
	if !ok {
		return nil, fmt.Errorf("%s: line %d: %s is %s: write true or false, without quotes", f.name, m.Line, m.Key, m.Value.Kind)
	}
	return &enabled, nil
}

// Strays warns of each key of a common file that belongs to none of the modules with these keys.
// One that is far from them all may hold anchors, and passes unless it is a flag.
func (f *File) Strays(keys []string) (warnings []string) {
	if f == nil {
		return nil
	}
	keys = append(slices.Clip(keys), GlobalKey)
	for _, m := range f.root.Members[:min(len(f.root.Members), maxStrays)] {
		key, isFlag := strings.CutSuffix(m.Key, enabledSuffix)
		if slices.Contains(keys, key) || slices.Contains(keys, m.Key) {
			continue
		}
		fix := "remove it"
		if near, ok := suggest.Nearest(document.Short(key), keys); ok {
			fix = fmt.Sprintf("did you mean %q?", near+m.Key[len(key):])
		} else if !isFlag {
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s: line %d: %s is of no module: %s", f.name, m.Line, document.Short(m.Key), fix))
	}
	return warnings
}
