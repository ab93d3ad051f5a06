package values

import (
	"fmt"
	"maps"
	"slices"

	"github.com/davit-operator/davit/internal/hook/document"
	"github.com/davit-operator/davit/internal/suggest"
)

// The bounds on one check. References and combinators can make it endless.
const (
	maxSteps      = 2_000_000
	maxCheckDepth = 1000
)

// check gives an error for each place where the section breaks a rule, in a fixed order.
//
// The library judges each value by itself. The walk is ours, since the library's knows no references,
// goes in the order of Go's maps, and takes quadratic time in the number of faults.
func (s *schema) check(key string, section Map, forHelm bool) error {
	var faults document.Faults
	steps := 0
	checker{faults: &faults, steps: &steps, path: key, closing: true, forHelm: forHelm}.check(s, section)
	if steps > maxSteps {
		return fmt.Errorf("%s: checking it takes more than %d steps: make it smaller, or look for an allOf, anyOf, oneOf or not that refers to itself (%s)", key, maxSteps, s.source.file)
	}
	return faults.Err()
}

// checker is a position in a section.
type checker struct {
	// faults is nil while an alternative is tried, when only the verdict counts.
	faults *document.Faults
	steps  *int
	path   string
	depth  int
	// closing says that additionalProperties is false unless set, and forHelm that x-required-for-helm counts.
	closing, forHelm bool
}

// fail always gives false.
func (c checker) fail(s *schema, keyword, format string, args ...any) bool {
	if c.faults != nil {
		c.faults.Add(fmt.Errorf("%s: %s (%s, %s line %d)", c.path, fmt.Sprintf(format, args...), keyword, s.source.file, s.source.line(keyword)))
	}
	return false
}

// open is the same place, under a schema that neither closing nor forHelm reaches.
func (c checker) open() checker {
	c.closing, c.forHelm = false, false
	return c
}

func (c checker) under(key string) checker {
	c.path += "." + document.Short(key)
	return c
}

func (c checker) check(s *schema, value any) bool {
	if s == nil {
		return true
	}
	*c.steps++
	if c.depth++; c.depth > maxCheckDepth {
		*c.steps += maxSteps
	}
	if *c.steps > maxSteps {
		return false
	}
	ok := true
	if keyword, problem := breach(s.rules, value); keyword != "" {
		if ok = c.fail(s, keyword, "%s", problem); keyword == "type" {
			return false
		}
	}
	switch value := value.(type) {
	case nil:
		return ok
	case Map:
		ok = all(ok, c.checkKeys(s, value), c.checkRequired(s, value))
	case []any:
		ok = all(ok, c.checkItems(s, value))
	}
	return all(ok, c.open().checkCombinators(s, value))
}

// all is && with no short cut, so that each check records its faults.
func all(verdicts ...bool) bool { return !slices.Contains(verdicts, false) }

func (c checker) checkKeys(s *schema, value Map) bool {
	ok := true
	for _, key := range slices.Sorted(maps.Keys(value)) {
		*c.steps++
		at := c.under(key)
		property, known := s.properties[key]
		if known {
			at.closing = c.closing && !property.additional.set
			ok = all(ok, at.check(property, value[key]))
		}
		for _, p := range s.patterns {
			if p.pattern.MatchString(key) {
				ok, known = all(ok, at.open().check(p.schema, value[key])), true
			}
		}
		switch {
		case known:
		case s.additional.forbidden || c.closing && !s.additional.set:
			ok = at.fail(s, "additionalProperties", "unknown key: %s", c.hint(s, key))
		default:
			ok = all(ok, at.open().check(s.additional.schema, value[key]))
		}
	}
	return ok
}

func (c checker) hint(s *schema, key string) string {
	if c.faults != nil && !c.faults.Full() {
		if near, ok := suggest.Nearest(document.Short(key), slices.Sorted(maps.Keys(s.properties))); ok {
			return fmt.Sprintf("did you mean %q?", near)
		}
	}
	return "remove it, or declare it in the schema"
}

func (c checker) checkRequired(s *schema, value Map) bool {
	ok := true
	need := func(keyword string, keys []string, problem string) {
		for _, key := range keys {
			// A default fulfils the rule even where it is not set, as it does in addon-operator.
			if _, present := value[key]; !present && (s.properties[key] == nil || s.properties[key].fallback == nil) {
				ok = c.under(key).fail(s, keyword, "%s", problem)
			}
		}
	}
	need("required", s.required, "is missing: give it a value")
	if c.forHelm {
		need("x-required-for-helm", s.forHelm, "is missing, and the chart needs it: set it in the ConfigMap or from a hook")
	}
	for _, d := range s.dependencies {
		if _, present := value[d.key]; present {
			need("dependencies", d.needs, "is missing, and "+d.key+" needs it: give it a value")
			ok = all(ok, c.open().check(d.schema, value))
		}
	}
	return ok
}

func (c checker) checkItems(s *schema, items []any) bool {
	ok := true
	seen := map[string]int{}
	for i, item := range items {
		*c.steps++
		at := c
		at.path, at.forHelm = fmt.Sprintf("%s[%d]", c.path, i), false
		switch {
		case len(s.tuple) == 0:
			ok = all(ok, at.check(s.items, item))
		case i < len(s.tuple):
			ok = all(ok, at.check(s.tuple[i], item))
		case s.additionalItems.forbidden:
			ok = at.fail(s, "additionalItems", "the list may have only %d items", len(s.tuple))
		default:
			ok = all(ok, at.open().check(s.additionalItems.schema, item))
		}
		if s.uniqueItems {
			text := string(encode(item))
			if first, repeated := seen[text]; repeated {
				ok = at.fail(s, "uniqueItems", "repeats item %d: remove it", first)
			} else {
				seen[text] = i
			}
		}
	}
	return ok
}

func (c checker) checkCombinators(s *schema, value any) bool {
	ok := true
	for _, part := range s.allOf {
		ok = all(ok, c.check(part, value))
	}
	trial := c
	trial.faults = nil
	fits := func(alternative *schema) bool { return trial.check(alternative, value) }
	if len(s.anyOf) > 0 && !slices.ContainsFunc(s.anyOf, fits) {
		ok = c.fail(s, "anyOf", "must fit at least one of %d schemas, and fits none", len(s.anyOf))
	}
	if n := len(s.oneOf) - len(slices.DeleteFunc(slices.Clone(s.oneOf), fits)); len(s.oneOf) > 0 && n != 1 {
		ok = c.fail(s, "oneOf", "must fit exactly one of %d schemas, and fits %d", len(s.oneOf), n)
	}
	if s.not != nil && fits(s.not) {
		ok = c.fail(s, "not", "fits a schema that it must not fit")
	}
	return ok
}
