//go:build e2e && linux

package differential

import (
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"

	"github.com/davit-operator/davit/internal/controlplane"
)

// cluster is an API server with no controllers.
type cluster struct {
	admin                kubernetes.Interface
	kubeconfig, cacheDir string
}

func newCluster() *cluster {
	GinkgoHelper()
	dir, server := GinkgoT().TempDir(), must(plane.NewServer(ctx))
	DeferCleanup(server.Stop)
	c := &cluster{must(kubernetes.NewForConfig(server.Config)), filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "cache")}
	Expect(controlplane.WriteKubeconfig(server.Config, c.kubeconfig)).To(Succeed())
	return c
}

func (c *cluster) kubectl(args ...string) []byte {
	GinkgoHelper()
	own := []string{"--kubeconfig", c.kubeconfig, "--cache-dir", c.cacheDir}
	return run(exec.CommandContext(ctx, filepath.Join(assets, "kubectl"), append(own, args...)...))
}

// objects gives those of some resources as JSON, without what the server makes unique.
func (c *cluster) objects(resources, namespace string) string {
	GinkgoHelper()
	var list unstructured.UnstructuredList
	Expect(list.UnmarshalJSON(c.kubectl("get", resources, "-n", namespace, "-o", "json", "--show-managed-fields"))).To(Succeed())
	for _, item := range list.Items {
		for _, key := range []string{"namespace", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"} {
			unstructured.RemoveNestedField(item.Object, "metadata", key)
		}
		managers := item.GetManagedFields()
		for i := range managers {
			managers[i].Time = nil
		}
		item.SetManagedFields(managers)
	}
	return string(must(list.MarshalJSON()))
}
