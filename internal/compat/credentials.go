package compat

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const podNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// credentials are the two places in which a tool looks for its cluster. It does not merge kubeconfigs, as kubectl does.
type credentials struct {
	kubeconfig string
	podFirst   bool
}

func homeKubeconfig(getenv environment) string { return getenv("HOME") + "/.kube/config" }

// Cluster finds the cluster where the tool would, with the namespace of the pod or of the kubeconfig's context.
func (s Setup) Cluster() (cluster *rest.Config, namespace string, err error) {
	if s.search != nil {
		return s.search.find()
	}
	c := s.credentials
	_, err = os.Stat(c.kubeconfig)
	if absent := err != nil; absent || c.podFirst {
		cluster, podErr := rest.InClusterConfig()
		if podErr == nil {
			name, _ := os.ReadFile(podNamespaceFile)
			return cluster, cmp.Or(strings.TrimSpace(string(name)), "default"), nil
		}
		if absent {
			return nil, "", c.nothingFound(err, podErr)
		}
	}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		&clientcmd.ClientConfigLoadingRules{ExplicitPath: c.kubeconfig}, &clientcmd.ConfigOverrides{})
	if cluster, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot load the kubeconfig %s: %w; mend that file", c.kubeconfig, err)
	}
	return cluster, namespace, nil
}

func (c credentials) nothingFound(fileErr, podErr error) error {
	file, pod, fix := fileErr.Error(), "this is not a pod", "name one file in KUBECONFIG"
	if errors.Is(fileErr, fs.ErrNotExist) {
		file = c.kubeconfig + " does not exist"
	}
	if c.podFirst {
		fix = "put a kubeconfig there, since this tool does not read KUBECONFIG"
	}
	if !errors.Is(podErr, rest.ErrNotInCluster) {
		pod, fix = "the pod's credentials cannot be read ("+podErr.Error()+")", "mount the ServiceAccount's token"
	}
	return fmt.Errorf("no cluster is configured: %s, and %s; %s", file, pod, fix)
}
