package values

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/davit-operator/davit/internal/hook/document"
	"github.com/davit-operator/davit/internal/suggest"
)

// keyword is one entry of a schema. To read one of the wrong kind records a fault and gives zero.
type keyword struct {
	*compiler
	in source
	document.Member
}

func (k keyword) with(value *document.Value) keyword {
	k.Value = value
	return k
}

func (k keyword) is(kind document.Kind, fix string) bool {
	if k.Value.Kind != kind {
		k.fault(k.in, k.Key, "has %s: %s", k.Value.Kind, fix)
	}
	return k.Value.Kind == kind
}

func (k keyword) schema() *schema {
	if k.Value.Kind != document.Null && !k.is(document.Map, "write a schema, such as {type: string}") {
		return &schema{source: k.in}
	}
	return k.compile(k.in.at(k.Value))
}

func (k keyword) schemas() (list []*schema) {
	k.is(document.List, "write a list of schemas")
	for _, item := range k.Value.Items {
		list = append(list, k.with(item).schema())
	}
	return list
}

// entries gives the members of a map, each as a keyword of that map.
func (k keyword) entries() (list []keyword) {
	k.is(document.Map, "write a map")
	for _, m := range k.Value.Members {
		list = append(list, keyword{compiler: k.compiler, in: k.in.at(k.Value), Member: m})
	}
	return list
}

// names reads a list of keys. They are spelled as they are in a map.
func (k keyword) names() []string {
	k.is(document.List, "write a list of keys, such as [name]")
	names := []string{}
	for _, item := range k.Value.Items {
		if item.Kind == document.Map || item.Kind == document.List {
			k.with(item).is(document.String, "write a list of keys, such as [name]")
		}
		names = append(names, item.AsKey())
	}
	return names
}

func (k keyword) extra() extra {
	if allowed, ok := k.Value.Scalar.(bool); ok {
		return extra{set: true, forbidden: !allowed}
	}
	return extra{set: true, schema: k.schema()}
}

func (k keyword) flag() bool {
	return k.is(document.Boolean, "write true or false; this is the dialect of Swagger 2") && k.Value.Scalar.(bool)
}

func (k keyword) text() string {
	k.is(document.String, "write a string")
	text, _ := k.Value.Scalar.(string)
	return text
}

func (k keyword) number() *float64 {
	k.is(document.Number, "write a number, without quotes")
	n, _ := plain(k.Value).(float64)
	return &n
}

func (k keyword) count() *int64 {
	n := *k.number()
	if n < 0 || n != math.Trunc(n) || n >= 1<<63 {
		k.fault(k.in, k.Key, "is no count: write a whole number that is not negative")
	}
	return new(int64(n))
}

func (k keyword) regexp(text string) *regexp.Regexp {
	pattern, err := regexp.Compile(text)
	if err != nil {
		k.fault(k.in, k.Key, "%s: write it in the syntax of RE2, which has no look-ahead", document.Short(err.Error()))
		return regexp.MustCompile("")
	}
	return pattern
}

// readStructure takes in a keyword that leads to other schemas, and reports whether it is one.
func (k keyword) readStructure(s *schema) bool {
	switch k.Key {
	case "properties":
		s.properties = map[string]*schema{}
		for _, entry := range k.entries() {
			s.properties[entry.Key] = entry.schema()
		}
	case "patternProperties":
		for _, entry := range k.entries() {
			s.patterns = append(s.patterns, patterned{entry.regexp(entry.Key), entry.schema()})
		}
	case "additionalProperties":
		s.additional = k.extra()
	case "required":
		s.required = k.names()
	case "dependencies":
		for _, entry := range k.entries() {
			if entry.Value.Kind == document.List {
				s.dependencies = append(s.dependencies, dependency{key: entry.Key, needs: entry.names()})
			} else {
				s.dependencies = append(s.dependencies, dependency{key: entry.Key, schema: entry.schema()})
			}
		}
	case "items":
		if k.Value.Kind == document.List {
			s.tuple = k.schemas()
		} else {
			s.items = k.schema()
		}
	case "additionalItems":
		s.additionalItems = k.extra()
	case "uniqueItems":
		s.uniqueItems = k.flag()
	case "allOf":
		s.allOf = k.schemas()
	case "anyOf":
		s.anyOf = k.schemas()
	case "oneOf":
		s.oneOf = k.schemas()
	case "not":
		s.not = k.schema()
	case "default":
		s.fallback = plain(k.Value)
		k.withDefault = append(k.withDefault, s)
	default:
		return false
	}
	return true
}

// readRule takes in a keyword about the value itself, and reports whether it is one.
func (k keyword) readRule(s *schema) bool {
	r := cmp.Or(s.rules, &spec.SchemaProps{})
	counts := map[string]**int64{
		"minLength": &r.MinLength, "maxLength": &r.MaxLength, "minItems": &r.MinItems, "maxItems": &r.MaxItems,
		"minProperties": &r.MinProperties, "maxProperties": &r.MaxProperties,
	}
	switch k.Key {
	case "type":
		r.Type = k.types()
	case "nullable":
		r.Nullable = k.flag()
	case "format":
		r.Format = k.text()
	case "enum":
		k.is(document.List, "write a list of the allowed values")
		r.Enum, _ = plain(k.Value).([]any)
	case "pattern":
		r.Pattern = k.regexp(k.text()).String()
	case "minimum":
		r.Minimum = k.number()
	case "maximum":
		r.Maximum = k.number()
	case "exclusiveMinimum":
		r.ExclusiveMinimum = k.flag()
	case "exclusiveMaximum":
		r.ExclusiveMaximum = k.flag()
	case "multipleOf":
		if r.MultipleOf = k.number(); *r.MultipleOf <= 0 && k.Value.Kind == document.Number {
			k.fault(k.in, k.Key, "is not positive: write a number above 0")
		}
	default:
		count, ok := counts[k.Key]
		if !ok {
			return false
		}
		*count = k.count()
	}
	s.rules = r
	return true
}

var typeNames = []string{"object", "array", "string", "integer", "number", "boolean", "null"}

func (k keyword) types() (types []string) {
	items := k.Value.Items
	if k.Value.Kind != document.List {
		items = []*document.Value{k.Value}
	}
	for _, item := range items {
		name := "null"
		if item.Kind != document.Null {
			name = k.with(item).text()
		}
		if item.Kind == document.String && !slices.Contains(typeNames, name) {
			k.warn(k.in, k.Key, "no value is of type %q: use one of %s", document.Short(name), strings.Join(typeNames, ", "))
		}
		types = append(types, name)
	}
	return types
}

var (
	checkedKeywords = strings.Fields(`properties patternProperties additionalProperties required dependencies items additionalItems uniqueItems
		allOf anyOf oneOf not default type nullable format enum pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
		minLength maxLength minItems maxItems minProperties maxProperties x-required-for-helm x-extend`)
	silentKeywords = strings.Fields(`$schema $id $comment $defs id definitions components title description example examples externalDocs
		deprecated readOnly writeOnly discriminator xml x-extend`)
)

// readExtension takes in any other keyword, and reports whether it bears on a check.
func (k keyword) readExtension(s *schema) bool {
	switch {
	case k.Key == "x-required-for-helm":
		if k.Value.Kind == document.String {
			s.forHelm = []string{k.Value.Text}
		} else {
			s.forHelm = k.names()
		}
		return true
	case k.Key == "x-deckhouse-validations":
		k.warn(k.in, k.Key, "davit does not check these rules: write them with the keywords of OpenAPI, or check them in a hook")
	case slices.Contains(silentKeywords, k.Key), len(k.warnings) >= maxWarnings:
	default:
		if near, ok := suggest.Nearest(document.Short(k.Key), checkedKeywords); ok {
			k.warn(k.in, k.Key, "unknown keyword, which is ignored: did you mean %q?", near)
		} else if !strings.HasPrefix(k.Key, "x-") {
			k.warn(k.in, k.Key, "unknown keyword, which is ignored: if it is a key of the values, put it under properties")
		}
	}
	return false
}
