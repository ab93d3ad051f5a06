package operator

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"sync"
)

// mostWarnings bounds the memory. Past it, each may be logged once more.
const mostWarnings = 1000

// serverWarnings logs each of the API server's warnings once. It repeats one, such as that of a deprecated label, at every write.
type serverWarnings struct {
	logger *slog.Logger
	mu     sync.Mutex
	seen   map[[sha256.Size]byte]bool
}

// HandleWarningHeaderWithContext implements rest.WarningHandlerWithContext.
func (w *serverWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if text != "" && w.isNew(sha256.Sum256([]byte(text))) {
		w.logger.InfoContext(ctx, "ServerWarning", "detail", text)
	}
}

func (w *serverWarnings) isNew(digest [sha256.Size]byte) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen[digest] {
		return false
	}
	if w.seen == nil || len(w.seen) >= mostWarnings {
		w.seen = map[[sha256.Size]byte]bool{}
	}
	w.seen[digest] = true
	return true
}
