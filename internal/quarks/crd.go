package quarks

import (
	_ "embed" // for the manifest

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

//go:embed crd.yaml
var manifest []byte

// CRD returns a new copy of the resource's definition.
func CRD() *apiextensionsv1.CustomResourceDefinition {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(manifest, crd); err != nil {
		panic("quarks: crd.yaml: " + err.Error())
	}
	return crd
}
