package controlplane

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	assetsVariable = "KUBEBUILDER_ASSETS"
	series         = "1.34"
	platform       = runtime.GOOS + "-" + runtime.GOARCH

	etcdBinary              = "etcd"
	apiServerBinary         = "kube-apiserver"
	kubectlBinary           = "kubectl"
	controllerManagerBinary = "kube-controller-manager"

	assetsFix = "run `make control-plane` in davit's source, or set " + assetsVariable +
		" to a folder that holds etcd, kube-apiserver and kubectl for Kubernetes " + series
)

// FindAssets returns the absolute path of a folder that holds etcd, kube-apiserver and kubectl.
//
// KUBEBUILDER_ASSETS decides if it is set. Otherwise the newest Kubernetes 1.34 in setup-envtest's
// folder is used, and if there is none, one is downloaded there, with a line on progress.
func FindAssets(ctx context.Context, progress io.Writer) (dir string, err error) {
	if named := os.Getenv(assetsVariable); named != "" {
		if err := checkAssets(named); err != nil {
			return "", fmt.Errorf("%s: %w; unset it and %s", assetsVariable, err, assetsFix)
		}
		return filepath.Abs(named)
	}
	store, err := envtest.SetupEnvtestDefaultBinaryAssetsDirectory()
	if err != nil {
		return "", fmt.Errorf("no folder for control-plane binaries: %w; %s", err, assetsFix)
	}
	if installed, ok := newestInstalled(store); ok {
		return filepath.Abs(installed)
	}
	_, _ = fmt.Fprintf(progress, "downloading etcd and Kubernetes %s into %s\n", downloadVersion, store)
	if dir, err = download(ctx, store); err != nil {
		return "", fmt.Errorf("no Kubernetes %s control plane in %s, and its download failed: %w; %s",
			series, store, err, assetsFix)
	}
	return filepath.Abs(dir)
}

// FindControllerManager returns the path of kube-controller-manager, from assets or else from PATH.
func FindControllerManager(assets string) (string, error) {
	for _, candidate := range []string{filepath.Join(assets, controllerManagerBinary), controllerManagerBinary} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither in %s nor on PATH, and envtest's download does not include it; "+
		"install micromamba, unset %s and run `make control-plane`, or put a Kubernetes %s build of it on PATH",
		controllerManagerBinary, assets, assetsVariable, series)
}

func checkAssets(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	var missing []string
	for _, name := range []string{etcdBinary, apiServerBinary, kubectlBinary} {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s holds no executable %s", dir, strings.Join(missing, ", "))
	}
	return nil
}

// newestInstalled picks the highest complete patch among folders named like 1.34.3-linux-amd64.
func newestInstalled(store string) (dir string, ok bool) {
	entries, _ := os.ReadDir(store) // An unreadable store holds nothing of use.
	newest := -1
	for _, entry := range entries {
		rest, inSeries := strings.CutPrefix(entry.Name(), series+".")
		digits, runsHere := strings.CutSuffix(rest, "-"+platform)
		patch, err := strconv.Atoi(digits)
		candidate := filepath.Join(store, entry.Name())
		if inSeries && runsHere && err == nil && patch > newest && checkAssets(candidate) == nil {
			dir, newest = candidate, patch
		}
	}
	return dir, newest >= 0
}
