package operator

import (
	"log/slog"

	"github.com/spf13/pflag"
)

// Debug says where the debug API is served. It shows snapshots, which may hold Secrets, and on the socket the modules' values.
type Debug struct {
	// Socket is the path of a Unix socket, for davit's user alone. Empty means none.
	Socket string
	// Address is one for TCP, where the API is open to all who can connect. Empty means none.
	Address string
	// Level is that of Options.Logger, which the API can then change. It may be nil.
	Level *slog.LevelVar
	// QueueFile is kept up to date with the queues, unless it is empty. QueueRoute serves the same text as /queue, at Options.Listen.
	QueueFile  string
	QueueRoute bool
}

// BindQueueFlags adds the flags for QueueFile and QueueRoute.
func BindQueueFlags(flags *pflag.FlagSet, d *Debug) {
	flags.StringVar(&d.QueueFile, "queue-dump-file", "", "keep a list of the queues in this `file`")
	flags.BoolVar(&d.QueueRoute, "queue-route", false, "serve that list as /queue, beside the metrics")
}
