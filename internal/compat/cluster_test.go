package compat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

var _ = Describe("the cluster", func() {
	var home, other string
	write := func(path, name string) {
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, fmt.Appendf(nil, `{current-context: c, contexts: [{name: c, context: {cluster: c, namespace: %s}}],
  clusters: [{name: c, cluster: {server: "https://localhost/%[1]s"}}]}`, name), 0o600)).To(Succeed())
	}
	found := func(tool *Tool, variables ...string) (string, error) {
		cluster, namespace, err := mustParse(tool, variables...).Cluster()
		if err != nil {
			return "", err
		}
		return cluster.Host + " " + namespace, nil
	}
	BeforeEach(func() {
		GinkgoT().Setenv("KUBERNETES_SERVICE_HOST", "")
		home, other = GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "other")
		write(filepath.Join(home, ".kube", "config"), "home")
		write(other, "other")
	})

	It("is for Reloader the one in KUBECONFIG, else in the home folder", func() {
		Expect(found(reloader, "HOME="+home, "KUBECONFIG="+other)).To(Equal("https://localhost/other other"))
		Expect(found(reloader, "HOME="+home)).To(Equal("https://localhost/home home"))
	})

	It("is for Reloader never the one at home if KUBECONFIG names a missing file", func() {
		Expect(found(reloader, "HOME="+home, "KUBECONFIG="+other+":"+other)).Error().To(MatchError(ContainSubstring("name one file in KUBECONFIG")))
	})

	It("is for xing never the one in KUBECONFIG", func() {
		Expect(found(xing, "HOME="+home, "KUBECONFIG="+other)).To(Equal("https://localhost/home home"))
		Expect(found(xing, "HOME="+filepath.Dir(other), "KUBECONFIG="+other)).Error().To(MatchError(ContainSubstring("does not read KUBECONFIG")))
	})

	It("is not found in a broken file", func() {
		Expect(os.WriteFile(other, []byte("{"), 0o600)).To(Succeed())
		Expect(found(reloader, "KUBECONFIG="+other)).Error().To(MatchError(HavePrefix("cannot load the kubeconfig " + other)))
	})
})

var _ = Describe("reloader-meta-info", func() {
	var client *fake.Clientset
	BeforeEach(func() { client = fake.NewSimpleClientset() })

	It("is made, and then replaced, and never holds the webhook's URL", func(ctx context.Context) {
		Expect(mustParse(reloader, "RELOADER_NAMESPACE=own").Announce(ctx, client.CoreV1())).To(Succeed())
		setup := mustParse(reloader, "RELOADER_NAMESPACE=own", "RELOADER_DEPLOYMENT_NAME=d", "--webhook-url=http://localhost/token", "--auto-reload-all")
		Expect(setup.Announce(ctx, client.CoreV1())).To(Succeed())

		info, err := client.CoreV1().ConfigMaps("own").Get(ctx, "reloader-meta-info", metav1.GetOptions{})
		Expect(err).NotTo(HaveOccurred())
		Expect(info.Labels).To(Equal(map[string]string{"reloader.stakater.com/meta-info": "reloader"}))
		Expect(info.Data["deploymentInfo"]).To(MatchJSON(`{"name":"d","namespace":"own"}`))
		Expect(info.Data["buildInfo"]).To(ContainSubstring(`"edition":"davit"`))
		Expect(info.Data["reloaderOptions"]).To(And(ContainSubstring(`"autoReloadAll":true`), ContainSubstring(`"webhookUrl":"redacted","resourcesToIgnore":[]`)))
		Expect(info.String()).NotTo(ContainSubstring("token"))
	})

	It("is not written without RELOADER_NAMESPACE, nor in a dry run", func(ctx context.Context) {
		Expect(mustParse(reloader, "POD_NAMESPACE=own").Announce(ctx, client.CoreV1())).To(Succeed())
		Expect(mustParse(reloader, "RELOADER_NAMESPACE=own", "--dry-run").Announce(ctx, client.CoreV1())).To(Succeed())
		Expect(client.Actions()).To(BeEmpty())
	})

	It("says what it needs when it is refused", func(ctx context.Context) {
		client.PrependReactor("*", "*", func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, errors.New("no") })
		Expect(mustParse(reloader, "RELOADER_NAMESPACE=own").Announce(ctx, client.CoreV1())).To(MatchError(ContainSubstring("create and update on ConfigMaps")))
	})
})
