//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/davit-operator/davit/e2e/internal/roles"
	"github.com/davit-operator/davit/internal/quarks"
)

// zonedPermissions are what the job needs in all namespaces, with its CRD and its webhooks.
var zonedPermissions = slices.Concat(
	permissions("", []string{"namespaces", "configmaps", "secrets"}, "list", "watch"),
	permissions("", []string{"pods"}, "get", "list", "watch", "update", "delete"),
	permissions("", []string{"pods/exec"}, "get", "create"),
	permissions("", []string{"events"}, "create"),
	permissions("apps", []string{"statefulsets"}, "get", "list", "watch", "create", "update", "delete"),
	permissions(quarks.Group, []string{quarks.Plural}, "get", "list", "watch"),
	permissions(quarks.Group, []string{quarks.Plural + "/status"}, "update"),
	permissions("apiextensions.k8s.io", []string{"customresourcedefinitions"}, "get", "create", "update"),
	permissions("admissionregistration.k8s.io", []string{"mutatingwebhookconfigurations"}, "list", "create", "update"),
)

const probe = "activePassiveProbes: {app: {periodSeconds: 1, timeoutSeconds: %d, exec: {command: [is, leader]}}}"

var _ = Describe("a QuarksStatefulSet", func() {
	var (
		z         zoned
		installed account
	)
	BeforeEach(func() { z, installed = newZoned(), newAccount() })
	start := func(flags ...string) operator {
		GinkgoHelper()
		installed.grant(metav1.NamespaceAll, zonedPermissions...)
		installed.grant(installed.home, permissions("", []string{"secrets"}, "get", "create", "update")...)
		return installed.start(append(flags, "--restart=false", "--statefulsets-apply-crd", "--statefulsets-monitored-id", z.namespace)...)
	}

	It("rolls to Done, fails with a bad canary, and says so to kubectl", func() {
		z.configuration(installed.home)
		davit := start("--admission-listen", "127.0.0.1:0", "--admission-url", "https://127.0.0.1:0")
		z.create("zones: [a, b]")
		z.monitor()
		z.await("condition=RolledOut")

		By("mutating pods, and StatefulSets that ask for a canary")
		Eventually(z.admitPod).Should(HaveKeyWithValue(quarks.LabelPodOrdinal, "12"))
		foreign := workload{kind: statefulSet, namespace: z.namespace, name: "other", annotations: map[string]string{quarks.AnnotationCanaryEnabled: "true"}}.manifest()
		Expect(admin.Create(ctx, foreign, client.DryRunAll)).To(Succeed())
		Expect(foreign.GetAnnotations()).To(HaveKeyWithValue(quarks.AnnotationState, "CanaryUpscale"))

		By("rolling a good image out")
		z.setImage("app:2", time.Minute)
		z.await("condition=RolledOut")
		Expect(z.images()).To(And(HaveLen(4), HaveEach("app:2")))
		Expect(z.kubectl("", "get", "qsts")).To(MatchRegexp(`NAME +READY +ROLLOUT +VERSION .*\nweb +true +Done +2 `))
		Expect(z.kubectl("", "explain", "qsts.spec.zones")).To(And(ContainSubstring("<[]string>"), ContainSubstring("The zones to run in")))

		By("stopping a bad one at the canaries")
		before := z.uids()
		z.setImage(brokenImage, 3*time.Second)
		z.await("jsonpath={.status.rollout}=Failed")
		Eventually(z.images).Should(Equal(map[string]string{"web-z0-0": "app:2", "web-z0-1": brokenImage, "web-z1-0": "app:2", "web-z1-1": brokenImage}))
		z.await("condition=Ready=False")
		explained := must(exec.CommandContext(ctx, davitBinary, "explain", "qsts/web", "-n", z.namespace, "--from", "http://"+davit.address).Output())
		Expect(string(explained)).To(matchAll(`web-z0.*Failed`))

		By("replacing only those when it is reverted")
		z.setImage("app:2", time.Minute)
		z.await("condition=RolledOut")
		Eventually(z.images).Should(And(HaveLen(4), HaveEach("app:2")))
		Expect(z.uids()).To(And(HaveKeyWithValue("web-z0-0", before["web-z0-0"]), HaveKeyWithValue("web-z1-0", before["web-z1-0"])))
	})

	It("labels a pod by its probe while another's hangs, and reports a leftover webhook without deleting it", func() {
		z.monitor()
		left := z.leaveWebhooks(installed.home)
		davit := start()
		davit.awaitLog("LeftoverWebhooks", "kubectl delete mutatingwebhookconfiguration "+left.Name)
		Expect(admin.Delete(ctx, left, client.Preconditions{ResourceVersion: &left.ResourceVersion})).To(Succeed())
		Eventually(z.admitPod).ShouldNot(HaveKey(quarks.LabelPodOrdinal))

		commands.endWith(hang, z.namespace, "web-0")
		z.kubectl("", "label", "namespace", z.namespace, quarks.LabelMonitored+"-")
		z.create(fmt.Sprintf(probe, 600))
		z.monitor()
		active := z.labelled(quarks.LabelPodActive)
		Eventually(active).Should(Equal(map[string]string{"web-0": "", "web-1": "active"}))
		Eventually(z.labelled(quarks.LabelPodOrdinal)).Should(Equal(map[string]string{"web-0": "0", "web-1": "1"}))

		commands.endWith(3, z.namespace, "web-1")
		Eventually(active).Should(HaveEach(""))
		Expect(commands.in(z.namespace, "web-0")).To(And(HaveField("Open", 1), HaveField("Last", "app: is leader"), HaveField("Input", false)))

		By("hanging up at the time-out")
		commands.endWith(0, z.namespace, "web-1")
		z.kubectl("", "patch", "qsts/web", "--type", "merge", "-p", `{"spec": {"activePassiveProbes": {"app": {"timeoutSeconds": 1}}}}`)
		Eventually(active).Should(HaveKeyWithValue("web-1", "active"))
		commands.endWith(hang, z.namespace, "web-1")
		Eventually(active).Should(HaveEach(""))
		commands.endWith(0, z.namespace, "web-1")
		Eventually(active).Should(HaveKeyWithValue("web-1", "active"))
		Eventually(commands.in).WithArguments(z.namespace, "web-1").Should(HaveField("Open", 0))
		Expect(davit.logLines()).NotTo(ContainElement(HaveKeyWithValue("level", MatchRegexp("(?i)error"))))
	})

	It("is taken over from quarks-statefulset, with its chart's permissions and no pod restarted", func() {
		z.kubectl(string(must(json.Marshal(quarks.CRD()))), "create", "-f", "-")
		z.kubectl("", "patch", "crd", quarks.CRDName, "--type", "json", "-p", `[{"op": "remove", "path": "/spec/versions/0/additionalPrinterColumns"}]`)
		z.kubectl("", "wait", "crd/"+quarks.CRDName, "--for", "condition=Established")
		uid := z.create("zones: [a], updateOnConfigChange: true, " + fmt.Sprintf(probe, 10))
		z.kubectl(strings.ReplaceAll(strings.ReplaceAll(theirStatefulSet, "Q/", quarks.Group+"/"), "$UID", uid), "create", "-f", "-")
		Eventually(z.statefulSet).WithArguments("web-z0").Should(HaveField("Status.ReadyReplicas", int32(2)))
		pods, theirs := z.uids(), z.statefulSet("web-z0")
		z.monitor()
		left := z.leaveWebhooks(installed.home)
		installed.grant(metav1.NamespaceAll, permissionsOf(roles.Quarks())...)
		commands.endWith(1, z.namespace, "web-z0-1")

		installed.standIn([]string{"quarks-statefulset", "-w", "127.0.0.1", "-p", "0"}, "MONITORED_ID="+z.namespace, "QUARKS_STATEFULSET_NAMESPACE="+installed.home)

		z.await("condition=RolledOut")
		Eventually(z.admitPod).Should(HaveKeyWithValue(quarks.LabelPodOrdinal, "12"))
		Eventually(z.labelled(quarks.LabelPodActive)).Should(Equal(map[string]string{"web-z0-0": "active", "web-z0-1": ""}))
		Expect(z.kubectl("", "get", "qsts")).To(MatchRegexp(`web +true +Done +7 `))
		Expect(z.uids()).To(Equal(pods))
		Expect(z.statefulSet("web-z0")).To(And(HaveField("Spec", theirs.Spec), HaveField("Annotations", HaveKeyWithValue(quarks.AnnotationVersion, "7"))))

		By("answering the chart's readiness probe, with the CA in the Secret")
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(left), left)).To(Succeed())
		secret := must(clientset.CoreV1().Secrets(installed.home).Get(ctx, "qsts-webhook-server-cert", metav1.GetOptions{}))
		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(secret.Data["ca_certificate"])).To(BeTrue())
		caller := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
		readyz := strings.Replace(*left.Webhooks[0].ClientConfig.URL, "/mutate-pods", "/readyz", 1)
		Expect(caller.Get(readyz)).To(HaveHTTPStatus(http.StatusOK)) //nolint:bodyclose // It is empty.

		By("rolling the next edit out as the next version")
		z.setImage("app:2", time.Minute)
		z.await("condition=RolledOut")
		Expect(z.images()).To(And(HaveLen(2), HaveEach("app:2")))
		Expect(z.statefulSet("web-z0").Annotations).To(HaveKeyWithValue(quarks.AnnotationVersion, "8"))
	})
})

// theirStatefulSet is as quarks-statefulset makes it for the zone a, after a rollout.
const theirStatefulSet = `
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: web-z0
  labels: &labels {Q/quarks-statefulset-name: web-z0, Q/az-index: "0", Q/az-name: a}
  annotations: {Q/zones: '["a"]', Q/canary-rollout-enabled: "true", Q/version: "7", Q/canary-rollout: Done, Q/update-start-time: "1577836800"}
  ownerReferences: [{apiVersion: Q/v1alpha1, kind: QuarksStatefulSet, name: web, uid: $UID, controller: true, blockOwnerDeletion: true}]
spec:
  replicas: 2
  selector: {matchLabels: *labels}
  template:
    metadata:
      labels: *labels
      annotations: {Q/zones: '["a"]', Q/canary-rollout-enabled: "true"}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}]}]
      containers:
      - name: app
        image: app:1
        env: [{name: KUBE_AZ, value: a}, {name: BOSH_AZ, value: a}, {name: CF_OPERATOR_AZ, value: a}, {name: AZ_INDEX, value: "1"}, {name: REPLICAS, value: "2"}]
`
