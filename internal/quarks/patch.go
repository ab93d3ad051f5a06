package quarks

import (
	"encoding/json"
	"strings"
)

// Patch is a JSON Patch in the making.
type Patch []operation

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Set adds or replaces the value at a path, whose parent must exist.
func (p *Patch) Set(path string, value any) {
	*p = append(*p, operation{Op: "add", Path: path, Value: value})
}

// setKey sets one key of the map at a path, unless that has the value already.
func (p *Patch) setKey(path string, present map[string]string, key, value string) {
	if present[key] != value {
		p.Set(path+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(key), value)
	}
}

// JSON is nil for an empty patch.
func (p Patch) JSON() []byte {
	if len(p) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(p) // Its values are API types, which always encode.
	return encoded
}
