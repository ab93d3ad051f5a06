//go:build e2e && linux

package differential

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/davit-operator/davit/e2e/internal/netns"
	"github.com/davit-operator/davit/internal/controlplane"
)

var (
	ctx context.Context

	peerBinary                                = os.Getenv("SHELL_OPERATOR")
	davitBinary, assets, kubeconfig, cacheDir string
)

func TestMain(m *testing.M) {
	if peerBinary != "" {
		inside, status, err := netns.Enter(context.Background())
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 2
		}
		if !inside {
			os.Exit(status)
		}
	}
	m.Run()
}

func TestDifferential(t *testing.T) {
	if peerBinary == "" {
		t.Fatal("there is no peer to compare with; set SHELL_OPERATOR to the path of its binary")
	}
	ctx = t.Context()
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	format.CharactersAroundMismatchToInclude = 120
	config, _ := GinkgoConfiguration()
	if deadline, ok := t.Deadline(); ok {
		// Ginkgo's time-out stops the cluster. That of go test would leave it running.
		config.Timeout = min(config.Timeout, time.Until(deadline)*9/10)
	}
	RunSpecs(t, "differential", config)
}

var _ = BeforeSuite(func() {
	peerBinary = must(exec.LookPath(peerBinary))
	assets = must(controlplane.FindAssets(ctx, GinkgoWriter))
	dir := GinkgoT().TempDir()
	davitBinary, kubeconfig, cacheDir = filepath.Join(dir, "davit"), filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "cache")
	run(exec.CommandContext(ctx, "go", "build", "-o", davitBinary, "../../cmd/davit"))

	plane := must(controlplane.Start(ctx, assets))
	DeferCleanup(plane.Stop)
	Expect(controlplane.WriteKubeconfig(must(plane.NewServer(ctx)).Config, kubeconfig)).To(Succeed())
	kubectl("create", "-f", "../testdata/herds.yaml")
	kubectl("wait", "--for", "condition=Established", "-f", "../testdata/herds.yaml")
	kubectl("create", "-f", "testdata/start.yaml")
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func run(cmd *exec.Cmd) []byte {
	GinkgoHelper()
	cmd.Stderr = GinkgoWriter
	output, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred(), cmd.String())
	return output
}

func kubectl(args ...string) []byte {
	GinkgoHelper()
	own := []string{"--kubeconfig", kubeconfig, "--cache-dir", cacheDir}
	return run(exec.CommandContext(ctx, filepath.Join(assets, "kubectl"), append(own, args...)...))
}
