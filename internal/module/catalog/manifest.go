package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
	"github.com/davit-operator/davit/internal/suggest"
)

// ManifestFile is where a module says what only davit understands.
const ManifestFile = "davit.yaml"

const manifestHead = "apiVersion: davit.dev/v1 and kind: Module"

// Manifest is what a [ManifestFile] holds. [Module] describes its fields.
type Manifest struct {
	Declared  bool
	DependsOn []string
	Drift     Drift
}

// ParseManifest reads a [ManifestFile]. Its error joins one for each fault, which starts with the given name.
// DependsOn may name only the given modules, or any if those are nil.
func ParseManifest(name string, data []byte, modules []string) (Manifest, error) {
	r := manifestReader{name: name, modules: modules}
	var root *document.Value
	for value, err := range new(document.Reader).YAML(data, document.YAML12) {
		switch {
		case err != nil:
			return Manifest{}, fmt.Errorf("%s: %w", name, err)
		case value.Kind == document.Null:
		case root != nil:
			return Manifest{}, fmt.Errorf("%s: line %d: a second document starts: remove the --- before it", name, value.Line)
		default:
			root = value
		}
	}
	if root == nil || root.Kind != document.Map {
		return Manifest{}, fmt.Errorf("%s: line 1: the file holds no map: start it with %s", name, manifestHead)
	}
	for _, m := range root.Members {
		r.read(m)
	}
	if r.heads != 2 {
		r.fault(root.Line, "a key is missing: start the file with %s", manifestHead)
	}
	if err := r.faults.Err(); err != nil {
		return Manifest{}, err
	}
	return r.Manifest, nil
}

type manifestReader struct {
	Manifest
	name    string
	modules []string
	// heads counts apiVersion and kind.
	heads  int
	faults document.Faults
}

func (r *manifestReader) fault(line int, format string, args ...any) {
	r.faults.Add(fmt.Errorf("%s: line %d: %s", r.name, line, fmt.Sprintf(format, args...)))
}

func (r *manifestReader) read(m document.Member) {
	if m.Repeated {
		r.fault(m.Line, "%s is given twice: keep one", document.Short(m.Key))
	}
	switch m.Key {
	case "apiVersion":
		r.heads++
		r.choice(m, "davit.dev/v1")
	case "kind":
		r.heads++
		r.choice(m, "Module")
	case "drift":
		r.Drift = Drift(r.choice(m, string(ReportDrift), string(RepairDrift), string(IgnoreDrift)))
	case "dependsOn":
		r.readDependencies(m)
	default:
		r.fault(m.Line, "%s is an unknown key: %s", document.Short(m.Key), r.hint(m.Key, []string{"apiVersion", "kind", "dependsOn", "drift"}))
	}
}

func (r *manifestReader) choice(m document.Member, options ...string) string {
	if !slices.Contains(options, m.Value.Text) {
		r.fault(m.Line, "%s has a value that is not known: %s", m.Key, r.hint(m.Value.Text, options))
	}
	return m.Value.Text
}

func (r *manifestReader) readDependencies(m document.Member) {
	r.Declared = true
	if m.Value.Kind != document.List {
		r.fault(m.Line, "dependsOn is %s: write a list of names such as [cert-manager], or [] to wait for none", m.Value.Kind)
	}
	for _, item := range m.Value.Items {
		switch {
		case item.Kind == document.Null || item.Text == "":
			r.fault(item.Line, "an item of dependsOn is no name: write one such as cert-manager")
		case r.modules != nil && !slices.Contains(r.modules, item.Text):
			r.fault(item.Line, "dependsOn names %q, and there is no such module: %s", document.Short(item.Text), r.hint(item.Text, r.modules))
		default:
			r.DependsOn = append(r.DependsOn, item.Text)
		}
	}
	slices.Sort(r.DependsOn)
	r.DependsOn = slices.Compact(r.DependsOn)
}

func (r *manifestReader) hint(word string, known []string) string {
	if r.faults.Full() {
		return ""
	}
	if near, ok := suggest.Nearest(document.Short(word), known); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "write one of " + strings.Join(known, ", ")
}
