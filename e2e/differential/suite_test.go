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

	shellOperator, addonOperator = os.Getenv("SHELL_OPERATOR"), os.Getenv("ADDON_OPERATOR")
	anyPeer                      = shellOperator != "" || addonOperator != ""

	davitBinary, assets string
	plane               *controlplane.Plane
)

func TestMain(m *testing.M) {
	if anyPeer {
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
	if !anyPeer {
		t.Fatal("there is no peer to compare with; set SHELL_OPERATOR or ADDON_OPERATOR to the path of its binary")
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
	assets = must(controlplane.FindAssets(ctx, GinkgoWriter))
	davitBinary = filepath.Join(GinkgoT().TempDir(), "davit")
	run(exec.CommandContext(ctx, "go", "build", "-o", davitBinary, "../../cmd/davit"))
	plane = must(controlplane.Start(ctx, assets))
	DeferCleanup(plane.Stop)
})

// need skips the comparison with a peer that was not given.
func need(peer, variable string) {
	GinkgoHelper()
	if peer == "" {
		Skip(variable + " is not set")
	}
	must(exec.LookPath(peer))
}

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
