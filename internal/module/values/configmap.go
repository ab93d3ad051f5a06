package values

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
)

// ConfigMap is the data of the one with the values.
type ConfigMap struct {
	// Global is nil if that key is absent.
	Global Map
	// Modules are by key. They need not exist.
	Modules map[string]Entry
}

// Entry is all that the ConfigMap says of one module.
type Entry struct {
	// Values and Enabled are nil if their keys are absent.
	Values      Map
	Enabled     *bool
	Maintenance bool
}

// ParseConfigMap reads all keys or none. Its error joins one for each malformed key.
func ParseConfigMap(data map[string]string) (*ConfigMap, error) {
	c := &ConfigMap{Modules: map[string]Entry{}}
	var (
		reader document.Reader
		faults document.Faults
	)
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if err := c.read(&reader, name, data[name]); err != nil {
			faults.Add(fmt.Errorf("key %s: %w", document.Short(name), err))
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *ConfigMap) read(reader *document.Reader, name, text string) (err error) {
	if name == GlobalKey {
		c.Global, err = parseSection(reader, name, text)
		return err
	}
	key, isFlag := strings.CutSuffix(name, enabledSuffix)
	if !isFlag {
		key = strings.TrimSuffix(name, maintenanceSuffix)
	}
	suffix := name[len(key):]
	switch proper := KeyOf(NameOf(key)); {
	case proper == "":
		return errors.New("it names no module: start it with a module's key, as in webEnabled")
	case proper != key:
		return fmt.Errorf("a module's key is its name in camel case: write %s", document.Short(proper+suffix))
	}
	entry := c.Modules[key]
	switch suffix {
	case enabledSuffix:
		if text != "true" && text != "false" {
			return errors.New(`it is no flag: write exactly "true" or "false", with no space or line break`)
		}
		entry.Enabled = new(text == "true")
	case maintenanceSuffix:
		const state = "NoResourceReconciliation"
		if entry.Maintenance = text != ""; entry.Maintenance && text != state && text != strings.ToLower(state) {
			return errors.New("it is no known state: write " + state + ", or leave it empty")
		}
	default:
		entry.Values, err = parseSection(reader, key, text)
	}
	c.Modules[key] = entry
	return err
}

func parseSection(reader *document.Reader, key, text string) (Map, error) {
	dialect, empty := document.YAML12, document.List
	if key == GlobalKey {
		dialect, empty = document.Helm, document.Null
	}
	value, extra, err := readYAML(reader, []byte(text), dialect)
	switch {
	case err != nil:
		return nil, err
	case extra > 0:
		return nil, fmt.Errorf("line %d: a second document starts: remove the --- before it", extra)
	case value.Kind == document.Map:
		return plain(value).(Map), nil
	case value.Kind == empty:
		return Map{}, nil
	case value.Kind == document.Null:
		return nil, errors.New("it is empty: write {}, or remove the key")
	case value.Kind == document.Boolean && key != GlobalKey:
		return nil, fmt.Errorf("it is a boolean: write a YAML map, and switch the module with the key %s", key+enabledSuffix)
	}
	return nil, fmt.Errorf("line %d: it is %s: write a YAML map, with a space after each colon", value.Line, value.Kind)
}
