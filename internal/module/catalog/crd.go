package catalog

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/internal/hook/document"
)

// ParseCRDs reads the definitions in a file, whose name is relative to its module. The error starts with that name.
func ParseCRDs(file string, data []byte) (crds []CRD, err error) {
	for value, err := range new(document.Reader).YAML(data, document.Helm) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if value.Kind == document.Null {
			continue
		}
		fields, _ := value.Plain().(map[string]any)
		object := unstructured.Unstructured{Object: fields}
		problem := ""
		switch {
		case object.GetKind() != "CustomResourceDefinition":
			problem = "this is no CustomResourceDefinition: move it to templates, or start the file's name with _ to have it passed over"
		case object.GetAPIVersion() != "apiextensions.k8s.io/v1":
			problem = "its apiVersion is not apiextensions.k8s.io/v1: convert it, since Kubernetes serves no other"
		case object.GetName() == "":
			problem = "it has no metadata.name: write PLURAL.GROUP there"
		}
		if problem != "" {
			return nil, fmt.Errorf("%s: line %d: %s", file, value.Line, problem)
		}
		text, err := json.Marshal(fields)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", file, value.Line, err)
		}
		crds = append(crds, CRD{File: file, Name: object.GetName(), JSON: text})
	}
	return crds, nil
}
