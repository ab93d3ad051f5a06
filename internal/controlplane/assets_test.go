package controlplane_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/davit-operator/davit/internal/controlplane"
)

const platform = runtime.GOOS + "-" + runtime.GOARCH

var _ = Describe("FindAssets", func() {
	var (
		store    string
		releases *http.ServeMux
	)

	BeforeEach(func() {
		home := GinkgoT().TempDir()
		GinkgoT().Setenv("HOME", home)
		GinkgoT().Setenv("XDG_DATA_HOME", home)
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", "")
		var err error
		store, err = envtest.SetupEnvtestDefaultBinaryAssetsDirectory()
		Expect(err).NotTo(HaveOccurred())

		releases = http.NewServeMux()
		server := httptest.NewServer(releases)
		DeferCleanup(server.Close)
		DeferCleanup(func(url string) { envtest.DefaultBinaryAssetsIndexURL = url }, envtest.DefaultBinaryAssetsIndexURL)
		envtest.DefaultBinaryAssetsIndexURL = server.URL + "/index"
	})

	It("prefers KUBEBUILDER_ASSETS to an installed version", func(ctx context.Context) {
		install(filepath.Join(store, "1.34.3-"+platform), allBinaries...)
		named := install(GinkgoT().TempDir(), allBinaries...)
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", named)

		Expect(controlplane.FindAssets(ctx, io.Discard)).To(Equal(named))
	})

	It("refuses a KUBEBUILDER_ASSETS that lacks a binary", func(ctx context.Context) {
		install(filepath.Join(store, "1.34.3-"+platform), allBinaries...)
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", install(GinkgoT().TempDir(), "kube-apiserver", "kubectl"))

		Expect(controlplane.FindAssets(ctx, io.Discard)).Error().To(MatchError(
			MatchRegexp(`^KUBEBUILDER_ASSETS: .* holds no executable etcd; .*make control-plane`)))
	})

	It("takes the newest complete 1.34 for this platform", func(ctx context.Context) {
		want := install(filepath.Join(store, "1.34.10-"+platform), allBinaries...)
		install(filepath.Join(store, "1.34.9-"+platform), allBinaries...)
		install(filepath.Join(store, "1.34.11-"+platform), "etcd")
		install(filepath.Join(store, "1.34.12-plan9-mips"), allBinaries...)
		install(filepath.Join(store, "1.35.20-"+platform), allBinaries...)

		Expect(controlplane.FindAssets(ctx, io.Discard)).To(Equal(want))
	})

	It("downloads once when nothing is installed", func(ctx context.Context) {
		publish(releases, "1.34.1")
		want := filepath.Join(store, "1.34.1-"+platform)
		var progress strings.Builder

		Expect(controlplane.FindAssets(ctx, &progress)).To(Equal(want))
		Expect(controlplane.FindAssets(ctx, &progress)).To(Equal(want))

		Expect(strings.Count(progress.String(), "downloading")).To(Equal(1))
		Expect(os.ReadFile(filepath.Join(want, "kube-apiserver"))).To(BeEquivalentTo(failingScript))
		Expect(os.ReadDir(store)).To(HaveLen(1))
	})

	It("names the cause and the fix when the download fails", func(ctx context.Context) {
		Expect(controlplane.FindAssets(ctx, io.Discard)).Error().To(MatchError(
			MatchRegexp(`download failed: .*404.*make control-plane.*KUBEBUILDER_ASSETS`)))
		Expect(os.ReadDir(store)).To(BeEmpty())
	})

	It("gives up a download when cancelled", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		answer := make(chan struct{})
		defer close(answer)
		releases.HandleFunc("/index", func(http.ResponseWriter, *http.Request) {
			cancel()
			<-answer
		})

		Expect(controlplane.FindAssets(ctx, io.Discard)).Error().To(MatchError(context.Canceled))
		Expect(os.ReadDir(store)).To(BeEmpty())
	})
})

var _ = Describe("FindControllerManager", func() {
	It("looks beside the other binaries, then on PATH, and else says how to get it", func() {
		const name = "kube-controller-manager"
		assets, path := GinkgoT().TempDir(), GinkgoT().TempDir()
		GinkgoT().Setenv("PATH", path)
		Expect(controlplane.FindControllerManager(assets)).Error().To(MatchError(ContainSubstring("make control-plane")))

		install(path, name)
		Expect(controlplane.FindControllerManager(assets)).To(Equal(filepath.Join(path, name)))

		install(assets, name)
		Expect(controlplane.FindControllerManager(assets)).To(Equal(filepath.Join(assets, name)))
	})
})

// publish serves one release in the form of envtest's index and archives.
func publish(releases *http.ServeMux, version string) {
	GinkgoHelper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, name := range allBinaries {
		Expect(files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(failingScript))})).To(Succeed())
		Expect(io.WriteString(files, failingScript)).Error().NotTo(HaveOccurred())
	}
	Expect(files.Close()).To(Succeed())
	Expect(zipped.Close()).To(Succeed())

	releases.HandleFunc("/archive", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) })
	releases.HandleFunc("/index", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"releases": {"v%s": {"envtest-v%[1]s-%s.tar.gz": {"hash": "%x", "selfLink": "http://%s/archive"}}}}`,
			version, platform, sha512.Sum512(archive.Bytes()), r.Host)
	})
}
