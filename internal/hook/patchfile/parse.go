package patchfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	maxSize       = 16 << 20
	maxOperations = 50_000
)

var (
	textKeys = []string{"operation", "apiVersion", "kind", "namespace", "name", "subresource", "jqFilter"}
	keys     = append([]string{"object", "mergePatch", "jsonPatch", "ignoreMissingObject", "ignoreHookError"}, textKeys...)

	errTooMany = fmt.Errorf("more than %d documents: spread the work over several runs", maxOperations)
)

// entry is one document of a file.
type entry struct {
	number, line int
	content      any
}

// Parse reads a stream of JSON objects or, failing that, YAML documents.
// It gives no operations unless all are valid. Its errors quote no object and no patch.
func Parse(data []byte) ([]Operation, error) {
	operations, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("its patch file: %w", err)
	}
	return operations, nil
}

func parse(data []byte) ([]Operation, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("larger than %d MiB: spread the work over several runs", maxSize>>20)
	}
	var reader document.Reader
	entries, err := split(data, &reader)
	if err != nil {
		return nil, err
	}
	var (
		operations []Operation
		faults     document.Faults
	)
	for _, e := range entries {
		if e.content == nil {
			continue
		}
		d := draft{reader: &reader, report: func(err error) {
			faults.Add(fmt.Errorf("document %d (line %d): %w", e.number, e.line, err))
		}}
		operations = append(operations, d.operation(e.content))
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return operations, nil
}

func split(data []byte, reader *document.Reader) ([]entry, error) {
	entries, notJSON := splitJSON(data)
	if notJSON == nil || errors.Is(notJSON, errTooMany) {
		return entries, notJSON
	}
	entries, notYAML := splitYAML(data, reader)
	if notYAML != nil && bytes.HasPrefix(bytes.TrimSpace(document.WithoutBOM(data)), []byte("{")) && !bytes.Contains(data, []byte("\n---")) {
		return nil, notJSON
	}
	return entries, notYAML
}

func splitJSON(data []byte) ([]entry, error) {
	var entries []entry
	for raw, err := range document.JSON(data) {
		if err != nil {
			return nil, err
		}
		if len(entries) == maxOperations {
			return nil, errTooMany
		}
		var content any
		if kjson.Unmarshal(raw.Text, &content) != nil {
			return nil, fmt.Errorf("line %d: a number is out of range: put quotes around it", raw.Line)
		}
		if members, ok := content.(map[string]any); ok {
			foldKeys(members)
		}
		entries = append(entries, entry{len(entries) + 1, raw.Line, content})
	}
	return entries, nil
}

// foldKeys accepts keys in any case, as JSON decoders in Go do.
func foldKeys(members map[string]any) {
	for _, written := range slices.Sorted(maps.Keys(members)) {
		for _, key := range keys {
			if _, exact := members[key]; !exact && strings.EqualFold(written, key) {
				members[key] = members[written]
			}
		}
	}
}

func splitYAML(data []byte, reader *document.Reader) ([]entry, error) {
	var entries []entry
	for value, err := range reader.YAML(data, document.YAML12) {
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", len(entries)+1, err)
		}
		if len(entries) == maxOperations {
			return nil, errTooMany
		}
		content := value.Plain()
		for _, m := range value.Members {
			switch {
			case m.Repeated && slices.Contains(keys, m.Key):
				return nil, fmt.Errorf("document %d (line %d): %s is given twice: put a line of --- between operations", len(entries)+1, m.Line, m.Key)
			case m.Value.Scalar != nil && slices.Contains(textKeys, m.Key):
				content.(map[string]any)[m.Key] = m.Value.Text // the name 1.10 is not 1.1
			}
		}
		entries = append(entries, entry{len(entries) + 1, value.Line, content})
	}
	return entries, nil
}
