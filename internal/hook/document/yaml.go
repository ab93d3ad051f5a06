package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 200
	// maxAliased bounds what aliases may add, where a value costs its text and valueCost.
	maxAliased = 16 << 20
	valueCost  = 128
)

// Dialect says how plain words are read.
type Dialect int

// The dialects.
const (
	YAML12 Dialect = iota // only true and false are booleans
	YAML11                // so are yes, no, on, off, y and n
	Helm                  // and a key is read as a value is, and then spelled as in JSON: "true" for on, as Helm and kubectl do
)

// Reader reads YAML. All that one Reader reads shares one bound on the expansion of aliases.
type Reader struct{ aliased int }

// YAML gives each document in turn, and stops after an error.
func (r *Reader) YAML(data []byte, dialect Dialect) iter.Seq2[*Value, error] {
	return func(yield func(*Value, error) bool) {
		for decoder := yaml.NewDecoder(bytes.NewReader(joinSurrogates(data))); ; {
			var node yaml.Node
			if err := decoder.Decode(&node); err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, syntaxError(err, data))
				}
				return
			}
			value, err := walk{Reader: r, dialect: dialect}.value(node.Content[0])
			if !yield(value, err) || err != nil {
				return
			}
		}
	}
}

// First gives the first document, or null if there is none. It does not read the others.
func (r *Reader) First(data []byte, dialect Dialect) (*Value, error) {
	for value, err := range r.YAML(data, dialect) {
		return value, err
	}
	return &Value{Kind: Null, Line: 1}, nil
}

// walk is a position in a document.
type walk struct {
	*Reader
	dialect Dialect
	depth   int
	inAlias bool
}

func (w walk) value(node *yaml.Node) (*Value, error) {
	if w.depth++; w.depth > maxDepth {
		return nil, fmt.Errorf("line %d: nested deeper than %d: flatten it, or remove an alias that refers to itself", node.Line, maxDepth)
	}
	if w.inAlias {
		if w.aliased += len(node.Value) + valueCost; w.aliased > maxAliased {
			return nil, fmt.Errorf("line %d: aliases expand to more than %d MiB: use fewer", node.Line, maxAliased>>20)
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		w.inAlias = true
		return w.value(node.Alias)
	case yaml.MappingNode:
		return w.mapping(node)
	case yaml.SequenceNode:
		list := &Value{Kind: List, Line: node.Line}
		for _, child := range node.Content {
			item, err := w.value(child)
			if err != nil {
				return nil, err
			}
			list.Items = append(list.Items, item)
		}
		return list, nil
	}
	return w.scalar(node)
}

func (w walk) scalar(node *yaml.Node) (*Value, error) {
	var scalar any = node.Value
	switch node.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float", "!!binary":
		scalar = nil
		if node.Decode(&scalar) != nil {
			return nil, fmt.Errorf("line %d: a value does not fit its tag: remove the tag", node.Line)
		}
	}
	switch v := scalar.(type) {
	case int:
		scalar = int64(v)
	case uint64:
		scalar = float64(v)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("line %d: JSON has no such number: write a finite one, or put quotes around it", node.Line)
		}
	case string:
		if truth, ok := Truth(v); ok && w.dialect != YAML12 && node.Style == 0 {
			scalar = truth
		}
	}
	return &Value{Kind: KindOf(scalar), Line: node.Line, Text: node.Value, Scalar: scalar}, nil
}

func (w walk) mapping(node *yaml.Node) (*Value, error) {
	result := &Value{Kind: Map, Line: node.Line}
	places := map[string]int{}
	var merged []*Value
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, err := w.value(node.Content[i])
		if err != nil {
			return nil, err
		}
		value, err := w.value(node.Content[i+1])
		if err != nil {
			return nil, err
		}
		switch merge := node.Content[i].ShortTag() == "!!merge"; {
		case merge && value.Kind == List:
			merged = append(merged, value.Items...)
		case merge:
			merged = append(merged, value)
		case key.Kind == List || key.Kind == Map:
			return nil, fmt.Errorf("line %d: a key is %s: put quotes around it, or expand the template that it is part of", key.Line, key.Kind)
		case node.Content[i].Style == 0 && strings.HasPrefix(key.Text, noBreakSpace):
			return nil, fmt.Errorf("line %d: it is indented with no-break spaces, as in text from a web page: use plain ones", key.Line)
		default:
			member := Member{Key: key.Text, Line: key.Line, Value: value}
			if w.dialect == Helm && key.AsKey() != key.Text {
				member.Key, member.Written = key.AsKey(), key.Text
			}
			if place, repeated := places[member.Key]; repeated {
				member.Repeated = true
				result.Members[place] = member
				continue
			}
			places[member.Key] = len(result.Members)
			result.Members = append(result.Members, member)
		}
	}
	for _, source := range merged {
		if source.Kind != Map {
			return nil, fmt.Errorf("line %d: << merges %s: give it a map or a list of maps", source.Line, source.Kind)
		}
		for _, member := range source.Members {
			if _, overridden := places[member.Key]; !overridden {
				places[member.Key] = len(result.Members)
				result.Members = append(result.Members, member)
			}
		}
	}
	return result, nil
}
