package port

// Input is something that happened.
type Input interface{ input() }

// Reply is an input that belongs to a request.
type Reply interface {
	Input
	ReplyTo() ID
	// Failed is nil if the request succeeded.
	Failed() *Failure
}

// Start is a machine's first input.
type Start struct{}

// Tick says that time has passed. An early or repeated Tick is harmless.
type Tick struct{}

// Stop asks a machine to begin no new work. Replies still arrive after it.
type Stop struct{}

// Listed answers a [List].
type Listed struct {
	ID      ID
	Version string // of the whole collection; a [Watch] from it misses nothing
	Objects []Object
	Failure *Failure
}

// Answered answers a request about one object, with the object as it then stood.
type Answered struct {
	ID      ID
	Object  Object
	Failure *Failure
}

// Posted answers a [Post]. It has a failure only if no HTTP status came back.
type Posted struct {
	ID      ID
	Status  int
	Failure *Failure
}

// Opened says that a [Watch] is established. A watch that cannot be gets only [Closed].
type Opened struct{ ID ID }

// Observed is one event of a [Watch]. The events of one watch arrive in order and without gaps.
// Different watches lag independently, so their order of arrival proves nothing.
type Observed struct {
	ID     ID
	Change Change
	Object Object
}

// Change is what a watch saw happen.
type Change int

// The changes. A Bookmark's object has only a Version, up to which the watch is complete.
const (
	Added Change = iota
	Modified
	Deleted
	Bookmark
)

// Closed is the last reply to a [Watch]. Failure is nil if the server just ended it.
type Closed struct {
	ID      ID
	Failure *Failure
}

func (Start) input()    {}
func (Tick) input()     {}
func (Stop) input()     {}
func (Listed) input()   {}
func (Answered) input() {}
func (Posted) input()   {}
func (Opened) input()   {}
func (Observed) input() {}
func (Closed) input()   {}

// ReplyTo implements [Reply].
func (in Listed) ReplyTo() ID { return in.ID }

// ReplyTo implements [Reply].
func (in Answered) ReplyTo() ID { return in.ID }

// ReplyTo implements [Reply].
func (in Posted) ReplyTo() ID { return in.ID }

// ReplyTo implements [Reply].
func (in Opened) ReplyTo() ID { return in.ID }

// ReplyTo implements [Reply].
func (in Observed) ReplyTo() ID { return in.ID }

// ReplyTo implements [Reply].
func (in Closed) ReplyTo() ID { return in.ID }

// Failed implements [Reply].
func (in Listed) Failed() *Failure { return in.Failure }

// Failed implements [Reply].
func (in Answered) Failed() *Failure { return in.Failure }

// Failed implements [Reply].
func (in Posted) Failed() *Failure { return in.Failure }

// Failed implements [Reply].
func (Opened) Failed() *Failure { return nil }

// Failed implements [Reply].
func (Observed) Failed() *Failure { return nil }

// Failed implements [Reply].
func (in Closed) Failed() *Failure { return in.Failure }
