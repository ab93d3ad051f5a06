//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/davit-operator/davit/e2e/internal/roles"
	"github.com/davit-operator/davit/internal/controlplane"
)

// standIn runs `davit compat` on loopback, with the kubeconfig where both tools look for it.
func (a account) standIn(args []string, env ...string) operator {
	GinkgoHelper()
	home := GinkgoT().TempDir()
	Expect(controlplane.WriteKubeconfig(a.config, filepath.Join(home, ".kube", "config"))).To(Succeed())
	o := launch(append([]string{"compat"}, args...), append(env, "HOME="+home, "DAVIT_LISTEN=127.0.0.1:0")...)
	o.awaitMetric("davit_ready", 1)
	return o
}

// receiver returns the URL of a loopback server, and the bodies that are posted to it.
func receiver() (url string, bodies <-chan string) {
	posted := make(chan string, 100)
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // One that is cut short fails its spec.
		posted <- string(body)
	}))
	DeferCleanup(web.Close)
	return web.URL + "/" + receiverToken, posted
}

const receiverToken = "t0ken-in-the-url"

var _ = Describe("davit in Reloader's place, with no more than its chart's permissions", func() {
	// The marker for the ConfigMap of web, with the SHA-1 of "mode=slow".
	marker := corev1.EnvVar{Name: "STAKATER_WEB_SETTINGS_CONFIGMAP", Value: "26990aab9c3a42655cafdfb7596aeb5ce559d21d"}
	auto := map[string]string{"reloader.stakater.com/auto": "true"}
	var (
		web       workload
		installed account
	)

	BeforeEach(func() {
		web = workload{kind: deployment, namespace: newNamespace(), name: "web", annotations: auto}.deploy()
		installed = newAccount()
		installed.grant(metav1.NamespaceAll, permissionsOf(roles.Reloader())...)
		installed.grant(installed.home, permissionsOf(roles.ReloaderAtHome())...)
	})

	It("reloads once with Reloader's marker, Event, metric and alert, and catches up after downtime", func() {
		url, alerts := receiver()
		env := []string{"ALERT_ON_RELOAD=true", "ALERT_SINK=teams", "ALERT_WEBHOOK_URL=" + url, "RELOADER_NAMESPACE=" + installed.home}
		davit := installed.standIn([]string{"reloader"}, env...)
		web.awaitAdoption()

		web.setMode("fast")
		web.setMode("slow")

		web.awaitPods("slow")
		Expect(web.pods()).To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Env", ContainElement(marker))))))
		Eventually(web.events).WithArguments("Reloaded").Should(HaveLen(1))
		Eventually(alerts).Should(Receive(MatchJSON(`{"text": "Reloader detected changes in *web-settings* of type *CONFIGMAP* in namespace *` +
			web.namespace + `*. Hence reloaded *web* of type *Deployment* in namespace *` + web.namespace + `*"}`)))
		davit.awaitMetric(`reloader_reload_executed_total{success="true"}`, 1)
		Expect(davit.get("/live")).To(Equal(response{Status: http.StatusOK, Body: "alive"}))
		Expect(davit.log()).NotTo(ContainSubstring(receiverToken))

		davit.kill()
		web.setMode("third")
		installed.standIn([]string{"reloader"}, env...)

		web.expectToSettle(2, "third")
		Expect(alerts).To(HaveLen(1))
	})

	It("runs a CronJob once and replaces a running Job once", func() {
		spec := func(name string) batchv1.JobSpec {
			pod := workload{name: name, configsOf: web.name}.template()
			pod.Spec.RestartPolicy = corev1.RestartPolicyNever
			return batchv1.JobSpec{Template: pod}
		}
		job := &batchv1.Job{ObjectMeta: web.meta("import"), Spec: spec("import")}
		cron := &batchv1.CronJob{ObjectMeta: web.meta("report"), Spec: batchv1.CronJobSpec{
			Schedule: "@yearly", JobTemplate: batchv1.JobTemplateSpec{Spec: spec("report")},
		}}
		job.Annotations, cron.Annotations = auto, auto
		create(job)
		create(cron)
		importing, reporting := workload{namespace: web.namespace, name: job.Name}, workload{namespace: web.namespace, name: cron.Name}
		Eventually(importing.podModes).Should(ConsistOf(firstMode))
		installed.standIn([]string{"reloader"})
		web.awaitAdoption()
		jobs := func() []batchv1.Job {
			list := &batchv1.JobList{}
			Expect(admin.List(ctx, list, client.InNamespace(web.namespace))).To(Succeed())
			return list.Items
		}

		web.setMode("slow")

		Eventually(importing.podModes).Should(ConsistOf("slow"))
		Eventually(reporting.podModes).Should(ConsistOf("slow"))
		Eventually(jobs).Should(ConsistOf(
			And(HaveField("Name", job.Name), Not(HaveField("UID", job.UID))),
			And(HaveField("OwnerReferences", ConsistOf(HaveField("UID", cron.UID))),
				HaveField("Annotations", HaveKeyWithValue("cronjob.kubernetes.io/instantiate", "manual"))),
		))
		made := jobs()
		Expect(made).To(HaveEach(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Env", ContainElement(marker))))))
		Consistently(jobs).Should(ConsistOf(HaveField("UID", made[0].UID), HaveField("UID", made[1].UID)))
	})

	It("posts a change to --webhook-url, and touches no workload", func() {
		url, posts := receiver()
		before := web.live().GetResourceVersion()
		davit := installed.standIn([]string{"reloader", "--webhook-url", url})

		web.setMode("slow")

		Eventually(posts).Should(Receive(MatchJSON(`{"webhook": "update successful"}`)))
		Consistently(posts).ShouldNot(Receive())
		Expect(web.live().GetResourceVersion()).To(Equal(before))
		Expect(davit.log()).NotTo(ContainSubstring(receiverToken))
	})
})

var _ = It("stands in for xing's controller with no more than its role, and rolls only what its record shows stale", func() {
	const (
		record     = "com.xing.deployment-restart.applied-config-checksums"
		fast, slow = "819cceaa52adb92b", "c3e46b4d9be12061" // the checksums of these modes
	)
	namespace := newNamespace()
	recordOf := func(name, checksum string) string {
		return `{"configmap/` + namespace + "/" + name + `-settings":"` + checksum + `"}`
	}
	recordedFast := func(k kind, name string) workload {
		return workload{kind: k, namespace: namespace, name: name, envFrom: true,
			annotations: map[string]string{"com.xing.deployment-restart": "enabled", record: recordOf(name, fast)}}.deploy()
	}
	current, stale := recordedFast(deployment, "current"), recordedFast(statefulSet, "stale")
	current.setMode("fast")
	stale.setMode("slow")
	installed := newAccount()
	installed.grant(metav1.NamespaceAll, permissionsOf(roles.Xing())...)

	davit := installed.standIn([]string{"kubernetes-deployment-restart-controller", "-r", "1"})

	stale.awaitPods("slow")
	current.expectToSettle(0, firstMode)

	current.setMode("slow")

	expectOneRolloutEach("slow", current, stale)
	for _, w := range []workload{current, stale} {
		Expect(w.live()).To(And(
			HaveField("GetAnnotations()", HaveKeyWithValue(record, recordOf(w.name, slow))),
			HaveField("Spec.Template.ObjectMeta.Annotations", HaveKey("com.xing.deployment-restart.timestamp"))))
	}
	davit.awaitMetric("deployment_restart_controller_deployment_restarts_total", 2)
})
