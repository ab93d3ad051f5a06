package values

import "maps"

// maxDefault bounds the values in one default, with those of its inside. References could multiply them without end.
const maxDefault = 100_000

// defaulted gives the section with the schema's defaults. It is never nil.
func (s *schema) defaulted(section Map) Map {
	if section == nil {
		section = Map{}
	}
	return s.fill(section, func(property *schema) any { return property.fallback }).(Map)
}

// fill gives the value with the default of each absent property, in each map that properties and items lead to.
func (s *schema) fill(value any, defaultOf func(*schema) any) any {
	if s == nil {
		return value
	}
	switch value := value.(type) {
	case Map:
		if len(s.properties) == 0 {
			return value
		}
		filled := make(Map, len(value))
		maps.Copy(filled, value)
		for key, property := range s.properties {
			if present, ok := value[key]; ok {
				filled[key] = property.fill(present, defaultOf)
			} else if property.fallback != nil {
				filled[key] = defaultOf(property)
			}
		}
		return filled
	case []any:
		if s.items == nil {
			return value
		}
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = s.items.fill(item, defaultOf)
		}
		return filled
	}
	return value
}

// completeDefaults fills each default in, once, so that setting it later takes no walk and cannot fail.
func (c *compiler) completeDefaults() {
	begun, done := map[*schema]bool{}, map[*schema]bool{}
	endless := false
	var complete func(s *schema) any
	complete = func(s *schema) any {
		switch {
		case done[s] || endless:
		case begun[s]:
			endless = true
		default:
			begun[s] = true
			s.fallback, done[s] = s.fill(s.fallback, complete), true
			count := 0
			endless = endless || !walk(s.fallback, 0, func(depth int) bool { count++; return count <= maxDefault && depth <= maxPatchDepth })
		}
		return s.fallback
	}
	for _, s := range c.withDefault {
		if complete(s); endless {
			c.fault(s.source, "default", "with the defaults inside it, it has more than %d values or %d levels: remove the default of a schema that refers to itself", maxDefault, maxPatchDepth)
			return
		}
	}
}
