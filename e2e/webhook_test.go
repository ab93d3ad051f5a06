//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("webhooks", func() {
	var a account
	BeforeEach(func() { a = newAccount() })

	// serve starts a replica with one folder of hooks. Its webhooks are named after the account.
	serve := func(replica, job string, flags ...string) operator {
		GinkgoHelper()
		o := launch(append([]string{
			"run", "--kubeconfig", kubeconfigFor(a.config), "--operator-namespace", a.home, "--listen", "127.0.0.1:0", "--restart=false",
			"--hooks-dir", must(filepath.Abs("testdata/webhooks/" + job)), "--webhook-configuration", a.home, "--leader-identity", replica,
			"--" + job + "-listen", "127.0.0.1:0", "--" + job + "-url", "https://127.0.0.1:0",
		}, flags...), "PATH="+os.Getenv("PATH"), "TMPDIR="+GinkgoT().TempDir(), "NAMESPACE="+a.home, "REPLICA="+replica)
		o.awaitReady()
		return o
	}
	allowSecret := func() { a.grant(a.home, permissions("", []string{"secrets"}, "get", "create", "update")...) }
	addressOf := func(o operator) string {
		return regexp.MustCompile(`serving webhooks.*"(127\.0\.0\.1:\d+)"`).FindStringSubmatch(o.log())[1]
	}

	Describe("for admission", func() {
		var (
			palette    *corev1.ConfigMap
			validating *registrationv1.ValidatingWebhookConfiguration
			mutating   *registrationv1.MutatingWebhookConfiguration
		)
		BeforeEach(func() {
			a.grant(metav1.NamespaceAll, permissions("admissionregistration.k8s.io",
				[]string{"validatingwebhookconfigurations", "mutatingwebhookconfigurations"}, "list", "create", "update")...)
			a.grant(a.home, permissions("", []string{"configmaps"}, "list", "watch", "create")...)
			palette = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.home, Name: "palette"}, Data: map[string]string{"red": ""}}
			create(palette)
			name := metav1.ObjectMeta{Name: a.home + "-hooks"}
			validating, mutating = &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: name}, &registrationv1.MutatingWebhookConfiguration{ObjectMeta: name}
			DeferCleanup(admin.Delete, ctx, validating)
			DeferCleanup(admin.Delete, ctx, mutating)
		})

		paint := func(colour string) (labels map[string]string, err error) {
			object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.home, GenerateName: "x-", Labels: map[string]string{"colour": colour}}}
			err = admin.Create(ctx, object)
			return object.Labels, err
		}
		refusal := func(colour string) error {
			_, err := paint(colour)
			return err
		}
		// expectAnswersOf waits until the API server has taken both configurations in.
		expectAnswersOf := func(replica string) {
			GinkgoHelper()
			Eventually(paint).WithArguments("red").Should(HaveKeyWithValue("seen-by", replica))
			Eventually(refusal).WithArguments("blue").Should(MatchError(HaveSuffix("denied the request: blue is not in the palette")))
		}
		versions := func() []string {
			Expect(admin.Get(ctx, client.ObjectKeyFromObject(validating), validating)).To(Succeed())
			Expect(admin.Get(ctx, client.ObjectKeyFromObject(mutating), mutating)).To(Succeed())
			return []string{validating.ResourceVersion, mutating.ResourceVersion}
		}

		It("decide by snapshots, mutate, and answer for davit's own writes", func() {
			allowSecret()
			davit := serve("one", "admission")
			expectAnswersOf("one")
			Expect(refusal("crash")).To(MatchError(HaveSuffix("denied the request: Hook failed")))
			davit.awaitLog("HookFailed", "colours.sh")

			palette.Data["green"] = ""
			Expect(admin.Update(ctx, palette)).To(Succeed())

			Eventually(refusal).WithArguments("green").Should(Succeed())
			Eventually(clientset.CoreV1().ConfigMaps(a.home).Get).WithArguments(ctx, "sample", metav1.GetOptions{}).
				Should(HaveField("Labels", HaveKeyWithValue("seen-by", "one")))

			By("starting again, which writes nothing")
			before, address := versions(), addressOf(davit)
			Eventually(davit.Terminate()).Should(gexec.Exit(0))
			davit = serve("two", "admission", "--admission-listen", address)
			expectAnswersOf("two")
			Expect(versions()).To(Equal(before))
			Expect(davit.log()).NotTo(ContainSubstring("WebhooksRegistered"))
		})

		It("are served by a standby, with the CA that the leader has made", func() {
			allowSecret()
			a.grant(a.home, leasePermissions...)
			leader := serve("leader", "admission", "--leader-elect")
			leader.awaitMetric("davit_leader", 1)

			standby := serve("standby", "admission", "--leader-elect")

			expectAnswersOf("standby") // The URL that was registered last is its own.
			standby.awaitMetric("davit_leader", 0)
			versions()
			roots := x509.NewCertPool()
			Expect(roots.AppendCertsFromPEM(validating.Webhooks[0].ClientConfig.CABundle)).To(BeTrue())
			caller := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
			Expect(caller.Get("https://" + addressOf(leader) + "/healthz")).To(HaveHTTPStatus(http.StatusOK)) //nolint:bodyclose // It is empty.
			Expect(leader.log() + standby.log()).NotTo(ContainSubstring("PRIVATE KEY"))
		})

		It("take new certificate files without a restart", func() {
			dir := GinkgoT().TempDir()
			certificate, key := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")
			renew := func() []byte {
				chain, private, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
				Expect(errors.Join(err, os.WriteFile(certificate, chain, 0o600), os.WriteFile(key, private, 0o600))).To(Succeed())
				return chain
			}
			renew()
			serve("one", "admission", "--admission-cert", certificate, "--admission-key", key, "--admission-ca", certificate)
			expectAnswersOf("one")

			second := renew()

			Eventually(func() [][]byte {
				versions()
				return [][]byte{validating.Webhooks[0].ClientConfig.CABundle, mutating.Webhooks[0].ClientConfig.CABundle}
			}).Should(HaveEach(second))
			expectAnswersOf("one")
		})
	})

	It("convert in two steps for a CRD that comes later, and pass a hook's refusal on", func() {
		allowSecret()
		a.grant(metav1.NamespaceAll, permissions("apiextensions.k8s.io", []string{"customresourcedefinitions"}, "get", "update")...)
		davit := serve("one", "conversion")
		davit.awaitLog("WebhooksNotRegistered", "timers.webhooks.example.com", "install it")

		kubectl("apply", "-f", "testdata/webhooks/timers.yaml")
		untyped := must(dynamic.NewForConfig(server.Config))
		definitions := untyped.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
		DeferCleanup(func() error { return definitions.Delete(ctx, "timers.webhooks.example.com", metav1.DeleteOptions{}) })
		timers := func(version string) dynamic.ResourceInterface {
			return untyped.Resource(schema.GroupVersionResource{Group: "webhooks.example.com", Version: version, Resource: "timers"}).Namespace(a.home)
		}
		for name, hours := range map[string]int64{"forwards": 2, "backwards": -1} {
			Eventually(timers("v1").Create).WithArguments(ctx, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "webhooks.example.com/v1", "kind": "Timer", "metadata": map[string]any{"name": name}, "spec": map[string]any{"length": hours},
			}}, metav1.CreateOptions{}).ShouldNot(BeNil())
			DeferCleanup(func() error { return timers("v1").Delete(ctx, name, metav1.DeleteOptions{}) })
		}

		Eventually(timers("v3").Get).WithArguments(ctx, "forwards", metav1.GetOptions{}).
			Should(HaveField("Object", HaveKeyWithValue("spec", HaveKeyWithValue("length", BeEquivalentTo(7200)))))
		Expect(timers("v3").Get(ctx, "backwards", metav1.GetOptions{})).Error().To(MatchError(HaveSuffix("a timer cannot run backwards")))
	})
})
