package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Compare gives the module order.
func Compare(a, b *Module) int {
	return cmp.Or(cmp.Compare(a.Order, b.Order), strings.Compare(a.Name, b.Name))
}

// Link fills After for the modules that declare nothing, and finds a cycle. They must be in module order.
func Link(modules []*Module) error {
	names := make([]string, len(modules))
	byName := map[string]*Module{}
	lower := 0
	for i, m := range modules {
		names[i], byName[m.Name] = m.Name, m
		if m.Order != modules[lower].Order {
			lower = i
		}
		if !m.Declared {
			m.After = names[:lower:lower]
		}
	}
	var trail []*Module
	sound := map[*Module]bool{}
	var visit func(m *Module) error
	visit = func(m *Module) error {
		if m == nil || sound[m] {
			return nil
		}
		if start := slices.Index(trail, m); start >= 0 {
			return cycleError(trail[start:])
		}
		trail = append(trail, m)
		for _, name := range m.After {
			if err := visit(byName[name]); err != nil {
				return err
			}
		}
		trail, sound[m] = trail[:len(trail)-1], true
		return nil
	}
	for _, m := range modules {
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}

func cycleError(cycle []*Module) error {
	var steps []string
	fix := "remove a name from a dependsOn"
	for i, m := range cycle {
		next := cycle[(i+1)%len(cycle)].Name
		if m.Declared {
			steps = append(steps, fmt.Sprintf("%s depends on %s by its %s", m.Name, next, ManifestFile))
		} else {
			steps = append(steps, fmt.Sprintf("%s comes after %s by its order", m.Name, next))
			fix = fmt.Sprintf("give %s a lower order, or a %s with a dependsOn of its own", m.Name, ManifestFile)
		}
	}
	return fmt.Errorf("modules wait for each other: %s: %s", strings.Join(steps, ", and "), fix)
}
