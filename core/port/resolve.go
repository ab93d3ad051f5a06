package port

// Resolve finds the resource that a kind, plural or short name stands for, in any letter case.
// Without an APIVersion it searches the server's preferred versions. The call has no target.
// It may be answered from a cache, but fails with [NotFound] only after a fresh look.
type Resolve struct {
	Call
	APIVersion, Kind string
}

// Resolved answers a [Resolve].
type Resolved struct {
	ID         ID
	Resource   Resource
	Namespaced bool
	Failure    *Failure
}

// Verb implements [Request].
func (Resolve) Verb() string { return "resolve" }

// ReplyTo implements [Reply].
func (in Resolved) ReplyTo() ID { return in.ID }

// Failed implements [Reply].
func (in Resolved) Failed() *Failure { return in.Failure }

func (Resolve) effect() {}
func (Resolved) input() {}
