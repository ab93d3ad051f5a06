package jq

import (
	"maps"
	"slices"
)

// Prepare turns an unstructured object into input for any number of filters.
// The object is not changed, but the two share memory, so it must not change while the input is in use.
func Prepare(object map[string]any) any {
	if object == nil {
		return nil
	}
	input, _ := withInts(object)
	return input
}

// withInts replaces each int64, which gojq does not know, and copies only what leads to one.
func withInts(value any) (_ any, changed bool) {
	switch v := value.(type) {
	case int64:
		return int(v), true
	case map[string]any:
		result := v
		for key, member := range v {
			if member, differs := withInts(member); differs {
				if !changed {
					result, changed = maps.Clone(v), true
				}
				result[key] = member
			}
		}
		return result, changed
	case []any:
		var result []any
		for i, item := range v {
			if item, differs := withInts(item); differs {
				if result == nil {
					result = slices.Clone(v)
				}
				result[i] = item
			}
		}
		if result != nil {
			return result, true
		}
	}
	return value, false
}
