package port

// Asked is a call of a webhook, for one binding of one hook. It gets one [Respond], unless it is [Abandoned].
type Asked struct {
	// Token differs for each call.
	Token uint64
	// Hook is a name, and Binding an index among that hook's bindings.
	Hook    string
	Binding int
	// Review is compact JSON.
	Review []byte
	// FromVersion and ToVersion are those of the rule, for a conversion.
	FromVersion, ToVersion string
}

// Abandoned says that the caller of a webhook waits no longer.
type Abandoned struct{ Token uint64 }

// Respond answers an [Asked] with what the hook wrote for it, or with why it failed.
type Respond struct {
	Token    uint64
	Response []byte
	Problem  string // empty if the run succeeded
}

func (Asked) input()     {}
func (Abandoned) input() {}
func (Respond) effect()  {}
