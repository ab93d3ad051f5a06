package operator

import "log/slog"

// Debug says where the debug API is served. It shows snapshots, which may hold Secrets.
type Debug struct {
	// Socket is the path of a Unix socket, for davit's user alone. Empty means none.
	Socket string
	// Address is one for TCP, where the API is open to all who can connect. Empty means none.
	Address string
	// Level is that of Options.Logger, which the API can then change. It may be nil.
	Level *slog.LevelVar
}
