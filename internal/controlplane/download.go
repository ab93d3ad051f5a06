package controlplane

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	downloadVersion = series + ".1"
	downloadTimeout = 10 * time.Minute
)

// download fetches the pinned version into store. The folder appears whole or not at all, so an
// interrupted or concurrent download never leaves half a binary where FindAssets looks.
func download(ctx context.Context, store string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	if err := os.MkdirAll(store, 0o750); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(store, ".download-")
	if err != nil {
		return "", err
	}
	defer removeAll(scratch)

	finished := make(chan error, 1)
	go func() { finished <- runEnvtestDownload(scratch) }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-finished:
		if err != nil {
			return "", err
		}
	}

	name := downloadVersion + "-" + platform
	fetched, dir := filepath.Join(scratch, name), filepath.Join(store, name)
	if err := checkAssets(fetched); err != nil {
		return "", err
	}
	// The rename fails if another process has just installed the same version, which is as good.
	if err := os.Rename(fetched, dir); err != nil && checkAssets(dir) != nil {
		return "", err
	}
	return dir, nil
}

// runEnvtestDownload reaches envtest's downloader, which is exported only as the first step of
// starting a cluster. An etcd that prints its version and exits ends that start straight after it.
func runEnvtestDownload(dir string) error {
	ctrllog.SetLogger(logr.Discard()) // Without a logger, envtest prints a stack trace after 30s.
	etcd := &envtest.Etcd{DataDir: dir}
	etcd.Configure().Enable("version")
	env := envtest.Environment{
		ControlPlane:                envtest.ControlPlane{Etcd: etcd},
		UseExistingCluster:          new(false),
		DownloadBinaryAssets:        true,
		DownloadBinaryAssetsVersion: downloadVersion,
		BinaryAssetsDirectory:       dir,
	}
	if _, err := env.Start(); etcd.Path == "" { // The path is set once the download is complete.
		return err
	}
	return nil
}
