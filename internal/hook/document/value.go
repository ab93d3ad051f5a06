// Package document reads the YAML and JSON that hooks write, within bounds.
// Its errors give a line and never quote the text, which may hold a secret.
package document

import "strconv"

// Kind is the type of a [Value], as a message names it.
type Kind string

// The kinds.
const (
	Null    Kind = "null"
	Boolean Kind = "a boolean"
	Number  Kind = "a number"
	String  Kind = "a string"
	List    Kind = "a list"
	Map     Kind = "a map"
)

// Value is a part of a YAML document, with aliases and merges resolved.
type Value struct {
	Kind Kind
	Line int
	// Text is a scalar as written, and Scalar what it means: nil, or a bool, int64, float64 or string.
	Text   string
	Scalar any
	Items  []*Value
	// Members are in the order written. Of a repeated key only the last counts.
	Members []Member
}

// Member is an entry of a map.
type Member struct {
	Key   string
	Line  int
	Value *Value
	// Repeated says that it has replaced an earlier entry.
	Repeated bool
	// Written is the key in the text, if the dialect has made another of it.
	Written string
}

// AsKey spells a scalar as the dialect [Helm] does a key.
func (v *Value) AsKey() string {
	switch scalar := v.Scalar.(type) {
	case bool:
		return strconv.FormatBool(scalar)
	case int64:
		return strconv.FormatInt(scalar, 10)
	case float64:
		return strconv.FormatFloat(scalar, 'g', -1, 32)
	}
	return v.Text
}

// Plain gives the value in the types of apimachinery's unstructured package.
func (v *Value) Plain() any {
	switch v.Kind {
	case List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.Plain()
		}
		return items
	case Map:
		members := make(map[string]any, len(v.Members))
		for _, m := range v.Members {
			members[m.Key] = m.Value.Plain()
		}
		return members
	}
	return v.Scalar
}

// KindOf gives the kind of a plain value.
func KindOf(plain any) Kind {
	switch plain.(type) {
	case nil:
		return Null
	case bool:
		return Boolean
	case string:
		return String
	case []any:
		return List
	case map[string]any:
		return Map
	}
	return Number
}

// Truth reads a word that is a boolean in YAML 1.1.
func Truth(word string) (value, ok bool) {
	switch word {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	}
	return false, false
}
