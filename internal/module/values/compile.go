package values

import (
	"errors"
	"fmt"
	"path"

	"github.com/davit-operator/davit/internal/hook/document"
)

// source is a part of a schema's file.
type source struct {
	file  string
	value *document.Value
}

func (s source) at(value *document.Value) source { return source{s.file, value} }

// line is that of a keyword, or else that of the schema.
func (s source) line(keyword string) int {
	if m, ok := member(s.value, keyword); ok {
		return m.Line
	}
	return s.value.Line
}

// compiler turns files into schemas, and finds all that is wrong with them.
type compiler struct {
	dir      string
	read     func(name string) ([]byte, error)
	files    map[string]*schemaFile
	compiled map[*document.Value]*schema
	indexes  map[*document.Value]map[string]document.Member
	// withDefault are the schemas that have one, in the order of the files.
	withDefault []*schema
	faults      document.Faults
	warnings    []string
}

const maxWarnings = 20

func (c *compiler) describe(at source, keyword, format string, args []any) string {
	return fmt.Sprintf("%s: line %d: %s: %s", path.Join(c.dir, at.file), at.line(keyword), document.Short(keyword), fmt.Sprintf(format, args...))
}

func (c *compiler) fault(at source, keyword, format string, args ...any) {
	if !c.faults.Full() {
		c.faults.Add(errors.New(c.describe(at, keyword, format, args)))
	}
}

func (c *compiler) warn(at source, keyword, format string, args ...any) {
	if len(c.warnings) < maxWarnings {
		c.warnings = append(c.warnings, c.describe(at, keyword, format, args))
	}
}

// compile never gives nil. Null is a schema that says nothing.
func (c *compiler) compile(at source) *schema {
	at = c.follow(at)
	if s, ok := c.compiled[at.value]; ok {
		return s
	}
	// The lines of its keywords are all that is kept of the file.
	lines := &document.Value{Line: at.value.Line}
	s := &schema{source: at.at(lines)}
	c.compiled[at.value] = s
	for _, m := range at.value.Members {
		k := keyword{compiler: c, in: at, Member: m}
		if m.Value.Kind != document.Null && (k.readStructure(s) || k.readRule(s) || k.readExtension(s)) {
			lines.Members = append(lines.Members, document.Member{Key: m.Key, Line: m.Line})
		}
	}
	return s
}
