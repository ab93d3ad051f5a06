package quarks

import (
	"encoding/json"
	"strings"
)

// jsonPatch is a JSON Patch in the making.
type jsonPatch []operation

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// set adds or replaces the value at a path, whose parent must exist.
func (p *jsonPatch) set(path string, value any) {
	*p = append(*p, operation{Op: "add", Path: path, Value: value})
}

// setKey sets one key of the map at a path, unless that has the value already.
func (p *jsonPatch) setKey(path string, present map[string]string, key, value string) {
	if present[key] != value {
		p.set(path+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(key), value)
	}
}

// encode is nil for an empty patch.
func (p jsonPatch) encode() []byte {
	if len(p) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(p) // Its values are API types, which always encode.
	return encoded
}
