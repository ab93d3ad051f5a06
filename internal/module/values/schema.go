package values

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/davit-operator/davit/internal/hook/document"
)

// The schemas' files, in a module or in the folder of the global hooks.
const (
	configSchemaFile = "openapi/config-values.yaml"
	valuesSchemaFile = "openapi/values.yaml"
)

// Schemas are the two of a section. They are immutable.
type Schemas struct{ config, values *schema }

// schema is one place in a file. References share what they point at, so schemas may form cycles. Nil admits anything.
type schema struct {
	source source
	// rules are the keywords that need no other schema. They are nil if there are none.
	rules       *spec.SchemaProps
	uniqueItems bool

	properties        map[string]*schema
	patterns          []patterned
	additional        extra
	required, forHelm []string
	dependencies      []dependency

	items           *schema
	tuple           []*schema
	additionalItems extra

	allOf, anyOf, oneOf []*schema
	not                 *schema

	// fallback is the default. Once loading is done it has the defaults of its inside too.
	fallback any
}

// extra is what additionalProperties or additionalItems says.
type extra struct {
	set, forbidden bool
	schema         *schema
}

type patterned struct {
	pattern *regexp.Regexp
	schema  *schema
}

// dependency is what a map must fulfil if it has the key.
type dependency struct {
	key    string
	needs  []string
	schema *schema
}

// LoadSchemas reads the schemas under dir, and the files there that they refer to. Dir only starts the names in errors and warnings.
// Read gets a clean path with slashes that does not leave dir, and gives [fs.ErrNotExist] for a file that is missing.
func LoadSchemas(dir string, read func(name string) ([]byte, error)) (_ *Schemas, warnings []string, err error) {
	c := &compiler{
		dir: dir, read: read, files: map[string]*schemaFile{},
		compiled: map[*document.Value]*schema{}, indexes: map[*document.Value]map[string]document.Member{},
	}
	config, _ := c.root(configSchemaFile)
	values, extends := c.root(valuesSchemaFile)
	if extends && config != nil {
		values = values.extended(config)
	}
	if c.faults.Err() == nil {
		c.completeDefaults()
	}
	if err := c.faults.Err(); err != nil {
		return nil, c.warnings, err
	}
	return &Schemas{config: config, values: values}, c.warnings, nil
}

// root compiles a whole file, if it exists and is not empty, and says whether it has x-extend.
func (c *compiler) root(name string) (_ *schema, extends bool) {
	file := c.file(name)
	if file.err != nil {
		if !errors.Is(file.err, fs.ErrNotExist) {
			c.faults.Add(file.err)
		}
		return nil, false
	}
	if file.root.Kind == document.Null {
		return nil, false
	}
	if extend, ok := member(file.root, "x-extend"); ok {
		parent, ok := member(extend.Value, "schema")
		if extends = ok && parent.Value.Kind == document.String; !extends {
			c.warn(source{name, file.root}, "x-extend", "names no schema, so it has no effect: write x-extend: {schema: config-values.yaml}")
		}
	}
	return c.compile(source{name, file.root}), extends
}

// extended takes in the parent's entries. On a clash its own win whole.
func (s *schema) extended(parent *schema) *schema {
	next := *s
	next.properties = map[string]*schema{}
	maps.Copy(next.properties, parent.properties)
	maps.Copy(next.properties, s.properties)
	next.patterns = slices.Clone(s.patterns)
	for _, p := range parent.patterns {
		if !slices.ContainsFunc(s.patterns, func(own patterned) bool { return own.pattern.String() == p.pattern.String() }) {
			next.patterns = append(next.patterns, p)
		}
	}
	next.required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(parent.required, s.required))))
	if s.forHelm == nil {
		next.forHelm = parent.forHelm
	}
	return &next
}
