package sim

import (
	"context"
	"io"
	"sync"

	"github.com/davit-operator/davit/internal/controlplane"
)

// servers hands out API servers that hold nothing but their own objects. It starts etcd when the first is asked for.
// A start takes seconds of CPU, which is many times what most scenarios do, so a server is rewound and used again.
type servers struct {
	once   sync.Once
	assets string
	plane  *controlplane.Plane
	err    error

	mu    sync.Mutex
	spare []server
}

type server struct {
	*controlplane.Server
	fresh controlplane.Mark
}

func (s *servers) close() {
	if s.plane != nil {
		s.plane.Stop()
	}
}

func (s *servers) take(ctx context.Context, progress io.Writer) (taken server, err error) {
	s.once.Do(func() {
		if s.assets, s.err = controlplane.FindAssets(ctx, progress); s.err == nil {
			s.plane, s.err = controlplane.Start(ctx, s.assets)
		}
	})
	if s.err != nil {
		return server{}, s.err
	}
	s.mu.Lock()
	if last := len(s.spare) - 1; last >= 0 {
		taken, s.spare = s.spare[last], s.spare[:last]
	}
	s.mu.Unlock()
	if taken.Server != nil {
		return taken, nil
	}
	if taken.Server, err = s.plane.NewServer(ctx); err == nil {
		taken.fresh, _ = taken.Mark(ctx) // Without a mark, it is used once.
	}
	return taken, err
}

func (s *servers) giveBack(ctx context.Context, used server) {
	if used.fresh != nil {
		if rewound, _ := used.Rewind(ctx, used.fresh); rewound { // Otherwise the next scenario gets a new one.
			s.mu.Lock()
			defer s.mu.Unlock()
			s.spare = append(s.spare, used)
			return
		}
	}
	used.Stop()
}
