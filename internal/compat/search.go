package compat

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeconfigSearch finds a cluster as kubectl does, and then in the pod.
type kubeconfigSearch struct {
	file, context, server string
	// advice names the flags for errors, if they are not those of Flant's tools.
	advice string
}

// find puts the server in last. As one of clientcmd's overrides, it would hide the pod's credentials.
func (k kubeconfigSearch) find() (cluster *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.WarnIfAllMissing = k.file, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: k.context})
	if cluster, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	switch empty := clientcmd.IsEmptyConfig(err); {
	case empty && k.server != "":
		return &rest.Config{Host: k.server}, "default", nil
	case empty:
		return nil, "", fmt.Errorf("no cluster is configured in %s, and this is not a pod with a token; pass %s or set KUBECONFIG",
			cmp.Or(k.file, strings.Join(rules.GetLoadingPrecedence(), ", ")), cmp.Or(k.advice, "--kube-config"))
	case err != nil:
		return nil, "", fmt.Errorf("cannot load the kubeconfig: %w; check %s and KUBECONFIG", err, cmp.Or(k.advice, "--kube-config, --kube-context"))
	}
	cluster.Host = cmp.Or(k.server, cluster.Host)
	return cluster, namespace, nil
}
