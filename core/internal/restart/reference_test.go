package restart

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// spelled gives the references of a pod spec, written in YAML, as a record spells them.
func spelled(manifest string) []string {
	GinkgoHelper()
	var spec corev1.PodSpec
	Expect(yaml.UnmarshalStrict([]byte("{"+manifest+"}"), &spec)).To(Succeed())
	var out []string
	for _, r := range referencesOf(&spec) {
		parsed, ok := parseReference(r.config.String(), r.part())
		parsed.unread = r.unread
		Expect(ok).To(BeTrue())
		Expect(parsed).To(Equal(r))
		out = append(out, r.config.String()+" "+r.part()+strings.Repeat(" unread", bit(r.unread)))
	}
	return out
}

func container(fields string) string { return "containers: [{" + fields + "}]" }

func mounted(source string, mount ...string) string {
	return "volumes: [{name: v, " + source + "}], " + container("volumeMounts: [{"+strings.Join(append(mount, "name: v"), ", ")+"}]")
}

const twoItems = "configMap: {name: a, items: [{key: k, path: dir/k}, {key: l, path: dirt}]}"

var _ = DescribeTable("the references of a pod",
	func(manifest string, want ...string) { Expect(spelled(manifest)).To(Equal(slices.Concat(want))) },
	Entry("configMapKeyRef", container("env: [{valueFrom: {configMapKeyRef: {name: a, key: k}}}, {value: x}]"), "configmap/a env:k"),
	Entry("secretKeyRef", container("env: [{valueFrom: {secretKeyRef: {name: a, key: k, optional: true}}}]"), "secret/a k?"),
	Entry("envFrom, sorted and without repeats",
		container("envFrom: [{secretRef: {name: a}}, {configMapRef: {name: b, optional: true}}, {secretRef: {name: a}}]"),
		"configmap/b env:*?", "secret/a *"),
	Entry("an init container", "initContainers: [{envFrom: [{configMapRef: {name: a}}]}]", "configmap/a env:*"),
	Entry("a sidecar's mount", "volumes: [{name: v, secret: {secretName: a}}], initContainers: [{restartPolicy: Always, volumeMounts: [{name: v}]}]", "secret/a *"),
	Entry("a ConfigMap volume", mounted("configMap: {name: a}"), "configmap/a *"),
	Entry("its items", mounted(twoItems), "configmap/a k", "configmap/a l"),
	Entry("a Secret volume", mounted("secret: {secretName: a, optional: true}"), "secret/a *?"),
	Entry("a projected volume", mounted("projected: {sources: [{configMap: {name: a, optional: true}}, {secret: {name: b, items: [{key: k, path: p}]}}]}"),
		"configmap/a *?", "secret/b k"),
	Entry("a subPath", mounted("configMap: {name: a}", "subPath: ./k"), "configmap/a k~"),
	Entry("a subPath that is an item", mounted(twoItems, "subPath: dirt"), "configmap/a k unread", "configmap/a l"),
	Entry("a subPath that is a folder of items", mounted(twoItems, "subPath: dir"), "configmap/a k", "configmap/a l unread"),
	Entry("a subPath that is the kubelet's link", mounted("configMap: {name: a}", "subPath: ..data"), "configmap/a *"),
	Entry("a subPathExpr", mounted("configMap: {name: a}", "subPathExpr: $(POD)"), "configmap/a *"),

	Entry("not a volume that nothing mounts", "volumes: [{name: v, configMap: {name: a}}], containers: [{}]"),
	Entry("not a mount with no volume, such as a claim template's", container("volumeMounts: [{name: v}]")),
	Entry("not fileKeyRef", container("env: [{valueFrom: {fileKeyRef: {volumeName: v, path: p, key: k}}}]")),
	Entry("not ephemeral containers", "ephemeralContainers: [{envFrom: [{secretRef: {name: a}}]}]"),
	Entry("not pull secrets or the service account", "imagePullSecrets: [{name: a}], serviceAccountName: a, "+mounted("image: {reference: a}")),
	Entry("not CSI secrets", mounted("csi: {nodePublishSecretRef: {name: a}, volumeAttributes: {secretProviderClass: a}}")),
	Entry("not mount credentials", mounted("azureFile: {secretName: a}, "+
		strings.Join([]string{"cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos", ""}, ": {secretRef: {name: a}}, ")+"emptyDir: {}")),
	Entry("not claims", mounted("persistentVolumeClaim: {claimName: a}, ephemeral: {}")),
	Entry("not other projections", mounted("projected: {sources: [{serviceAccountToken: {}}, {clusterTrustBundle: {name: a}}, {podCertificate: {}}, {downwardAPI: {}}]}")),
)

func FuzzParseReference(f *testing.F) {
	for _, part := range []string{"*", "level", "env:level?", "env:*", "k~", "", "?", "env:", "a~?"} {
		f.Add("configmap/app", part)
		f.Add("secret/", part)
	}
	f.Fuzz(func(t *testing.T, config, part string) {
		r, ok := parseReference(config, part)
		if !ok {
			return
		}
		g := NewWithT(t)
		g.Expect(r.config.name).NotTo(BeEmpty())
		g.Expect(r.config.String()).To(Equal(config))
		g.Expect(r.part()).To(Equal(part))
	})
}
