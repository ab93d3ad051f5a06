package port

import "time"

// Failure is why a request did not succeed.
type Failure struct {
	Class      Class
	Message    string        // the cause and, where one is known, the fix
	RetryAfter time.Duration // the server's wish, or zero
	// Denied says that the request was [Refused] because no RBAC rule allows it.
	Denied bool
	// Taken says that a [Create] met a [Conflict] because the name exists, and not for a reason that passes.
	Taken bool
}

// Class is the kind of a [Failure]. Only after Unknown may a write have taken effect.
type Class string

// The classes, which are also values of the "result" label on request metrics.
const (
	Conflict  Class = "conflict"  // a precondition failed, or the name is taken
	NotFound  Class = "not_found" // the object or its namespace does not exist
	Expired   Class = "expired"   // the version to watch from is no longer served
	Refused   Class = "refused"   // credentials, permissions, validation or admission
	Throttled Class = "throttled" // the server asks for fewer requests
	Unknown   Class = "unknown"   // no answer, a time-out or a server error
)
