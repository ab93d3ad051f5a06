package values

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
)

// Map is the inside of a section. It holds only nil, bool, finite float64, string, []any and Map.
type Map = map[string]any

// Equal reports whether two maps have the same canonical JSON. Nil equals empty.
func Equal(a, b Map) bool { return bytes.Equal(encodeMap(a), encodeMap(b)) }

// Merge lays one map over another. Maps merge key by key, and any other value replaces. The result shares parts with both.
func Merge(under, over Map) Map {
	merged := make(Map, len(under)+len(over))
	maps.Copy(merged, under)
	for key, value := range over {
		lower, lowerIsMap := merged[key].(Map)
		if upper, ok := value.(Map); ok && lowerIsMap {
			value = Merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

func encodeMap(m Map) []byte {
	if m == nil {
		m = Map{}
	}
	return encode(m)
}

// encode gives compact JSON with sorted keys.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("values hold what no parser of this package gives: %v", err))
	}
	return data
}

// plain gives a part of a document in the types of a [Map].
func plain(v *document.Value) any {
	switch v.Kind {
	case document.List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = plain(item)
		}
		return items
	case document.Map:
		members := make(Map, len(v.Members))
		for _, m := range v.Members {
			members[m.Key] = plain(m.Value)
		}
		return members
	}
	switch scalar := v.Scalar.(type) {
	case int64:
		return float64(scalar)
	case string:
		return strings.ToValidUTF8(scalar, "\uFFFD") // !!binary may give any bytes
	}
	return v.Scalar
}

func clone(value any) any {
	switch value := value.(type) {
	case Map:
		members := make(Map, len(value))
		for key, member := range value {
			members[key] = clone(member)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = clone(item)
		}
		return items
	}
	return value
}

// walk visits a value and all inside it, in no fixed order, until visit returns false. It reports whether it came to the end.
func walk(value any, depth int, visit func(depth int) bool) bool {
	if !visit(depth) {
		return false
	}
	switch value := value.(type) {
	case Map:
		for _, member := range value {
			if !walk(member, depth+1, visit) {
				return false
			}
		}
	case []any:
		for _, item := range value {
			if !walk(item, depth+1, visit) {
				return false
			}
		}
	}
	return true
}
