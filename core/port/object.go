package port

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Resource is a kind of object, as one version of the API serves it.
type Resource struct {
	Group, Version string
	Plural         string // as in URLs and RBAC rules: "deployments"
	Kind           string // as in manifests: "Deployment"
}

// APIVersion is the apiVersion field of the resource's manifests.
func (r Resource) APIVersion() string {
	if r.Group == "" {
		return r.Version
	}
	return r.Group + "/" + r.Version
}

// Ref names one object or, with no Name, a collection. No Namespace means all of them.
type Ref struct {
	Resource        Resource
	Namespace, Name string
}

// String gives "shop/deployment/web" for an object and "deployments in shop" for a collection.
func (r Ref) String() string {
	switch {
	case r.Name == "" && r.Namespace == "":
		return r.Resource.Plural
	case r.Name == "":
		return r.Resource.Plural + " in " + r.Namespace
	case r.Namespace == "":
		return strings.ToLower(r.Resource.Kind) + "/" + r.Name
	}
	return r.Namespace + "/" + strings.ToLower(r.Resource.Kind) + "/" + r.Name
}

// Object is what a machine gets to see of an object in the cluster.
type Object struct {
	Namespace, Name string
	UID             types.UID
	Version         string // the resource version
	View            View   // nil if the request had no projection
}

// View is the result of a [Projection]. Only the machine that asked for it knows its type.
type View interface{ Projected() }

// Projection reduces an object to what a machine needs. It runs off the machine's loop,
// so it must be pure. It must not modify the object, nor keep a Secret's values, whose memory is used again.
type Projection func(runtime.Object) View
