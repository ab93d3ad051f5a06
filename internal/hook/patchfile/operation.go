// Package patchfile reads the operations on objects that a hook writes to KUBERNETES_PATCH_PATH.
package patchfile

import "github.com/davit-operator/davit/internal/hook/config"

// Verb is the value of an operation's key "operation".
type Verb string

// The verbs.
const (
	Create             Verb = "Create"
	CreateIfNotExists  Verb = "CreateIfNotExists"
	CreateOrUpdate     Verb = "CreateOrUpdate"
	Delete             Verb = "Delete"
	DeleteInBackground Verb = "DeleteInBackground"
	DeleteNonCascading Verb = "DeleteNonCascading"
	MergePatch         Verb = "MergePatch"
	JSONPatch          Verb = "JSONPatch"
	JQPatch            Verb = "JQPatch"
)

// Operation is checked and immutable.
type Operation struct {
	Verb Verb
	// Those of Object, if it has one. Name is empty for an object with generateName.
	APIVersion, Kind, Namespace, Name string
	// Object is for the verbs that create, in the types of apimachinery's unstructured package.
	Object map[string]any
	// Patch is JSON, for MergePatch and JSONPatch.
	Patch  []byte
	Filter config.Filter
	// Subresource has no slash, and is set only for the verbs that patch.
	Subresource   string
	IgnoreMissing bool
	// DespiteFailure is set for a patch of the status with ignoreHookError.
	DespiteFailure bool
}
