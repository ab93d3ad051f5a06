package controlplane_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/davit-operator/davit/internal/controlplane"
)

var _ = Describe("a plane", func() {
	var assets, scratch string

	BeforeEach(func(ctx context.Context) {
		var err error
		assets, err = controlplane.FindAssets(ctx, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		scratch = GinkgoT().TempDir()
	})

	start := func(ctx context.Context) *controlplane.Plane {
		GinkgoHelper()
		GinkgoT().Setenv("TMPDIR", scratch)
		plane, err := controlplane.Start(ctx, assets)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(plane.Stop)
		return plane
	}

	It("runs separate servers that start together and stop apart", func(ctx context.Context) {
		plane := start(ctx)
		var first, second *controlplane.Server
		var starting sync.WaitGroup
		starting.Go(func() { defer GinkgoRecover(); first = newServer(ctx, plane) })
		starting.Go(func() { defer GinkgoRecover(); second = newServer(ctx, plane) })
		starting.Wait()

		Expect(admin(first).CoreV1().Pods("default").Create(ctx, awkwardPod(), metav1.CreateOptions{})).
			To(HaveField("Spec.Volumes", BeEmpty()))
		Expect(admin(second).CoreV1().Pods("").List(ctx, metav1.ListOptions{})).To(HaveField("Items", BeEmpty()))

		first.Stop()
		first.Stop()
		Expect(dial(first)).NotTo(Succeed())
		Expect(dial(second)).To(Succeed())

		plane.Stop()
		Expect(dial(second)).NotTo(Succeed())
		Expect(os.ReadDir(scratch)).To(BeEmpty())
		Expect(plane.NewServer(ctx)).Error().To(MatchError(controlplane.ErrStopped))
	})

	It("takes a server back to a mark, unless its admission has changed", func(ctx context.Context) {
		server := newServer(ctx, start(ctx))
		client := admin(server)
		namespaces, create := client.CoreV1().Namespaces(), metav1.CreateOptions{}
		mark, err := server.Mark(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop", Finalizers: []string{"a.io/b"}}}, create)).Error().To(Succeed())
		Expect(namespaces.Patch(ctx, "default", types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`), metav1.PatchOptions{})).Error().To(Succeed())

		Expect(server.Rewind(ctx, mark)).To(BeTrue())
		Expect(namespaces.List(ctx, metav1.ListOptions{})).To(HaveField("Items", And(HaveLen(4), HaveEach(HaveField("Labels", Not(HaveKey("a")))))))

		webhooks := client.AdmissionregistrationV1().MutatingWebhookConfigurations()
		Expect(webhooks.Create(ctx, &registrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "a"}}, create)).Error().To(Succeed())
		Expect(server.Rewind(ctx, mark)).To(BeFalse())
		Expect(webhooks.Get(ctx, "a", metav1.GetOptions{})).Error().To(Succeed())
	})

	It("ignores what the environment says of clusters, enforces RBAC, and ends with its context", func(ctx context.Context) {
		decoys := install(GinkgoT().TempDir(), allBinaries...)
		kubeconfig := filepath.Join(decoys, "kubeconfig")
		GinkgoT().Setenv("USE_EXISTING_CLUSTER", "true")
		GinkgoT().Setenv("KUBECONFIG", kubeconfig)
		GinkgoT().Setenv("TEST_ASSET_ETCD", filepath.Join(decoys, "etcd"))
		GinkgoT().Setenv("TEST_ASSET_KUBE_APISERVER", filepath.Join(decoys, "kube-apiserver"))
		planeCtx, cancel := context.WithCancel(ctx)
		defer cancel()
		server := newServer(ctx, start(planeCtx))
		Expect(server.Config.Host).To(HavePrefix("https://127.0.0.1:"))

		user, err := server.AddUser("nobody")
		Expect(err).NotTo(HaveOccurred())
		Expect(controlplane.WriteKubeconfig(user, kubeconfig)).To(Succeed())
		user, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		_, err = kubernetes.NewForConfigOrDie(user).CoreV1().Secrets("").List(ctx, metav1.ListOptions{})
		Expect(err).To(MatchError(apierrors.IsForbidden, "IsForbidden"))

		By("reporting controllers that do not start")
		Expect(server.StartControllers(ctx, filepath.Join(decoys, "kubectl"))).
			To(MatchError(ContainSubstring("out of order")))

		cancel()
		Eventually(os.ReadDir, 30*time.Second).WithArguments(scratch).Should(BeEmpty())
		Expect(dial(server)).NotTo(Succeed())
	})

	It("notes the requests of audited users, and keeps users and objects through a restart", func(ctx context.Context) {
		server, err := start(ctx).NewServer(ctx, controlplane.WithAudit)
		Expect(err).NotTo(HaveOccurred())
		user, err := server.AddUser("watched", "system:masters", controlplane.AuditedGroup)
		Expect(err).NotTo(HaveOccurred())
		pods, log := kubernetes.NewForConfigOrDie(user).CoreV1().Pods("default"), server.AuditLog()

		Expect(pods.Create(ctx, awkwardPod(), metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		Expect(admin(server).CoreV1().Pods("").List(ctx, metav1.ListOptions{})).Error().NotTo(HaveOccurred())
		Expect(log.Next()).To(Equal([]controlplane.Request{{User: "watched", Verb: "create", Resource: "pods"}}))

		Expect(server.Restart()).To(Succeed())
		Expect(pods.List(ctx, metav1.ListOptions{})).To(HaveField("Items", HaveLen(1)))
		Expect(log.Next()).To(Equal([]controlplane.Request{{User: "watched", Verb: "list", Resource: "pods"}}))

		server.Stop()
		Expect(server.Restart()).To(MatchError(controlplane.ErrStopped))
	})

	It("leaves nothing behind when stopped while a server starts", func(ctx context.Context) {
		plane := start(ctx)
		failed := make(chan error, 1)
		go func() {
			_, err := plane.NewServer(ctx)
			failed <- err
		}()
		Eventually(filepath.Glob, 30*time.Second).WithArguments(filepath.Join(scratch, "*", "server-*")).ShouldNot(BeEmpty())

		plane.Stop()

		Expect(os.ReadDir(scratch)).To(BeEmpty())
		Eventually(failed).Should(Receive(MatchError(context.Canceled)))
	})

	It("quotes an etcd that fails to start", func(ctx context.Context) {
		broken := install(GinkgoT().TempDir(), allBinaries...)
		GinkgoT().Setenv("TMPDIR", scratch)

		Expect(controlplane.Start(ctx, broken)).Error().To(MatchError(MatchRegexp(`(?s)starting etcd.*out of order`)))
		Expect(os.ReadDir(scratch)).To(BeEmpty())
	})

	It("quotes an API server that fails to start", func(ctx context.Context) {
		etcd := filepath.Join(assets, "etcd")
		assets = install(GinkgoT().TempDir(), "kube-apiserver", "kubectl")
		Expect(os.Symlink(etcd, filepath.Join(assets, "etcd"))).To(Succeed())

		Expect(start(ctx).NewServer(ctx)).Error().To(MatchError(MatchRegexp(`(?s)starting kube-apiserver.*out of order`)))
	})
})

func newServer(ctx context.Context, plane *controlplane.Plane) *controlplane.Server {
	GinkgoHelper()
	began := time.Now()
	server, err := plane.NewServer(ctx)
	Expect(err).NotTo(HaveOccurred())
	GinkgoWriter.Println("server ready after", time.Since(began))
	return server
}

func admin(server *controlplane.Server) kubernetes.Interface {
	return kubernetes.NewForConfigOrDie(server.Config)
}

func dial(server *controlplane.Server) error {
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.Config.Host, "https://"))
	if err != nil {
		return err
	}
	return conn.Close()
}

// awkwardPod is one that a cluster with the default admission plugins refuses.
func awkwardPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "awkward"},
		Spec: corev1.PodSpec{
			ServiceAccountName: "absent",
			PriorityClassName:  "absent",
			RuntimeClassName:   new("absent"),
			Containers: []corev1.Container{{
				Name: "app", Image: "app", SecurityContext: &corev1.SecurityContext{Privileged: new(true)},
			}},
		},
	}
}
