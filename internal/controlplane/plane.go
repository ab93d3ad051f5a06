package controlplane

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	_ "github.com/davit-operator/davit/internal/controlplane/internal/cachedir" // It must initialize before envtest.
)

// Plane is one etcd and the API servers on it. It is safe for concurrent use.
type Plane struct {
	assets  string
	dir     string
	etcdURL *url.URL
	life    *lifetime
	servers atomic.Int64 // How many were ever started; it names each one's prefix.
}

// Start starts an etcd from the binaries in assets, a folder that [FindAssets] returned.
// The plane runs until ctx is cancelled or [Plane.Stop] is called.
func Start(ctx context.Context, assets string) (*Plane, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := checkAssets(assets); err != nil {
		return nil, fmt.Errorf("%w; %s", err, assetsFix)
	}
	assets, err := filepath.Abs(assets)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "davit-control-plane-")
	if err != nil {
		return nil, fmt.Errorf("making the control plane's folder: %w; set TMPDIR to a writable folder", err)
	}
	p := &Plane{assets: assets, dir: dir}
	etcd, err := retry(ctx, p.startEtcd)
	if err != nil {
		removeAll(dir)
		return nil, err
	}
	p.life = newLifetime(ctx)
	p.life.atEnd(func() {
		etcd.stop()
		removeAll(dir)
	})
	return p, nil
}

// Stop kills every server and then etcd, and removes their files. It returns when all that is
// done, however often it is called. A server that is still starting is waited for, then killed.
func (p *Plane) Stop() { p.life.end() }

func (p *Plane) startEtcd() (*process, error) {
	data, err := os.MkdirTemp(p.dir, "etcd-")
	if err != nil {
		return nil, err
	}
	// envtest picks loopback ports and turns fsync off.
	etcd := &envtest.Etcd{
		Path:         filepath.Join(p.assets, etcdBinary),
		DataDir:      data,
		StartTimeout: startTimeout,
		StopTimeout:  killAtOnce,
	}
	etcd.Configure().
		Set("log-level", "warn").
		// A lone member still waits out most of an election timeout before it leads.
		Set("heartbeat-interval", "10").
		Set("election-timeout", "100")
	return launch(etcdBinary, func(output *os.File) error {
		etcd.Out, etcd.Err = output, output
		err := etcd.Start()
		p.etcdURL = etcd.URL
		return err
	}, etcd.Stop)
}
