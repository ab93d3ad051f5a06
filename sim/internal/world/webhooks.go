package world

// webhookCall is one that the API server waits for.
type webhookCall struct{}
