package port

// Steady lets a simulator skip the renewals of a Lease. It promises that, until a Steady with
// Over set, each would succeed at once and be seen at once. The election then asks for no [Tick],
// and afterwards stands as if they had been made. No real cluster can make that promise.
type Steady struct{ Over bool }

func (Steady) input() {}
