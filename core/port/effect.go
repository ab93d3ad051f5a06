package port

import "k8s.io/apimachinery/pkg/runtime"

// Effect is something that a machine wants done.
type Effect interface{ effect() }

// ID ties replies to their request. Owner is the name of the machine that asked.
type ID struct {
	Owner string
	Seq   uint64
}

// Request is an effect that gets a [Reply]. It may fail, be slow, or succeed with its answer lost.
type Request interface {
	Effect
	Header() Call
	// Verb is the API verb, as RBAC rules spell it.
	Verb() string
}

// Call is the part that all requests to the cluster share.
type Call struct {
	ID      ID
	Target  Ref
	Project Projection // applied to each object in the reply; may be nil
}

// Header implements [Request].
func (c Call) Header() Call { return c }

// List is a consistent read of a collection: it reflects every write that finished before it began.
type List struct {
	Call
	// VersionOnly asks for the collection's version and no objects.
	VersionOnly bool
}

// Watch follows a collection from a version on.
type Watch struct {
	Call
	From string
}

// Get is a consistent read of one object.
type Get struct{ Call }

// Create makes the object, whose name must be set, so that a repeat fails with [Conflict].
type Create struct {
	Call
	Object runtime.Object
}

// Patch applies a JSON merge patch. A metadata.uid or metadata.resourceVersion in it is a precondition.
type Patch struct {
	Call
	Body []byte
}

// Verb implements [Request].
func (List) Verb() string { return "list" }

// Verb implements [Request].
func (Watch) Verb() string { return "watch" }

// Verb implements [Request].
func (Get) Verb() string { return "get" }

// Verb implements [Request].
func (Create) Verb() string { return "create" }

// Verb implements [Request].
func (Patch) Verb() string { return "patch" }

func (List) effect()   {}
func (Watch) effect()  {}
func (Get) effect()    {}
func (Create) effect() {}
func (Patch) effect()  {}
