//go:build e2e

package e2e

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/davit-operator/davit/internal/controlplane"
)

const (
	grace = 2 * time.Second
	// quiet is how long a spec watches for a rollout that must not come.
	quiet = grace + time.Second
)

var (
	// ctx lasts for the whole suite, as do the processes that were started with it.
	ctx context.Context

	server    *controlplane.Server
	admin     client.Client
	clientset kubernetes.Interface

	davitBinary, kubectlBinary, adminKubeconfig string
)

func TestE2E(t *testing.T) {
	ctx = t.Context()
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	SetDefaultConsistentlyDuration(quiet)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	config, _ := GinkgoConfiguration()
	if deadline, ok := t.Deadline(); ok {
		// Ginkgo's time-out stops the cluster. That of go test would leave it running.
		config.Timeout = min(config.Timeout, time.Until(deadline)*9/10)
	}
	RunSpecs(t, "end to end", config)
}

// Each process of a parallel run has a cluster of its own, and all share one binary.
var _ = SynchronizedBeforeSuite(func() []byte {
	binary := filepath.Join(GinkgoT().TempDir(), "davit")
	run(exec.CommandContext(ctx, "go", "build", "-o", binary, "../cmd/davit"))
	return []byte(binary)
}, func(binary []byte) {
	assets := must(controlplane.FindAssets(ctx, GinkgoWriter))
	controllers := must(controlplane.FindControllerManager(assets))
	davitBinary, kubectlBinary = string(binary), filepath.Join(assets, "kubectl")

	plane := must(controlplane.Start(ctx, assets))
	DeferCleanup(plane.Stop)
	server = must(plane.NewServer(ctx))
	Expect(server.StartControllers(ctx, controllers)).To(Succeed())

	adminKubeconfig = kubeconfigFor(server.Config)
	clientset = must(kubernetes.NewForConfig(server.Config))
	ctrllog.SetLogger(GinkgoLogr)
	admin = must(client.New(server.Config, client.Options{}))
	startKubelet()
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func run(cmd *exec.Cmd) {
	GinkgoHelper()
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s:\n%s", cmd, output)
}

func kubectl(args ...string) {
	GinkgoHelper()
	own := []string{"--kubeconfig", adminKubeconfig, "--cache-dir", GinkgoT().TempDir()}
	run(exec.CommandContext(ctx, kubectlBinary, append(own, args...)...))
}

func kubeconfigFor(config *rest.Config) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(controlplane.WriteKubeconfig(config, path)).To(Succeed())
	return path
}

// create makes an object that lasts until the end of the spec.
func create(object client.Object) {
	GinkgoHelper()
	Expect(admin.Create(ctx, object)).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(admin.Delete(ctx, object)) })
}

func newNamespace() string {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"}}
	Expect(admin.Create(ctx, namespace)).To(Succeed())
	return namespace.Name
}
