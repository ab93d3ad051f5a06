package mark

import (
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	// SourceAnnotation is the marker of Reloader's strategy "annotations", on the pod template.
	SourceAnnotation = "reloader.stakater.com/last-reloaded-from"
	// VariablePrefix begins each marker of its strategy "env-vars".
	VariablePrefix = "STAKATER_"
	// DeletedHash is the hash in a marker for a config that was deleted.
	DeletedHash = "aae45badef99284e4dae01d6046154ea9d99532f"
)

// Hash is Reloader's digest of a config. It is ambiguous, so it decides nothing but a take-over.
type Hash [sha1.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// ConfigMapHash takes a ConfigMap's two maps.
func ConfigMapHash(data map[string]string, binary map[string][]byte) Hash {
	h := sha1.New()
	for i, key := range inOrder(keysOf(data), keysOf(binary)) {
		WriteText(h, ";"[:min(i, 1)]+key+"=")
		if value, ok := data[key]; ok {
			WriteText(h, value)
		} else {
			writeBase64(h, binary[key])
		}
	}
	return Hash(h.Sum(nil))
}

// SecretHash takes a Secret's data.
func SecretHash(data map[string][]byte) Hash {
	h := sha1.New()
	for i, key := range inOrder(keysOf(data)) {
		WriteText(h, ";"[:min(i, 1)]+key+"=")
		h.Write(data[key])
	}
	return Hash(h.Sum(nil))
}

// StatusHash takes the "id=version" of each object that a pod has from a SecretProviderClass.
func StatusHash(class string, objects []string) Hash {
	lines := append(slices.Clone(objects), "SecretProviderClassName="+class)
	slices.Sort(lines)
	return sha1.Sum([]byte(strings.Join(lines, ";")))
}

func keysOf[V any](data map[string]V) []string {
	keys := make([]string, 0, len(data))
	for key := range data {
		keys = append(keys, key)
	}
	return keys
}

// inOrder sorts keys as their whole "key=value" texts sort. No key holds a "=", so values play no part.
func inOrder(keys ...[]string) []string {
	all := slices.Concat(keys...)
	slices.SortFunc(all, func(a, b string) int { return strings.Compare(a+"=", b+"=") })
	return all
}

// Variable names the marker for a config. Its type is CONFIGMAP, SECRET or SECRETPROVIDERCLASS.
func Variable(name, configType string) string {
	var b strings.Builder
	gap := true
	for _, r := range strings.ToUpper(name) {
		legal := 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		if legal {
			b.WriteRune(r)
		} else if !gap {
			b.WriteByte('_')
		}
		gap = !legal
	}
	return VariablePrefix + b.String() + "_" + configType
}

// Source is the value of [SourceAnnotation].
type Source struct {
	Type       string   `json:"type"`
	Name       string   `json:"name"`
	Namespace  string   `json:"namespace"`
	Hash       string   `json:"hash"`
	Containers []string `json:"containerRefs"`
	ObservedAt int64    `json:"observedAt"`
}

// ParseSource gives the zero value for anything that is no marker.
func ParseSource(raw string) Source {
	var s Source
	if raw == "" || json.Unmarshal([]byte(raw), &s) != nil {
		return Source{}
	}
	return s
}

// Encode is the reverse of [ParseSource].
func (s Source) Encode() string {
	encoded, _ := json.Marshal(s) // Strings and numbers cannot fail.
	return string(encoded)
}

// Event is the message of the Event for a reload.
func (s Source) Event(kind, workload string) string {
	return fmt.Sprintf("Changes detected in '%s' of type '%s' in namespace '%s', Updated '%s' of type '%s' in namespace '%s'",
		s.Name, s.Type, s.Namespace, workload, kind, s.Namespace)
}

// FailureEvent is the message of the Event for a reload that failed.
func FailureEvent(kind, namespace, workload, cause string) string {
	return fmt.Sprintf("Update for '%s' of type '%s' in namespace '%s' failed with error %s", workload, kind, namespace, cause)
}
