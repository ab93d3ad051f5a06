package sim

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"github.com/davit-operator/davit/internal/controlplane"
	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/cluster/live"
	"github.com/davit-operator/davit/sim/internal/cluster/memory"
	"github.com/davit-operator/davit/sim/internal/scenario"
	"github.com/davit-operator/davit/sim/internal/world"
)

// backends runs scenarios on the cluster that each needs. It starts etcd when the first asks for it.
// It is safe for concurrent use.
type backends struct {
	progress io.Writer
	once     sync.Once
	assets   string
	plane    *controlplane.Plane
	err      error
}

func (b *backends) close() {
	if b.plane != nil {
		b.plane.Stop()
	}
}

func (b *backends) run(ctx context.Context, s *scenario.Scenario, forced scenario.Backend, options world.Options) *world.Result {
	began := time.Now()
	result := b.choose(ctx, s, forced, options)
	result.Took = time.Since(began)
	return result
}

func (b *backends) choose(ctx context.Context, s *scenario.Scenario, forced scenario.Backend, options world.Options) *world.Result {
	wanted := cmp.Or(forced, scenario.Auto)
	if wanted == scenario.Auto {
		wanted = cmp.Or(s.Backend, scenario.Auto)
	}
	moved := s.NeedsServer
	switch {
	case wanted == scenario.Envtest:
		return b.onEnvtest(ctx, s, options)
	case wanted == scenario.Memory && moved != "":
		return &world.Result{Scenario: s, Backend: wanted,
			Err: scenario.Errorf(s.Pos, "the memory backend cannot run this, because %s; use the backend auto or envtest", moved)}
	case moved == "":
		options.Backend = memory.Open
		result := world.Run(ctx, s, options)
		result.Backend = scenario.Memory
		if moved = result.NeedsServer; result.Failure != nil && result.Failure.NotRejected {
			moved = "it expects a rejection that the memory backend does not make"
		}
		if wanted == scenario.Memory || moved == "" {
			return result
		}
	}
	result := b.onEnvtest(ctx, s, options)
	result.Moved = moved
	return result
}

func (b *backends) onEnvtest(ctx context.Context, s *scenario.Scenario, options world.Options) *world.Result {
	server, err := b.newServer(ctx)
	if err != nil {
		return &world.Result{Scenario: s, Backend: scenario.Envtest, Err: err}
	}
	defer server.Stop()
	options.Programs = b.assets
	options.Backend = func(func() time.Time) (cluster.Backend, error) { return live.New(ctx, server.Config) }
	result := world.Run(ctx, s, options)
	result.Backend = scenario.Envtest
	return result
}

func (b *backends) newServer(ctx context.Context) (*controlplane.Server, error) {
	b.once.Do(func() {
		if b.assets, b.err = controlplane.FindAssets(ctx, b.progress); b.err == nil {
			b.plane, b.err = controlplane.Start(ctx, b.assets)
		}
	})
	if b.err != nil {
		return nil, b.err
	}
	return b.plane.NewServer(ctx)
}
