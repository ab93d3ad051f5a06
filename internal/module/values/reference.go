package values

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	// maxHops bounds a chain of references that only lead to others.
	maxHops        = 32
	maxSchemaFiles = 100
)

// schemaFile has a root or an error.
type schemaFile struct {
	root *document.Value
	err  error
}

// file reads each file once.
func (c *compiler) file(name string) *schemaFile {
	if file, ok := c.files[name]; ok {
		return file
	}
	if len(c.files) == maxSchemaFiles {
		return &schemaFile{err: fmt.Errorf("the schemas span more than %d files: join some", maxSchemaFiles)}
	}
	file := &schemaFile{}
	c.files[name] = file
	var data []byte
	if data, file.err = c.read(name); file.err == nil {
		var warnings []string
		file.root, warnings, file.err = readFile(path.Join(c.dir, name), data)
		c.warnings = append(c.warnings, warnings...)
	}
	return file
}

// member indexes a large map, in which each of many references would otherwise search.
func (c *compiler) member(v *document.Value, key string) (document.Member, bool) {
	const few = 32
	if len(v.Members) <= few {
		return member(v, key)
	}
	if c.indexes[v] == nil {
		c.indexes[v] = make(map[string]document.Member, len(v.Members))
		for _, m := range v.Members {
			c.indexes[v][m.Key] = m
		}
	}
	m, ok := c.indexes[v][key]
	return m, ok
}

// follow gives what a schema with $ref stands for, and any other schema itself. After a fault it gives one that says nothing.
func (c *compiler) follow(start source) source {
	at, nothing := start, start.at(&document.Value{Kind: document.Null, Line: start.value.Line})
	for range maxHops {
		ref, ok := c.member(at.value, "$ref")
		if !ok {
			return at
		}
		target, err := c.resolve(at.file, ref.Value)
		if err != nil {
			c.fault(at, ref.Key, "%v", err)
			return nothing
		}
		for _, m := range at.value.Members {
			if slices.Contains(checkedKeywords, m.Key) && m.Key != "x-extend" {
				c.warn(at, m.Key, "is ignored beside $ref: move it to the schema that is referred to")
			}
		}
		at = target
	}
	c.fault(start, "$ref", "leads only to more references: point it at a schema")
	return nothing
}

func (c *compiler) resolve(from string, ref *document.Value) (source, error) {
	if ref.Kind != document.String {
		return source{}, fmt.Errorf(`has %s: write one such as "#/definitions/port", in quotes`, ref.Kind)
	}
	address, err := url.Parse(ref.Text)
	if err != nil || address.Fragment != "" && !strings.HasPrefix(address.Fragment, "/") {
		return source{}, errors.New(`is no reference: write one such as "#/definitions/port" or "shared.yaml#/port"`)
	}
	name := from
	if address.Path != "" {
		name = path.Join(path.Dir(from), address.Path)
	}
	if address.Scheme != "" || address.Host != "" || path.IsAbs(address.Path) || !fs.ValidPath(name) {
		return source{}, errors.New("points outside the module: copy that schema into the openapi folder, and name it by a relative path")
	}
	file := c.file(name)
	switch {
	case errors.Is(file.err, fs.ErrNotExist):
		return source{}, fmt.Errorf("%s does not exist: write the path from the folder of this file", document.Short(name))
	case file.err != nil:
		return source{}, file.err
	}
	target := file.root
	for _, segment := range segments(address.Fragment) {
		if i, ok := index(segment, len(target.Items)); ok {
			target = target.Items[i]
		} else if m, ok := c.member(target, segment); ok {
			target = m.Value
		} else {
			return source{}, fmt.Errorf("%s has nothing at %s: define it there, or mend the reference", name, document.Short(address.Fragment))
		}
	}
	if target.Kind != document.Map {
		return source{}, fmt.Errorf("points at %s: point it at a schema", target.Kind)
	}
	return source{name, target}, nil
}
